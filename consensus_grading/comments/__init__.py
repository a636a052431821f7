"""Subjectivity vectors for review comments, and the flags that an instructor can act on."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from consensus_grading.comments.lexicon import DIMENSIONS

if TYPE_CHECKING:
    from consensus_grading.comments.analyser import Analyser
    from consensus_grading.comments.centroids import Deviations, centroid_deviation
    from consensus_grading.comments.course import CommentReport, flag_comments

__all__ = ["DIMENSIONS", "Analyser", "CommentReport", "Deviations", "centroid_deviation", "flag_comments"]

# A page that only screens or marks a comment should not wait for SciPy.
_LAZY = {
    "Analyser": "analyser",
    "Deviations": "centroids",
    "centroid_deviation": "centroids",
    "CommentReport": "course",
    "flag_comments": "course",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _LAZY:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)
