"""Simulated review comments that fit a score, for demonstrations, tests and benchmarks."""

import json
from functools import cache
from pathlib import Path
from random import Random
from string import Formatter
from typing import Any, Literal

Style = Literal["plain", "subjective", "empty", "insulting"]
_TONES = ("low", "middle", "high")


@cache
def _phrases(language: str) -> dict[str, Any]:
    phrases: dict[str, Any] = json.loads((Path(__file__).parent / "simulated" / f"{language}.json").read_bytes())
    return phrases


def simulate_comment(share: float, rng: Random, language: str = "en", style: Style = "plain") -> str:
    """A comment on an essay that earned `share` of the scale, from 0 to 1, in English (en) or Portuguese (pt)."""
    phrases = _phrases(language)

    def tone() -> str:
        return _TONES[min(max(int(3 * rng.gauss(share, 0.1)), 0), 2)]

    def fill(template: str) -> str:
        slots = [slot for _text, slot, _spec, _conversion in Formatter().parse(template) if slot]
        sentence = template.format_map({slot: rng.choice(phrases[slot]) for slot in slots})
        return sentence[0].upper() + sentence[1:]

    if style == "empty":
        return fill(rng.choice(phrases["empty"]))
    templates = [rng.choice(phrases["subjective" if style == "subjective" else "remarks"][tone()]) for _n in range(4)]
    templates = list(dict.fromkeys(templates[: rng.choice((2, 2, 3, 3, 4))]))
    if style == "insulting":
        templates.insert(rng.randrange(2), rng.choice(phrases["insulting"]))
    elif style == "plain":
        if rng.random() < 0.4:
            templates.insert(0, rng.choice(phrases["openings"]))
        if len(templates) < 3 or rng.random() < 0.4:
            templates.append(rng.choice(phrases["advice"]))
    return " ".join(map(fill, templates))
