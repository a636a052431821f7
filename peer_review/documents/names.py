"""Finding an author's name in a file's name, or in its text. `identities` are their names, addresses and ids."""

import re
import unicodedata
from collections.abc import Iterable

WORD = re.compile(r"[^\W\d_]+|\d+")
PARTICLES = frozenset({"al", "bin", "da", "das", "de", "del", "der", "di", "do", "dos", "el", "la", "le", "van", "von"})
# A shorter name or id is part of other words by chance.
TELLING_LENGTH = 4


def _plain(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))


def _words(text: str) -> list[str]:
    return WORD.findall(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", _plain(text)).casefold())


def gives_away(file_name: str, identities: Iterable[str]) -> bool:
    """True for "jsmith_hw1.py", "WuLab2.java" and "20231187.c". A wrong yes only costs the file its name."""
    words = _words(file_name)
    joined = "".join(words)
    for identity in identities:
        own = _words(identity.partition("@")[0])
        is_name = not re.search(r"[@\d]", identity) or " " in identity
        parts = [word for word in own if word.isalpha() and word not in PARTICLES] if is_name else []
        if any(word in words for word in parts if word[1:]):
            return True
        # Two characters of Chinese, Japanese or Korean are a whole name.
        telling = [word for word in (*parts, "".join(own)) if len(word.encode()) >= TELLING_LENGTH]
        if any(word in joined for word in telling):
            return True
    return False


def found_in(text: str, identities: Iterable[str]) -> str:
    """The first identity that the text holds whole, or else a capitalised word of a name. Empty if there is none."""
    plain, identities = _plain(text), list(identities)
    for identity in identities:
        pattern = r"\s+".join(map(re.escape, _plain(identity).split()))
        if len(identity.encode()) > TELLING_LENGTH and re.search(_alone(pattern), plain, re.IGNORECASE):
            return identity
    for word in (word for identity in identities if " " in identity for word in re.split(r"[\s,]+", identity)):
        if word[2:] and word.isalpha() and word.casefold() not in PARTICLES:
            spellings = "|".join({_plain(word).capitalize(), _plain(word).upper()})
            if re.search(_alone(spellings), plain):
                return word
    return ""


def _alone(pattern: str) -> str:
    return rf"(?<![A-Za-z0-9])(?:{pattern})(?![A-Za-z0-9])"
