"""Simulated essays whose true quality is known, and ratings with planted bias, for tests and benchmarks."""

from random import Random
from typing import Literal

import polars as pl

from consensus_grading.comments.simulate import simulate_comment
from consensus_grading.consensus.scale import Scale

# How bias shows in a comment: in subjective words, as the paper assumes; in words that fit the true quality and so
# contradict the score; or not at all.
Trace = Literal["subjective", "contradicting", "none"]

_PARTS = {
    "en": (
        "moreover|however|therefore|for example|in addition|consequently|nevertheless",
        "people|kids|some guys|a lot of us|we|they",
        "local communities|public institutions|careful researchers|elected representatives|independent observers",
        "like|want|get|realy need|dont see|talk about",
        "evaluate|undermine|strengthen|acknowledge|reconsider|investigate",
        "things|stuff|the problem|money|school|evrything",
        "sustainable development|economic inequality|environmental policy|equal opportunity|civic responsibility",
    ),
    "pt": (
        "além disso|entretanto|portanto|por exemplo|ademais|por conseguinte|contudo",
        "as pessoas|os caras|muitos|eles|voces|todos",
        "as comunidades locais|as instituições públicas|os pesquisadores|os representantes eleitos|os educadores",
        "querem|tem|acham|nao veem|presisam de|falam de",
        "avaliam|comprometem|fortalecem|reconhecem|reconsideram|investigam",
        "coisas|tudo|o problema|dinheiro|a escola|muinta coisa",
        "o desenvolvimento sustentável|a desigualdade social|a política ambiental|a cidadania|a participação popular",
    ),
}


def simulate_essay(share: float, rng: Random, language: str = "en") -> str:
    """An essay worth `share` of the scale. A better one is longer, and has more connectives and fewer slips."""
    markers, *parts = (words.split("|") for words in _PARTS[language])
    skill = rng.gauss(share, 0.1)

    def sentence() -> str:
        opening = f"{rng.choice(markers)}, " if rng.random() < 0.6 * skill else ""
        words = (rng.choice(parts[slot + (rng.random() < skill)]) for slot in (0, 2, 4))
        return f"{opening}{' '.join(words)}.".capitalize()

    return "\n\n".join(" ".join(sentence() for _n in range(rng.randint(2, 5))) for _n in range(3 + round(2 * share)))


def simulate_essays(count: int, scale: Scale, language: str = "en", seed: int = 0) -> pl.DataFrame:
    """assignment, submission, text and an unbiased score."""
    rng = Random(seed)
    shares = [rng.betavariate(3, 2.5) for _n in range(count)]
    return pl.DataFrame(
        {
            "assignment": [f"topic{number % (1 + count // 200)}" for number in range(count)],
            "submission": [f"essay{number}" for number in range(count)],
            "score": [round(scale.low + share * scale.span, 2) for share in shares],
            "text": [simulate_essay(share, rng, language) for share in shares],
        }
    )


def plant_bias(
    essays: pl.DataFrame,
    scale: Scale,
    language: str = "en",
    *,
    trace: Trace = "subjective",
    share: float = 0.25,
    harsh: float = 1.0,
    seed: int = 0,
) -> pl.DataFrame:
    """Moves `share` of the scores by 35% of the scale, `harsh` of them down. Adds comment, biased and true_score."""
    rng, rows = Random(seed), []
    for score in essays["score"]:
        truth = (score - scale.low) / scale.span
        biased = rng.random() < share
        given = min(max(truth + biased * (-0.35 if rng.random() < harsh else 0.35), 0), 1)
        described = truth if trace == "contradicting" else given
        comment = simulate_comment(
            described, rng, language, "subjective" if biased and trace == "subjective" else "plain"
        )
        rows.append((scale.low + given * scale.span, comment, biased, score))
    return essays.with_columns(pl.DataFrame(rows, schema=["score", "comment", "biased", "true_score"], orient="row"))
