"""The two things that are made from a file. Each has its own process, so that one can fail without the other."""

import json
from collections.abc import Sequence
from pathlib import Path

from consensus_grading.limited_process import run_limited
from peer_review.documents import limits
from peer_review.documents.bundle import Bundle, Problem


def _run(step: str, name: str, data: bytes, identities: Sequence[str] = ()) -> bytes | None:
    # Not as arguments, which every user of the machine can read.
    heading = json.dumps([step, name, identities]).encode()
    script = Path(__file__).with_name("process.py")
    return run_limited(script, heading + b"\n" + data, memory=limits.MEMORY, seconds=limits.SECONDS)


def anonymous_copy(name: str, data: bytes, identities: Sequence[str]) -> bytes | None:
    """The file without the properties that name its author. None if it cannot be opened."""
    return _run("anonymise", name, data, identities)


def packed_bundle(name: str, data: bytes) -> bytes:
    return _run("render", name, data) or Bundle(problem=Problem.DAMAGED).packed()
