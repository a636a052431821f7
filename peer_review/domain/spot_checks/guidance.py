"""The guided run of spot checks: how the class average has narrowed, and whether to go on."""

from dataclasses import dataclass
from typing import Any

from consensus_grading.consensus.methods import DEFAULT_METHOD
from peer_review.models import Assignment, GradingRun

RUNS_READ, STEPS_SHOWN = 40, 6


@dataclass(frozen=True)
class Guidance:
    """`steps` hold the library's CheckProgress after ever more checks. There are none where checks move no class."""

    steps: list[dict[str, Any]]

    @property
    def checks(self) -> int:
        return int(self.steps[-1]["checks"]) if self.steps else 0

    @property
    def enough(self) -> bool:
        return bool(self.steps and self.steps[-1]["enough"])


def guidance(assignment: Assignment) -> Guidance:
    steps: list[dict[str, Any]] = []
    if assignment.method == DEFAULT_METHOD:
        runs = assignment.runs.filter(state=GradingRun.State.DONE, method=DEFAULT_METHOD).order_by("-number")
        for step in runs.values_list("summary__checking", flat=True)[:RUNS_READ]:
            if not step:
                break
            if not steps or step["checks"] < steps[0]["checks"]:
                steps.insert(0, step)
    del steps[1 : 1 - STEPS_SHOWN]
    return Guidance(steps)
