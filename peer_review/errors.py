"""Why an action was refused. Messages are shown to users as they are."""

from collections.abc import Mapping

from django.core.exceptions import ValidationError

from consensus_grading.errors import GradingError, InputError


class InvalidValues(InputError, ValidationError):
    """Values break a model's rules. A form shows each message at its field, and `problems` names the field instead."""

    def __init__(self, errors: Mapping[str, list[str]], labels: Mapping[str, str | None] | None = None) -> None:
        ValidationError.__init__(self, dict(errors))
        self.problems = [
            f"{labels[name]}: {message}" if labels and name in labels else message
            for name, messages in errors.items()
            for message in messages
        ]

    def __str__(self) -> str:
        return "\n".join(self.problems)


class Refused(GradingError):
    """The action does not fit the present state, such as releasing grades that are still being computed."""


class NothingToReview(Refused):
    """A student asked for a review to write, and there is none for them now."""


class NeedsConfirmation(Refused):
    """The action would lower a grade that a student has seen."""
