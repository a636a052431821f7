"""Trains the classifier in consensus_grading/comments/abuse.py, and tests it on what it has not seen.

python training/train_abuse.py [--unseen-kinds]

The sentences in abuse/ and the comments in abuse-held-out.txt were written and labelled by a language model. A line
that starts with # names a kind. `{a|b}` gives a sentence for each choice, and two such lists are walked in step.
Real sentences that are not abuse come from FeedbackQA and Essay-BR, in the folder that CONSENSUS_GRADING_DATA names.
"""

import os
import re
import sys
from collections import defaultdict
from functools import cache
from itertools import pairwise, product, starmap
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC
from tokenizers import Tokenizer

from consensus_grading.comments import abuse
from consensus_grading.comments.encoder import load_encoder, model_files
from consensus_grading.comments.simulate import simulate_comment
from consensus_grading.comments.text import normalise

HERE = Path(__file__).parent
DATA = Path(os.environ.get("CONSENSUS_GRADING_DATA", HERE.parents[1] / "shared" / "data"))
REAL = {"comments/feedbackqa/ratings.csv": "comment", "essays/essay-br/essays.csv": "text"}
MAX_ORDINARY = 1_500  # sentences from each source
VERDICTS = 150  # for each language and label
JOINED = 100  # pairs of sentences for each language and label
ENCODER_WEIGHT, PIECE_WEIGHT = 2.0, 1.3
GATE_LOSS = 0.07  # the share of unseen abusive sentences that the gate may clear


class Example(NamedTuple):
    language: str
    abusive: bool
    kind: str
    source: str  # Variants of one line stay in one fold.
    sentence: abuse.Sentence


def by_kind(path):
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("# "):
            kind = line[2:]
        else:
            yield kind, line


def variants(line):
    parts = [part.split("|") if n % 2 else [part] for n, part in enumerate(re.split(r"\{(.*?)\}", line))]
    return ["".join(part[n % len(part)] for part in parts) for n in range(max(map(len, parts)))]


def split(text):
    return [sentence for _span, sentence in abuse.sentences(normalise(text))]


def written():
    for path in sorted((HERE / "abuse").glob("*.txt")):
        language, label = path.stem.split("-")
        for kind, line in by_kind(path):
            for text in variants(line):
                yield Example(language, label == "abusive", kind, line, sum(split(text), ()))


def joined(examples):
    """Students run sentences together, and an insult after a comma is still one."""
    rng = Random(0)
    for language in ("en", "pt"):
        pools = [[e for e in examples if (e.language, e.abusive) == (language, label)] for label in (False, True)]
        for pool in pools:
            for example, fair in zip(rng.sample(pool, JOINED), rng.sample(pools[0], JOINED), strict=True):
                first, second = rng.sample([example.sentence, fair.sentence], 2)
                yield example._replace(sentence=first + rng.choice([(), (",",)]) + second)


def verdicts():
    """One subject is called abusive things and fair ones, so that a long subject does not drown the verdict."""
    rng, parts = Random(0), defaultdict(list)
    for kind, line in by_kind(HERE / "abuse-verdicts.txt"):
        parts[kind] += line.split("|")
    for language, label in product(("en", "pt"), ("abusive", "fair")):
        for number in range(VERDICTS):
            words = [rng.choice(parts[f"{language} {kind}"]) for kind in ("part", "subject")]
            verdict = parts[f"{language} {label}"][number % len(parts[f"{language} {label}"])]
            yield Example(language, label == "abusive", "verdict", verdict, split(" ".join([*words, verdict]))[0])


def ordinary():
    """What is no abuse and comes in bulk: real sentences, simulated comments, and words drawn at random."""
    rng, texts = Random(0), {}
    for name, column in REAL.items():
        texts[name] = pl.read_csv(DATA / name)[column].drop_nulls().to_list()
    styles = product(("en", "pt"), ["plain"] * 8 + ["empty", "subjective"], range(40))
    texts["simulated"] = [simulate_comment(rng.random(), rng, language, style) for language, style, _n in styles]
    # Abuse is more varied than any sample of fair comments, so without these an unknown subject would pass for it.
    words = sorted(filter(str.isalnum, Tokenizer.from_file(str(model_files()[0])).get_vocab()))
    texts["random"] = [" ".join(rng.sample(words, rng.randint(1, 20))) for _n in range(MAX_ORDINARY)]
    for kind, some in texts.items():
        found = sorted({sentence for text in some for sentence in split(text)})
        yield from (Example("", False, kind, " ".join(s), s) for s in rng.sample(found, min(len(found), MAX_ORDINARY)))


