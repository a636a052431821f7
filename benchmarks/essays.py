"""The essay scorer: its learners compared, the sweep on planted bias, and growth in time.

    python benchmarks/essays.py {learners,sweep,growth} [FOLDER]

FOLDER holds real essays: essays.csv, prompts.csv and about.json with low, high and language.
Without it, the essays are simulated.
"""

import argparse
import json
import time
from pathlib import Path

import numpy as np
import polars as pl

from consensus_grading import Scale
from consensus_grading.essays.agreement import kappa
from consensus_grading.essays.options import LEARNERS
from consensus_grading.essays.scoring import score_essays
from consensus_grading.essays.simulate import plant_bias, simulate_essays

STAFF_GRADED = 250
SCENARIOS = {
    "harsh, subjective comments": {"trace": "subjective"},
    "harsh, contradicting comments": {"trace": "contradicting"},
    "harsh, no trace in comments": {"trace": "none"},
    "both ways, subjective comments": {"trace": "subjective", "harsh": 0.5},
    "no bias": {"share": 0},
}


def load(folder):
    if folder is None:
        return simulate_essays(1200, Scale(0, 10)), Scale(0, 10), "en", None
    about = json.loads((folder / "about.json").read_bytes())
    essays, prompts = pl.read_csv(folder / "essays.csv"), pl.read_csv(folder / "prompts.csv")
    return essays, Scale(about["low"], about["high"]), about["language"], prompts


def learners(essays, scale, language, prompts):
    """The default is stretched to the scores' spread. `stretched` does that for every learner, with hindsight."""
    result = score_essays(essays, scale, language, prompts=prompts, compare=True)
    table = essays.sort("assignment", "submission")
    scores, rows = table["score"].to_numpy(), []
    for row in result.learners.iter_rows(named=True):
        predicted = scores - np.array(row.pop("misalignment"))
        stretched = scores.mean() + (predicted - predicted.mean()) * scores.std() / predicted.std()
        both = pl.col("score", "predicted")
        centred = table.with_columns(predicted=predicted).select(both - both.mean().over("assignment"))
        row["stretched"] = kappa(scores, stretched.clip(scale.low, scale.high), scale)
        rows.append(row | {"correlation_within": centred.select(pl.corr("score", "predicted")).item()})
    print(pl.DataFrame(rows))
    print(f"Within assignments, the default's kappa is {result.within_assignments.kappa:.2f}")


def sweep(essays, scale, language, prompts):
    """The essays' own scores are the truth. A quarter of the ratings are then biased, and comments are simulated."""
    staff = essays.sample(STAFF_GRADED, seed=0).select("assignment", "submission", "score")
    for name, scenario in SCENARIOS.items():
        rated = plant_bias(essays, scale, language, **scenario)
        table = score_essays(rated, scale, language, prompts=prompts, staff=staff, sweep=True).sweep
        print(f"\n{name} (* a clear gain)")
        marked = pl.col("kappa").round(2).cast(pl.String) + pl.when("helps").then(pl.lit("*")).otherwise(pl.lit(""))
        print(table.with_columns(kappa=marked).pivot("alpha", index="strategy", values="kappa"), flush=True)


def growth(essays, scale, language, prompts):
    """Larger sets are made of essays with their words shuffled, so that no two are copies."""
    random = np.random.default_rng(0)
    score_essays(essays.head(50), scale, language)
    for count in (500, 2000, 8000, 32000):
        table = essays.sample(count, with_replacement=True, seed=0)
        texts = [" ".join(random.permutation(text.split(" "))) for text in table["text"]]
        table = table.with_columns(submission=np.arange(count), text=pl.Series(texts))
        for learner in LEARNERS if count in (2000, 8000) else LEARNERS[:1]:
            start = time.process_time()
            score_essays(table, scale, language, prompts=prompts, learner=learner)
            seconds = time.process_time() - start
            print(
                f"{count:6} essays  {learner:9}{seconds:6.1f} s of CPU {1000 * seconds / count:5.1f} ms each",
                flush=True,
            )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (learners, sweep, growth)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=parts)
    parser.add_argument("folder", nargs="?", type=Path)
    arguments = parser.parse_args()
    pl.Config(tbl_cols=-1, tbl_width_chars=120, float_precision=3, tbl_hide_column_data_types=True)
    parts[arguments.part](*load(arguments.folder))
