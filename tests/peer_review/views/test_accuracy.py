import polars as pl
import pytest

from consensus_grading import Scale, grade
from consensus_grading.consensus.diagnostics import evaluate
from peer_review.domain.ratings.reviews import spot_check, void_review
from tests.peer_review.cast import make_cast, ratings_table, run_jobs, signed_in


def test_the_courses_page_gives_the_commands_figures_and_the_same_by_section(db):
    cast = make_cast(students=24)
    client, table = signed_in(cast.instructor), ratings_table(24, 4).drop("comment")
    cast.course.raters.filter(pk__in=[each.pk for each in cast.students[:7]]).update(section="Evening")
    assignment = cast.graded(table=table)
    assert "no evidence from this course yet" in client.get(cast.url("spot_checks_accuracy")).text

    works = [assignment.submissions.get(external_id=f"work-{n}") for n in range(12)]
    scores = {work: round(0.6 * work.grade.mean, 1) for work in works}
    checks = [spot_check(work, {assignment.criteria.get(): score}, by=cast.by) for work, score in scores.items()]
    run_jobs()
    page = client.get(cast.url("spot_checks_accuracy"))
    staff = pl.DataFrame({"submission": [str(work) for work in works], "score": list(scores.values())})
    wanted, shown = evaluate(grade(table, Scale(0, 10), staff=staff)).row(0, named=True), page.context["accuracy"]
    assert 10 * shown.whole["error"] == pytest.approx(wanted["error"], abs=1e-4)
    for name in ("share_of_mean", "share_low", "share_high", "inside", "checks"):
        assert shown.whole[name] == pytest.approx(wanted[name], abs=1e-4)
    assert "These grades are closer to staff" in page.text
    assert [(name, row["checks"]) for name, row in shown.sections] == [("", 5), ("Evening", 7)]

    for check in checks[2:]:
        void_review(check, by=cast.by)
    run_jobs()
    assert "cannot show whether" in client.get(cast.url("spot_checks_accuracy")).text
