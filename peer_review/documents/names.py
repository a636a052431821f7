"""Finding an author's name in a file's name, or in its text. `identities` are their names, addresses and ids."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

WORD = re.compile(r"[^\W\d_]+|\d+")
PARTICLES = frozenset({"al", "bin", "da", "das", "de", "del", "der", "di", "do", "dos", "el", "la", "le", "van", "von"})
# A shorter name or id is part of other words by chance.
TELLING_LENGTH = 4
# In source code and in a notebook's JSON, a backslash is doubled.
HOME_FOLDER = re.compile(
    r"(?P<root>(?P<drive>\b[A-Za-z]:)?[/\\]{1,4}(?:Users|home)[/\\]{1,4})"
    r"(?P<user>[\w.-]{1,40}(?: [\w.-]{1,40}){0,2}(?=[/\\])|[\w.-]{1,40})"
    r"(?=(?P<usual>[/\\]{1,4}(?:Desktop|Documents|Downloads|Library|OneDrive|opt|(?:ana|mini)conda|\.\w))?)"
)
NOBODY = "user"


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


def _is_a_persons(folder: re.Match[str], identities: Iterable[str]) -> bool:
    """Unlike a site's own "/home/about/" or "/Users/Edit/"."""
    is_home = folder["drive"] or folder["usual"] or gives_away(folder["user"], identities)
    return bool(is_home) and folder["user"] not in (NOBODY, "Public", "Shared")


def without_user_names(text: str, identities: Sequence[str]) -> str:
    """Paths in code, warnings and tracebacks begin with the home folder of whoever ran it."""
    return HOME_FOLDER.sub(lambda found: found["root"] + NOBODY if _is_a_persons(found, identities) else found[0], text)


def found_in(text: str, identities: Iterable[str]) -> str:
    """The first identity that the text holds whole, a capitalised word of a name, or a path's user. Else empty."""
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
    return next((found["user"] for found in HOME_FOLDER.finditer(text) if _is_a_persons(found, identities)), "")


def _alone(pattern: str) -> str:
    return rf"(?<![A-Za-z0-9])(?:{pattern})(?![A-Za-z0-9])"
