"""The failures that a user can act on. Their messages are written to be shown as they are."""

from collections.abc import Sequence


class GradingError(Exception):
    """The base of every error below."""


class InputError(GradingError, ValueError):
    """The input cannot be used. `problems` lists every cause that was found."""

    def __init__(self, problems: str | Sequence[str]) -> None:
        self.problems = [problems] if isinstance(problems, str) else list(problems)
        super().__init__("\n".join(self.problems))


class FitError(GradingError):
    """A model collapsed or did not converge, so its numbers must not become grades."""
