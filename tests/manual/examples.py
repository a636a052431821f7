"""The code in the manual: today's, and each release's, which is kept beside this file."""

import re
from pathlib import Path

import pytest

from tests.support import ROOT

RELEASES = sorted(Path(__file__).parent.glob("*.txt"))


def blocks(text, language=r"\w+"):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def released_pages(release):
    _title, *parts = re.split(r"^## (\S+\.md)$", release.read_text(encoding="utf-8"), flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def every_version(page, language=r"\w+"):
    """A page's blocks as test parameters. A version whose code is today's is not run again."""
    texts = {release.stem: released_pages(release)[page] for release in RELEASES}
    texts["today"] = (ROOT / page).read_text(encoding="utf-8")
    names = {tuple(blocks(text, language)): name for name, text in texts.items()}
    return [pytest.param(code, id=name) for code, name in names.items()]
