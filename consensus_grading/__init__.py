"""Fair grades from peer ratings. Start with `grade`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from consensus_grading.consensus.methods import METHODS
from consensus_grading.consensus.priors import Priors
from consensus_grading.consensus.scale import Blank, Criterion, Rubric, Scale

if TYPE_CHECKING:
    from consensus_grading.consensus.grading import grade
    from consensus_grading.consensus.result import Consensus

__all__ = ["METHODS", "Blank", "Consensus", "Criterion", "Priors", "Rubric", "Scale", "grade"]

# These need NumPy and polars, which a page or a `--help` should not wait for.
_LAZY = {"grade": "grading", "Consensus": "result"}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _LAZY:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.consensus.{_LAZY[name]}"), name)
