"""What a file is taken to be, by the ending of its name."""

import re
from pathlib import PurePosixPath

# Anything longer after the last dot is more likely a part of the name, as in "essay.maria".
ENDING = re.compile(r"\.([a-z0-9]{1,4}|ipynb|pages|numbers|swift|scala|blend|xhtml|sqlite|parquet|geojson)")


def _endings(names: str) -> frozenset[str]:
    return frozenset(f".{name}" for name in names.split())


SOURCE = _endings(
    "asm bib c cc cpp cs css dart do f90 go h hpp hs html ino java jl js jsx kt lua m ml php pl py qmd r rb rkt rmd rs "
    "s sas scala scm sh sql swift tex ts tsx v vhd vue"
)
DATA = _endings("cfg csv ini json toml tsv xml yaml yml")
OFFICE = _endings("docx odp ods odt pptx xlsx")
PICTURES = _endings("gif jpeg jpg png webp")
# Besides pictures that we drew, the only types that a browser is given. None of them can run anything.
RECORDINGS = {
    ".flac": "audio/flac",
    ".m4a": "audio/mp4",
    ".mp3": "audio/mpeg",
    ".ogg": "audio/ogg",
    ".opus": "audio/ogg",
    ".wav": "audio/wav",
    ".m4v": "video/mp4",
    ".mov": "video/mp4",
    ".mp4": "video/mp4",
    ".webm": "video/webm",
}
# The kinds whose properties can name the author, and from which those are removed.
WITH_PROPERTIES = OFFICE | PICTURES | {".ipynb", ".pdf", ".zip", *RECORDINGS}


def ending_of(name: str) -> str:
    suffix = PurePosixPath(name).suffix.lower()
    return suffix if ENDING.fullmatch(suffix) else ""


def is_source(name: str) -> bool:
    """Other files may refer to it by its name."""
    return ending_of(name) in SOURCE | {".ipynb"} or PurePosixPath(name).name in ("Makefile", "Dockerfile")


def is_text(name: str) -> bool:
    return is_source(name) or ending_of(name) in {".md", ".txt", *DATA}


def can_be_rendered(name: str) -> bool:
    return is_text(name) or ending_of(name) in {".docx", ".pdf", ".zip", *PICTURES}
