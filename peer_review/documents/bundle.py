"""A prepared file: a zip that holds its parts as safe HTML, and the pictures that those show."""

import html
import io
import json
import re
import zipfile
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import IO

CONTENTS = "contents.json"
PICTURE = re.compile(r'<img data-picture="(\d+)"')


class Problem(StrEnum):
    """Why a file, or some of it, is not shown."""

    KIND = "kind"
    DAMAGED = "damaged"
    PASSWORD = "password"
    TOO_LONG = "too_long"
    # It is shown, but without its charts or drawings.
    INCOMPLETE = "incomplete"


class Unshowable(Exception):
    def __init__(self, problem: Problem) -> None:
        self.problem = problem


@dataclass(frozen=True)
class Part:
    """A whole document, or one file of a zip, which has a `name`. `kind` is empty for one that is only listed."""

    kind: str
    html: str
    name: str = ""

    @property
    def text(self) -> str:
        return html.unescape(re.sub(r"<[^>]*>", "", self.html))

    def with_pictures(self, address_of: Callable[[int], str]) -> str:
        return PICTURE.sub(lambda found: f'<img loading="lazy" src="{address_of(int(found[1]))}"', self.html)


@dataclass
class Bundle:
    parts: list[Part] = field(default_factory=list)
    problem: str = ""
    # Words that only the download shows, such as a header, where students often put their name.
    unshown_text: str = ""
    # Each is a WebP. They are left out when a bundle is read.
    pictures: list[bytes] = field(default_factory=list)

    def packed(self) -> bytes:
        contents = {
            "parts": [asdict(part) for part in self.parts],
            "problem": self.problem,
            "unshown_text": self.unshown_text,
        }
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            archive.writestr(CONTENTS, json.dumps(contents), zipfile.ZIP_DEFLATED)
            for number, picture in enumerate(self.pictures):
                archive.writestr(f"{number}.webp", picture)
        return packed.getvalue()


def read_bundle(stored: IO[bytes]) -> Bundle:
    with zipfile.ZipFile(stored) as archive:
        contents = json.loads(archive.read(CONTENTS))
    return Bundle([Part(**part) for part in contents.pop("parts")], **contents)


def read_picture(stored: IO[bytes], number: int) -> bytes:
    with zipfile.ZipFile(stored) as archive:
        return archive.read(f"{number}.webp")
