"""Opening a zip, which Word's files are too."""

import io
import zipfile
from collections.abc import Iterable, Iterator

from peer_review.documents import limits
from peer_review.documents.bundle import Problem, Unshowable

# What tools leave in a folder. It is no part of the work, and it holds the names of users.
LITTER = frozenset({"__MACOSX", ".DS_Store", "Thumbs.db", ".git", ".idea", "__pycache__", ".ipynb_checkpoints"})


def members(data: bytes) -> Iterator[tuple[str, bytes]]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        found = [each for each in archive.infolist() if not each.is_dir() and LITTER.isdisjoint(_path(each).split("/"))]
        if len(found) > limits.MAX_MEMBERS or sum(each.file_size for each in found) > limits.MAX_UNPACKED:
            raise Unshowable(Problem.TOO_LONG)
        if any(each.flag_bits & 1 for each in found):
            raise Unshowable(Problem.PASSWORD)
        for each in found:
            yield _path(each), archive.read(each)


def _path(member: zipfile.ZipInfo) -> str:
    """One that stays inside the folder that it is unpacked to."""
    return "/".join(step for step in member.filename.replace("\\", "/").split("/") if step not in ("", ".", ".."))


def zipped(files: Iterable[tuple[str, bytes]]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files:
            member = zipfile.ZipInfo(name)
            member.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
            # OpenDocument's first member must not be compressed.
            archive.writestr(member, content, zipfile.ZIP_STORED if name == "mimetype" else zipfile.ZIP_DEFLATED, 1)
    return packed.getvalue()
