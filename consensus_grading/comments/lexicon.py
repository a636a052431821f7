"""The word lists of one language, read from data files."""

import hashlib
import math
import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from consensus_grading.comments.text import Phrases, fold, is_word, normalise, tokenise
from consensus_grading.errors import InputError
from consensus_grading.translation import gettext as _

DIMENSIONS = ("argumentation", "presupposition", "modalization", "sentiment", "valuation")
_TONE_LISTS = ("positive", "negative", "negations", "contrasts", "intensifiers", "softeners")
LISTS = (*DIMENSIONS, *_TONE_LISTS, "insults", "common", "filler")
BUILT_IN = Path(__file__).parent / "lexicons"
NEGATION, CONTRAST = "negation", "contrast"
_LANGUAGE = re.compile(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]{1,8})*")
MAX_ENTRIES = 2_000  # in each of the five lexicons, whose size sets the time for every comment


def languages(folder: Path | None = None) -> list[str]:
    """The languages that have lexicons, built in or in `folder`."""
    names = {path.parent.name for root in (BUILT_IN, folder) if root for path in root.glob("*/*.txt")}
    return sorted(filter(_LANGUAGE.fullmatch, names))


class Lexicon:
    """Each list comes from `folder/LANGUAGE/NAME.txt` if that exists, or else is the built-in one, or else is empty.

    A regional language such as pt-BR falls back on pt.
    """

    def __init__(self, language: str, folder: Path | None = None) -> None:
        if not _LANGUAGE.fullmatch(language):
            raise InputError(_("“%(language)s” is not a language code such as en or pt.") % {"language": language})
        if folder is not None and not folder.is_dir():
            raise InputError(_("The folder of lexicons %(folder)s does not exist.") % {"folder": folder})
        code = language.lower().replace("_", "-")
        places = [root / name for root in (folder, BUILT_IN) if root for name in (code, code.partition("-")[0])]
        self.lists: dict[str, dict[str, float]] = {}
        for name in LISTS:
            paths = [path for place in places if (path := place / f"{name}.txt").is_file()]
            self.lists[name] = _read_list(paths[0]) if paths else {}
        self.has_dimensions = any(self.lists[name] for name in DIMENSIONS)
        if self.has_dimensions and (bad := [n for n in DIMENSIONS if not 0 < len(self.lists[n]) <= MAX_ENTRIES]):
            message = _("The lexicon %(language)s/%(name)s.txt must have from 1 to %(most)s entries.")
            raise InputError([message % {"language": code, "name": name, "most": MAX_ENTRIES} for name in bad])

    @cached_property
    def digest(self) -> bytes:
        return hashlib.sha256(repr(self.lists).encode()).digest()

    @cached_property
    def subjective(self) -> Phrases[str]:
        return Phrases({entry: entry for name in DIMENSIONS for entry in self.lists[name]})

    @cached_property
    def cues(self) -> Phrases[float | str]:
        """Praise as a positive strength, criticism as a negative one, and the words that steer them."""
        criticism = {entry: -strength for entry, strength in self.lists["negative"].items()}
        return Phrases(
            {
                **self.lists["positive"],
                **criticism,
                **dict.fromkeys(self.lists["negations"], NEGATION),
                **dict.fromkeys(self.lists["contrasts"], CONTRAST),
            }
        )

    @cached_property
    def insults(self) -> Phrases[float]:
        return Phrases(self.lists["insults"])

    @cached_property
    def common(self) -> frozenset[str]:
        return frozenset(map(fold, self.lists["common"]))

    @cached_property
    def intensifiers(self) -> frozenset[str]:
        return frozenset(map(fold, self.lists["intensifiers"]))

    @cached_property
    def letters(self) -> frozenset[str]:
        return frozenset("".join(fold(entry) for entries in self.lists.values() for entry in entries))

    @cached_property
    def softeners(self) -> Phrases[float]:
        return Phrases(self.lists["softeners"])

    @cached_property
    def filler(self) -> Phrases[float]:
        return Phrases(self.lists["filler"])

    def terms(self, tokens: Sequence[str]) -> list[str]:
        """A comment as the word mover sees it: its words, with each phrase of the five lexicons as one."""
        terms, done = [], 0
        for start, end, entry in self.subjective.find([fold(token) for token in tokens]):
            terms += [*tokens[done:start], entry]
            done = end
        return [term for term in (*terms, *tokens[done:]) if is_word(term)]


def _read_list(path: Path) -> dict[str, float]:
    try:
        lines = normalise(path.read_text(encoding="utf-8-sig")).lower().splitlines()
    except UnicodeDecodeError as error:
        raise InputError(_("Save the lexicon %(path)s as UTF-8.") % {"path": path}) from error
    entries = {}
    for row, line in enumerate(lines, 1):
        entry, _equals, given = line.partition("#")[0].partition("=")
        try:
            strength = float(given or 1)
        except ValueError:
            strength = math.nan
        if not 0 <= strength <= 10:
            message = _("Line %(row)s of %(path)s: the strength after = must be a number from 0 to 10.")
            raise InputError(message % {"row": row, "path": path})
        if tokenise(entry):
            entries[" ".join(entry.split())] = strength
    return entries