@cache
def vector(sentence):
    return load_encoder().unit_vector(abuse.as_text(sentence))


def piece_counts(examples):
    rows, columns = [], []
    for row, example in enumerate(examples):
        words = [abuse.word_pieces(token) for token in example.sentence]
        columns += [piece for word in words for piece in word]
        columns += starmap(abuse.pair_piece, pairwise(word[0] for word in words))
        rows += [row] * (len(columns) - len(rows))
    return sparse.csr_array(
        (np.ones(len(rows)), (np.int32(rows), np.int32(columns))), (len(examples), abuse.PIECE_SPACE)
    )


def fit_gate(pieces, labels, sources):
    """Its threshold comes from sentences that it was not fitted to."""
    fold = np.unique(sources, return_inverse=True)[1] % 5
    model, unseen = LogisticRegression(C=10, solver="liblinear", random_state=0), np.zeros(len(labels))
    for number in range(5):
        model.fit(pieces[fold != number], labels[fold != number])
        unseen[fold == number] = model.decision_function(pieces[fold == number])
    model.fit(pieces, labels)
    return model.coef_[0], model.intercept_[0] - np.quantile(unseen[labels], GATE_LOSS)


def fit(examples):
    labels = np.array([example.abusive for example in examples])
    counts = piece_counts(examples)
    rarity = 1 + np.log((1 + len(examples)) / (1 + (counts > 0).sum(axis=0)))
    pieces = (counts * rarity / np.sqrt(counts @ rarity**2)[:, None]).tocsr()
    gate, gate_intercept = fit_gate(pieces, labels, [example.source for example in examples])
    vectors = np.array([vector(example.sentence) for example in examples])
    gram = ENCODER_WEIGHT * abuse.kernel(vectors, vectors) + PIECE_WEIGHT * (pieces @ pieces.T).toarray()
    machine = SVC(kernel="precomputed").fit(gram, labels)
    duals, support = machine.dual_coef_[0], vectors[machine.support_]
    return abuse.Weights(
        rarity=rarity.astype(np.float16),
        gate=gate.astype(np.float16),
        gate_intercept=gate_intercept,
        pieces=(PIECE_WEIGHT * duals @ pieces[machine.support_]).astype(np.float16),
        support=np.rint(127 * support / abs(support).max(axis=1, keepdims=True)).astype(np.int8),
        support_weights=(ENCODER_WEIGHT * duals).astype(np.float32),
        intercept=machine.intercept_[0],
    )


def report(outcomes):
    for name, held in sorted(outcomes.items()):
        print(f"{name:50}{sum(held):5} of {len(held):4} held {np.mean(held):6.0%}")


def test_unseen_kinds(own, others):
    """The hardest test: each kind is judged by a classifier that saw none of it, in either language."""
    kinds = [sorted({example.kind for example in own if example.abusive == label}) for label in (False, True)]
    outcomes = defaultdict(list)
    for number in range(6):
        unseen = {*kinds[0][number::6], *kinds[1][number::6]}
        seen = [example for example in own if example.kind not in unseen]
        classifier = abuse.Classifier(fit([*seen, *joined(seen), *others]), load_encoder())
        for example in own:
            if example.kind in unseen and "{" not in example.source:
                label = "abusive" if example.abusive else "fair"
                for name in (f"{label}: {example.kind}", f"all {label}, {example.language}"):
                    outcomes[name].append(classifier.is_abusive(example.sentence))
    report(outcomes)


def main():
    own, others = list(written()), list(ordinary())
    print(
        f"{len(own):,} written sentences, {sum(e.abusive for e in own):,} of them abusive, and {len(others):,} others"
    )
    if "--unseen-kinds" in sys.argv:
        return test_unseen_kinds(own, others)
    np.savez_compressed(abuse.WEIGHTS, **fit([*own, *joined(own), *verdicts(), *others])._asdict())
    classifier, outcomes = abuse.trained_classifier(load_encoder()), defaultdict(list)
    for kind, comment in by_kind(HERE / "abuse-held-out.txt"):
        outcomes[kind].append(any(map(classifier.is_abusive, split(comment))))
    return report(outcomes)


if __name__ == "__main__":
    main()
