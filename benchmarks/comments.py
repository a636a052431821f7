"""Screening, and subjectivity vectors beside gensim's `wmdistance`, on one core. Then the memory for a large file.

python benchmarks/comments.py [COMMENTS]
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random

import numpy as np
import polars as pl
from gensim.models import KeyedVectors

from consensus_grading import Scale
from consensus_grading.comments import DIMENSIONS, Analyser
from consensus_grading.comments.embeddings import load_embeddings
from consensus_grading.comments.simulate import simulate_comment
from consensus_grading.comments.text import prose, tokenise
from consensus_grading.comments.vectors import WordMover
from consensus_grading.simulation import simulate_class

DATA = Path(os.environ.get("CONSENSUS_GRADING_DATA", Path(__file__).parents[2] / "shared" / "data"))
REAL = {
    "comments/feedbackqa/ratings.csv": 1000,
    "feedback/expertiza/comments.csv": 1000,
    "comments/iclr2017/ratings.csv": 300,
}


def timed(function, *arguments):
    start = time.process_time()
    return function(*arguments), time.process_time() - start


def beside_gensim(name, texts, language):
    """Both get the same words and embeddings. Ours also pays for embedding them, which gensim has had done."""
    analyser, embeddings = Analyser(language), load_embeddings()
    documents = [terms for text in texts if (terms := analyser.lexicon.terms(tokenise(prose(text))))]
    lists = [list(analyser.lexicon.lists[dimension]) for dimension in DIMENSIONS]
    words = sorted({word for document in documents + lists for word in document})
    keyed = KeyedVectors(256)
    keyed.add_vectors(words, embeddings.unit_vectors(words))
    mover = WordMover(analyser.lexicon, embeddings)
    mover.distances(documents[:1])
    ours, our_time = timed(mover.distances, documents)
    theirs, their_time = timed(lambda: [[keyed.wmdistance(terms, entries) for entries in lists] for terms in documents])
    _readings, whole_time = timed(analyser.read, texts)
    _spans, screening_time = timed(list, map(analyser.screener.insults, texts))
    times = (their_time, our_time, whole_time, screening_time)
    rates = "".join(f"{len(documents) / seconds:10.0f}" for seconds in times)
    length = np.mean([len(terms) for terms in documents])
    print(f"{name:14}{length:6.0f}{rates}{their_time / our_time:7.1f}{np.abs(ours - theirs).max():12.0e}")


def memory(count):
    rng = Random(0)
    ratings = simulate_class(count // 5, 5, scale=Scale(0, 10), seed=0).ratings
    comments = pl.Series([simulate_comment(score / 10, rng) for score in ratings["score"]])
    with tempfile.TemporaryDirectory() as folder:
        ratings.with_columns(comment=comments).write_csv(path := Path(folder, "ratings.csv"))
        command = [Path(sys.executable).with_name("consensus-grading"), "comments", path, "--scale", "0", "10"]
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"{len(ratings):,} comments: {used.ru_utime + used.ru_stime:.0f} s of CPU, {used.ru_maxrss / 1024:.0f} MB")


def main():
    print("Comments a second. `reading` adds tokens, tone and terms to our distances.")
    rates = "".join(f"{name:>10}" for name in ("gensim", "ours", "reading", "screening"))
    print(f"{'set':14}{'words':>6}{rates}{'times':>7}{'difference':>12}")
    rng = Random(0)
    for language in ("en", "pt"):
        texts = [simulate_comment(rng.random(), rng, language) for _ in range(500)]
        beside_gensim(f"simulated {language}", texts, language)
    for name, count in REAL.items():
        if (path := DATA / name).exists():
            beside_gensim(path.parent.name, pl.read_csv(path)["comment"].head(count).to_list(), "en")
    memory(int(sys.argv[1]) if sys.argv[1:] else 100_000)


if __name__ == "__main__":
    main()
