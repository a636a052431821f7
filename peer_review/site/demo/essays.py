"""Simulated essays behind the released grades, and the scorer switched on. A worker trains it once the site is up."""

from random import Random

from consensus_grading.essays.simulate import simulate_essay
from peer_review.domain.essays.opinions import switch_on
from peer_review.models import Submission
from peer_review.site.demo.course import SCALE, Demo

# One essay in this many is unlike its grade.
UNLIKE = 30


def add(demo: Demo) -> None:
    chance = Random(0)
    essays = list(demo.released.submissions.filter(grade__value__isnull=False).select_related("grade").order_by("pk"))
    for number, essay in enumerate(essays, 1):
        share = ((essay.grade.value or 0) - SCALE.low) / SCALE.span
        essay.text = simulate_essay(share if number % UNLIKE else float(share < 0.5), chance)
    Submission.objects.bulk_update(essays, ["text"])
    switch_on(demo.released, by=demo.by)
