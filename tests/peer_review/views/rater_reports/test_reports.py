import polars as pl
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from consensus_grading import Scale, grade
from consensus_grading.consensus.diagnostics import rater_report
from peer_review.models import Criterion
from tests.peer_review.cast import make_cast, ratings_table, signed_in


def with_a_harsh_reviewer(students=24):
    """Everyone but s0 agrees to within a point."""
    quality = 6 + pl.col("author").str.slice(1).cast(pl.Int64) % 4 + pl.int_range(pl.len()) // students % 2
    return (
        ratings_table(students, 6)
        .drop("comment")
        .with_columns(score=(quality - 5 * (pl.col("rater") == "s0")).cast(pl.Float64))
    )


@pytest.fixture
def cast(db):
    return make_cast(students=24)


def test_the_report_names_the_harsh_reviewer_and_can_be_searched(cast):
    assignment, client = cast.graded(table=with_a_harsh_reviewer()), signed_in(cast.assistant)

    def listed(**query):
        return [str(row.rater) for row in client.get(cast.url("rater_reports", assignment), query).context["rows"]]

    page = client.get(cast.url("rater_reports", assignment))
    assert page.text.count('class="chart"') == 2
    assert "reliable (" in page.text
    assert listed()[0] == listed(sort="-bias")[-1] == "Student 000"
    assert listed(sort="-reviewer")[0] == "Student 023"
    assert listed(note="harsh") == ["Student 000"]
    assert listed(note="same_score") == []
    assert listed(q="student 007") == ["Student 007"]
    assert len(listed(note="nonsense", sort="nonsense", page="x")) == 24


def test_a_label_from_other_assignments_says_so(cast):
    for title in "abc":
        cast.graded(title, with_a_harsh_reviewer())
    kind = with_a_harsh_reviewer().with_columns(score=pl.when(rater="s0").then(9).otherwise("score"))
    page = signed_in(cast.instructor).get(cast.url("rater_report", cast.graded("d", kind), cast.students[0]))
    result = page.context["result"]
    assert (result.label, result.details["course_ratings"]) == ("harsh", 24)
    assert result.details["course_gap"] < 0 < result.details["gap"]
    assert "The label comes from" in page.text


def test_a_reviewers_page_shows_which_criterion_they_are_harsh_on(cast):
    style = ratings_table(24).drop("comment").with_columns(score=8.0 - 3 * (pl.col("rater") == "s0"))
    table = pl.concat(
        [style.with_columns(criterion=pl.lit("Style")), style.with_columns(score=6.0, criterion=pl.lit("Ideas"))]
    )
    rubric = [Criterion(key=name, title=name, low=0, high=10) for name in ("Ideas", "Style")]
    page = signed_in(cast.instructor).get(
        cast.url("rater_report", cast.graded(table=table, criteria=rubric), cast.students[0])
    )
    assert [(line.title, row["bias"]) for line, row in page.context["criteria"]] == [("Ideas", 0), ("Style", -3)]


def test_the_download_holds_the_librarys_figures(cast):
    table = with_a_harsh_reviewer()
    assignment = cast.graded(table=table)
    cast.course.raters.filter(external_id="s0").update(name="=1+1")
    saved = pl.read_csv(signed_in(cast.instructor).get(cast.url("rater_reports_download", assignment)).getvalue())
    wanted = rater_report(grade(table, Scale(0, 10)))
    assert saved.columns == ["name", *wanted.columns]
    for column in ("bias", "bias_low", "competence", "fair_average", "agreement"):
        assert saved[column].to_list() == pytest.approx(wanted[column].to_list(), abs=1e-3)
    assert not saved["name"][0].startswith("=")


def test_a_reviewers_page_shows_each_rating_and_their_other_assignments(cast):
    table, harsh, client = with_a_harsh_reviewer(), cast.students[0], signed_in(cast.instructor)
    first, second = cast.graded("First", table), cast.graded("Second <b>", table)
    page = client.get(cast.url("rater_report", second, harsh))
    shown = {str(submission): counted.score for submission, counted, _surprising in page.context["ratings"]}
    assert shown == dict(table.filter(rater="s0").select("submission", "score").rows())
    assert "gives lower scores" in page.text
    assert "Second &lt;b&gt;" in page.context["trend_chart"]
    assert cast.url("rater_report", first, harsh) in client.get(cast.url("person", harsh)).text
    assert "No review by this person" in client.get(cast.url("rater_report", first, cast.assistant)).text


def test_unlinked_sections_and_a_slip_are_listed_even_after_a_deletion(cast):
    section = with_a_harsh_reviewer(12).filter(pl.col("rater") != "s0")
    other = section.with_columns(pl.col("submission", "author", "rater") + "b")
    slip = section.sort("score").row(-1, named=True)
    slipped = section.with_columns(score=pl.when(rater=slip["rater"], author=slip["author"]).then(0).otherwise("score"))
    assignment, client = cast.graded(table=pl.concat([slipped, other])), signed_in(cast.instructor)
    page = client.get(cast.url("rater_reports", assignment))
    assert "2 groups that share no reviewer" in page.text
    assert str(page.context["disputed"][0]["submission"]) == slip["submission"]
    assert page.context["surprising"][0]["rater"].external_id == slip["rater"]
    cast.course.raters.filter(external_id=slip["rater"]).delete()
    after = client.get(cast.url("rater_reports", assignment))
    assert slip["rater"] not in [row["rater"].external_id for row in after.context["surprising"]]


def test_before_grading_there_is_no_report(cast):
    assignment, client = cast.rated(), signed_in(cast.instructor)
    assert "no report yet" in client.get(cast.url("rater_reports", assignment)).text
    assert pl.read_csv(client.get(cast.url("rater_reports_download", assignment)).getvalue()).is_empty()


def test_a_large_class_is_charted_from_a_sample_in_as_few_queries(cast):
    client, counts = signed_in(cast.instructor), []
    for students in (60, 200):
        assignment = cast.graded(f"For {students}", ratings_table(students).drop("comment"))
        with CaptureQueriesContext(connection) as queries:
            page = client.get(cast.url("rater_reports", assignment))
        counts.append(len(queries))
    assert counts[0] == counts[1]
    assert "show 150 of the 200" in page.text
