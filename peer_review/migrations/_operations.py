from django.db.migrations import SeparateDatabaseAndState
from django.db.migrations.state import ProjectState


class Relabel(SeparateDatabaseAndState):
    """Changes to labels, choices and validators, which the database never sees."""

    def state_forwards(self, app_label: str, state: ProjectState) -> None:
        # While `apps` is cached, Django builds every related model again after each change, which takes seconds.
        vars(state).pop("apps", None)
        super().state_forwards(app_label, state)
