import io

import polars as pl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from hypothesis import given, settings
from hypothesis import strategies as st

from peer_review.domain.assignments.editing import single_score
from peer_review.domain.grades.decisions import decide_missing
from peer_review.domain.grades.gradebook import with_totals
from peer_review.domain.grades.overrides import override_grade
from peer_review.domain.grades.release import release_grades
from peer_review.domain.ratings.reviews import exclude_review
from peer_review.models import Criterion
from tests.peer_review.api.calling import Api, address_of
from tests.peer_review.cast import ratings_table, run_jobs, signed_in


def marked(cast, title, high, **scores):
    """Graded so that each named student has exactly this score."""
    rows = [{"submission": id_, "author": id_, "rater": r, "score": s} for id_, s in scores.items() for r in "xy"]
    return cast.graded(title, pl.DataFrame(rows), criteria=single_score(0, high), method="mean")


@pytest.fixture
def term(cast):
    """Student 1 is excused from the quiz, 2 has zero for it, and 3 has no grade for it. The draft is not released."""
    essay = marked(cast, "Essay", 10, s0=8, s1=6, s2=9, s3=7)
    quiz, project = marked(cast, "Quiz", 20, s0=10), marked(cast, "Project", 100, s0=40, s1=90, s2=70, s3=50)
    marked(cast, "Draft", 10, s0=1.23)
    for student, state in ((1, "excused"), (2, "missing")):
        decide_missing(quiz, [cast.students[student].pk], state, by=cast.by)
    for assignment in (essay, quiz, project):
        release_grades(assignment, by=cast.by)
    cast.course.raters.filter(external_id__in=["s0", "s1"]).update(section="Monday")
    return essay, quiz, project


def table_in(response):
    return pl.read_csv(io.BytesIO(response.getvalue()), infer_schema=False)


def totals(api, query=""):
    return {row["learner"]: row["total"] for row in api.every(f"gradebook/?{query}") if row["total"] is not None}


def test_the_total_follows_weights_and_drops_on_every_page_and_file(cast, term):
    api, client, project = Api(cast.course), signed_in(cast.instructor), term[2]
    assert totals(api) == {"s0": 56.67, "s1": 75, "s2": 53.33, "s3": 60}
    form = {f"weight_{each.pk}": 1 for each in cast.course.assignments.all()}
    form |= {f"droppable_{each.pk}": "on" for each in term[:2]} | {f"weight_{project.pk}": 2, "drop_lowest": 1}
    client.post(cast.url("gradebook_weights"), form)
    expected = {"s0": 53.33, "s1": 90, "s2": 76.67, "s3": 50}
    assert totals(api) == expected
    assert totals(api, "section=Monday") == {"s0": 53.33, "s1": 90}

    kept = table_in(client.get(cast.url("gradebook_csv")))
    assert dict(kept.select("id", pl.col("total").cast(float)).drop_nulls().iter_rows()) == expected
    assert kept.select("dropped", "excused", "missing").rows()[1:3] == [("Essay", "Quiz", None), ("Quiz", None, "Quiz")]
    sent = table_in(api.send("GET", "gradebook/file/?platform=moodle&contents=total"))
    assert {row[0]: float(row[-1]) for row in sent.rows()} == expected
    shown = client.get(cast.url("gradebook") + "?section=Monday").text
    assert ("53.33%" in shown, "76.67%" in shown) == (True, False)
    own = signed_in(cast.students[0]).get(cast.url("my_gradebook")).text
    assert all(text in own for text in ("53.33%", "Dropped", "Always counts"))
    assert not any(text in own for text in ("1.23", "Draft", "Student 001", "90.00"))


def test_weights_by_api_are_checked_and_keep_what_is_left_out(cast, term):
    api, essay = Api(cast.course), term[0].pk
    for wrong in ({"assignment": essay, "weight": -1}, {"assignment": 10**6, "weight": 1}):
        api.call("PATCH", "gradebook/weights/", {"drop_lowest": 2, "assignments": [wrong]}, 400)
    stored = api.call("PATCH", "gradebook/weights/", {"assignments": [{"assignment": essay, "weight": 0}]})
    assert (stored["drop_lowest"], stored["assignments"][0]) == (
        0,
        {"assignment": essay, "weight": 0, "droppable": True},
    )
    assert totals(api, "learner=s0") == {"s0": 45}


