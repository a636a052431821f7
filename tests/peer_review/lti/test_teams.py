"""Team-mates rate each other from their platform, and each gets their own grade there."""

import polars as pl
import pytest

from peer_review.domain.grades.release import release_grades
from peer_review.domain.grading.runs import close_assignment
from peer_review.domain.ratings.authors import set_authors
from peer_review.domain.teams.rating import set_team_rule
from tests.peer_review.cast import run_jobs
from tests.peer_review.lti.launching import connect, launch


def test_from_a_launch_to_each_members_grade(lms, cast):
    table = pl.DataFrame({"submission": "w", "rater": ["s6", "s7"], "score": 8.0, "comment": ""})
    assignment, team, link = cast.rated(table=table, method="mean"), cast.students[:3], {"link": "essay", "column": 1}
    set_authors(assignment.submissions.get(), [each.pk for each in team], by=cast.by)
    set_team_rule(assignment, by=cast.by, rates_teammates=True)
    connect(lms, cast, assignment)
    for number in range(3):
        arrived = launch(lms, lms.claims(f"u{number}", **link))
        assert cast.url("my_team", assignment) in arrived.text
        scores = {f"member-{each.pk}": score for each, score in zip(team, (2, 4, 4), strict=True)}
        arrived.client.post(cast.url("my_team", assignment), scores)
    close_assignment(assignment, by=cast.by)
    run_jobs()
    release_grades(assignment, by=cast.by)
    run_jobs()
    assert lms.grades[1] == pytest.approx({"u0": 0.64, "u1": 0.86, "u2": 0.86})
    assert "Your part in the team" in launch(lms, lms.claims("u0", **link)).text
