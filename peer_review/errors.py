"""Why an action was refused. Messages are shown to users as they are."""

from consensus_grading.errors import GradingError


class Refused(GradingError):
    """The action does not fit the present state, such as releasing grades that are still being computed."""


class NeedsConfirmation(Refused):
    """The action would lower a grade that a student has seen."""