def test_one_canvas_file_has_every_released_assignment(cast, term):
    form = {"platform": "canvas", "contents": "assignments"}
    client, api = signed_in(cast.instructor), Api(cast.course)
    asked = client.post(cast.url("gradebook_export"), form).text
    assert "Some students have no grade in &quot;Quiz&quot;," in asked
    assert 'type="checkbox" name="new_columns"' in asked
    assert api.send("GET", "gradebook/file/?platform=canvas").json()["code"] == "needs_confirmation"
    sent = table_in(client.post(cast.url("gradebook_export"), form | {"new_columns": "on"}))
    assert sent.equals(table_in(api.send("GET", "gradebook/file/?platform=canvas&new_columns=true")))
    assert sent.select("SIS User ID", *sent.columns[5:]).rows() == [
        (None, "10", "20", "100"),
        ("s0", "8", "10", "40"),
        ("s1", "6", "EX", "90"),
        ("s2", "9", "0", "70"),
        ("s3", "7", None, "50"),
    ]


def test_filling_the_platforms_own_file_keeps_the_cells_that_we_have_no_grade_for(cast, term):
    theirs = b"""Last Name,First Name,Username,Student ID,Essay [Total Pts: 20 Score] |11,Quiz [Total Pts: 20] |12
A,B,u0,s0,,3
C,D,u3,s3,,17
"""
    client = signed_in(cast.instructor)
    form = {"platform": "blackboard", "contents": "assignments", "file": SimpleUploadedFile("theirs.csv", theirs)}
    address = client.post(cast.url("gradebook_export"), form)["Location"]
    preview = client.get(address).text
    assert "Left out, since no single column" in preview
    assert "excuse these students there: &quot;s1&quot;" in preview
    sent = table_in(client.get(address + "&download=1"))
    assert [row[2:] for row in sent.rows()] == [("u0", "s0", "16", "10"), ("u3", "s3", "14", "17")]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(
    st.lists(
        st.tuples(st.none() | st.floats(0, 1), st.sampled_from([0, 1, 2.5]), st.booleans()), min_size=1, max_size=6
    ),
    st.integers(0, 6),
)
def test_a_total_is_the_weighted_mean_of_what_is_left(grades, drop):
    kinds = {"share": pl.Float64, "weight": pl.Float64, "droppable": pl.Boolean}
    table = pl.DataFrame(grades, kinds, orient="row").with_row_index("assignment_id").with_columns(rater_id=1)
    found = with_totals(table, drop)
    counting = found.filter(pl.col("share").is_not_null() & (pl.col("weight") > 0))
    dropped, kept = counting.filter("dropped"), counting.filter(~pl.col("dropped"))
    assert found["dropped"].sum() == max(0, min(drop, counting["droppable"].sum(), len(counting) - 1))
    assert all(low <= high + 1e-9 for low in dropped["share"] for high in kept.filter("droppable")["share"])
    mean = 100 * kept["share"].dot(kept["weight"]) / kept["weight"].sum() if len(kept) else None
    assert found["total"][0] == pytest.approx(mean, abs=0.0051)


def test_reviews_and_criteria_are_exported_beside_each_students_own_grade(cast):
    rubric = [
        Criterion(key="ideas", title="Ideas", low=0, high=10, weight=2),
        Criterion(key="style", title="Style", low=0, high=4),
    ]
    ideas = ratings_table().with_columns(criterion=pl.lit("ideas"))
    given = pl.concat([ideas, ideas.with_columns(criterion=pl.lit("style"), score=3.0, comment=pl.lit("=Neat."))])
    assignment, api = cast.graded(table=given, criteria=rubric), Api(cast.course)
    exclude_review(assignment.reviews.earliest("pk"), by=cast.by)
    run_jobs()
    override_grade(assignment.submissions.get(external_id="work-5"), 1.11, "Copied.", by=cast.by)

    reviews = table_in(api.send("GET", address_of(assignment) + "reviews/file/"))
    columns = (
        "submission",
        "author",
        "rater",
        "criterion",
        pl.col("score").cast(float),
        pl.col("comment").str.strip_chars("'"),
    )
    assert sorted(reviews.select(columns).rows()) == sorted(given.select(columns).rows())
    assert ((reviews["state"] == "excluded").sum(), reviews["comment"][1]) == (2, "'=Neat.")

    criteria = table_in(signed_in(cast.assistant).get(cast.url("export_criteria", assignment)))
    points = pl.col("criterion_grade").cast(float) * pl.col("weight").cast(float)
    own = dict(assignment.student_grades.values_list("rater__external_id", "value"))
    assert dict(criteria.select("author", pl.col("grade").cast(float)).iter_rows()) == own
    assert dict(criteria.group_by("author").agg(points.sum()).iter_rows()) == pytest.approx(own | {"s5": 0}, abs=0.021)
