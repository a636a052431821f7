import io

import polars as pl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone
from python_calamine import load_workbook

from peer_review.domain.assignments.editing import create_assignment, set_rubric, single_score
from peer_review.domain.grading.runs import close_assignment
from peer_review.domain.ratings.authors import matches_by_submission_id
from peer_review.domain.reviewing.arrangements import team_of
from peer_review.models import AuditEntry, Comment, Criterion, Job, Rating, Review
from peer_review.models.imports import Upload
from peer_review.views.imports.reading import field_name
from tests.peer_review.cast import ratings_table, run_jobs, signed_in
from tests.peer_review.reviewing_cast import new_plan

TWO = (
    "assignment,submission,author,rater,score,comment\n"
    "One,w1,s1; S2@example.org,s3,7,Good\nOne,w1,s1; S2@example.org,s2,10,\nTwo,w1,Student 004,s3,70,\n"
)
SCALE = {"low": 0, "high": 10}


@pytest.fixture
def client(cast):
    return signed_in(cast.instructor)


def send(client, url, text, name="ratings.csv", **fields):
    return client.post(url, {"file": SimpleUploadedFile(name, text.encode()), **fields}, follow=True)


def answer(client, preview, **fields):
    """Post the preview's form as a browser would, with some fields changed."""
    shown = {field.name: field.value() for field in preview.context["reading"].form if field.value() is not False}
    shown = {name: value or "" for name, value in shown.items()} | {"plan": preview.context.get("plan", "")}
    return client.post(preview.request["PATH_INFO"], shown | fields, follow=True)


def reply(client, preview, words):
    value = next(value for value, advice in preview.context["answers"].items() if words in advice.answer.text)
    return answer(client, preview, answer=value)


def confirm(client, preview, **fields):
    return answer(client, preview, **fields, **{"import": ""})


def test_one_file_makes_several_assignments_and_links_their_people(cast, client):
    preview = send(client, cast.url("import_ratings"), TWO)
    assert not cast.course.assignments.exists()
    confirm(client, preview, **SCALE, **{field_name("high", "Two"): 100})
    one, two = cast.course.assignments.order_by("title")
    assert (one.high, two.high) == (10, 100)
    assert set(one.submissions.get().authors.all()) == set(cast.students[1:3])
    assert two.submissions.get().authors.get() == cast.students[4]
    assert one.reviews.get(kind=Review.Kind.SELF).rater == cast.students[2]
    assert not Comment.objects.get().for_author
    assert not Upload.objects.exists()

    entries = AuditEntry.objects.count()
    assert "Nothing changed" in confirm(client, send(client, cast.url("import_ratings"), TWO)).text
    assert AuditEntry.objects.count() == entries


def test_a_blank_assignment_with_one_score_takes_the_files_criteria(cast, client):
    blank = create_assignment(cast.course, "Picked", single_score(0, 10), by=cast.by)
    address, text = cast.url("import_ratings_to", blank), "author,rater,Clarity,Style\ns1,s2,14,5\ns2,s3,3,20\n"
    assert "is not in the rubric" in send(signed_in(cast.assistant), address, text).text
    preview = send(client, address, text)
    assert "criteria replace its one score" in preview.text
    confirm(client, preview, low=1, high=20)
    assert list(blank.criteria.values_list("title", "low", "high")) == [("Clarity", 1, 20), ("Style", 1, 20)]
    assert (cast.course.assignments.get().high, Rating.objects.count()) == (40, 4)
    assert "Nothing changed" in confirm(client, send(client, address, text)).text


@pytest.mark.parametrize("start", ["picked", "new", "closed"])
def test_after_an_undo_the_right_file_brings_its_own_criteria(cast, client, start):
    first = cast.url("import_ratings") if start == "new" else cast.url("import_ratings_to", cast.empty())
    confirm(client, send(client, first, "author,rater,Clarity,Style\ns1,s2,4,5\n"), low=0, high=5, title="ratings")
    assignment = cast.course.assignments.get()
    if start == "closed":
        close_assignment(assignment, by=cast.by)
        run_jobs()
    client.post(cast.url("undo_import", assignment, assignment.imports.get()))
    assert list(assignment.criteria.values_list("title", "high")) == [("Score", 10)]

    address = cast.url("import_ratings_to", assignment)
    off_scale = send(client, address, "author,rater,score\ns1,s2,70\n")
    assert off_scale.context["problems"] and "can still change its scale" in off_scale.text
    right = f"assignment,author,rater,Clarity,Depth\n{assignment.title},s1,s2,8,5\n"
    confirm(client, send(client, cast.url("import_ratings") if start == "new" else address, right), low=1, high=20)
    assert list(assignment.criteria.values_list("title", "high")) == [("Clarity", 20), ("Depth", 20)]
    assert Rating.objects.count() == 2


def test_an_undo_leaves_a_rubric_that_someone_has_worked_on(cast, client):
    confirm(client, send(client, cast.url("import_ratings"), "author,rater,A,B\ns1,s2,4,5\n"), **SCALE, title="ratings")
    assignment = cast.course.assignments.get()
    first, second = assignment.criteria.all()
    first.description = "Is there a claim?"
    set_rubric(assignment, [first, second], by=cast.by)
    client.post(cast.url("undo_import", assignment, assignment.imports.get()))
    assert (assignment.criteria.count(), Rating.objects.count()) == (2, 0)


def test_a_faulty_file_imports_nothing_and_lists_every_problem(cast, client):
    done = confirm(client, send(client, cast.url("import_ratings"), TWO + "One,w2,,,5,\n"), **SCALE)
    assert [line[:5] for line in done.context["problems"]] == ["Row 4", "Row 5"]
    assert not cast.course.assignments.exists()


def test_a_late_failure_undoes_the_assignments_before_it(cast, client):
    done = confirm(
        client, send(client, cast.url("import_ratings"), TWO + f"Two,w2,,s1,5,{'x' * 100_001}\n"), low=0, high=100
    )
    assert "Row 5" in done.context["problems"][0]
    assert not cast.course.assignments.exists()


def test_a_doubtful_reading_must_be_confirmed(cast, client):
    text = "submission,rater,Week,score\n" + "".join(f"{work},x,{week},3\n" for work in "abc" for week in "12")
    preview = send(client, cast.url("import_ratings"), text)
    assert "Many ratings repeat" in preview.text
    assert preview.context["samples"] == {"Week": ["1", "2"]}
    assert 'name="import"' not in answer(client, preview).text  # Pressing Continue is no answer.
    confirm(client, reply(client, preview, "is the assignment"), **SCALE)
    assert cast.course.assignments.count() == 2


def test_questions_come_one_after_another_and_earlier_answers_stay(cast, client):
    text = "author,rater,Skill,Style,Pages\nAda Moss,amoss@x.edu,9,9,3\nAda Moss,b@x.edu,4,2,3\n"
    text += "Bo,amoss@x.edu,5,7,1\nBo,b@x.edu,6,5,1"
    preview = answer(client, send(client, cast.url("import_ratings"), text), **{field_name("column", "Pages"): ""})
    preview = answer(client, reply(client, preview, "Yes"), **SCALE, title="Talks")
    assert preview.context["summary"] == "2 students, rated by 2 people on 2 criteria, out of 20."
    assert '"Skill" 4 + "Style" 2 = 6' in preview.context["example"]
    confirm(client, preview, **SCALE, title="Talks")
    assert Review.objects.filter(kind=Review.Kind.SELF).count() == 1


def test_the_columns_of_an_unfolded_form_can_be_changed(cast, client):
    text = "Your name,Effort [Ada],Effort [Ben],Skill [Ada],Skill [Ben]\nAda,10,3,10,4\nBen,8,10,1,10"
    changes = {field_name("column", "Skill"): "", field_name("column", "Person rated"): "submission"}
    confirm(client, answer(client, send(client, cast.url("import_ratings"), text), **changes), **SCALE, title="Team")
    assert sorted(Rating.objects.filter(review__kind=Review.Kind.PEER).values_list("score", flat=True)) == [3, 8]


def test_the_scale_starts_from_the_headings_and_a_label_can_mean_no_score(cast, client):
    preview = send(client, cast.url("import_ratings"), "author,rater,A (5),B (15)\ns1,s2,5,15\ns1,s3,4,Away")
    offered = {field.name: field.value() for field in preview.context["form"] if field.value()}
    confirm(client, preview, **offered, low=0, **{field_name("missing", "Away"): "on"})
    assert (cast.course.assignments.get().high, Rating.objects.count()) == (20, 3)


def test_a_file_that_names_another_assignment_is_asked_about(cast, client):
    preview = send(
        client, cast.url("import_ratings_to", cast.empty("hw4")), "assignment,author,rater,score\nhw5,s1,s2,4"
    )
    assert 'name="import"' not in preview.text
    confirm(client, reply(client, preview, "Yes"))
    assert Review.objects.get().assignment.title == "hw4"


def test_the_preview_says_who_gets_a_second_submission_and_whose_work_changes_hands(cast, client):
    url, headings = cast.url("import_ratings_to", cast.empty()), "submission,author,rater,score\n"
    confirm(client, send(client, url, headings + "w1,s1,s3,4\nw2,s2,s3,4"))
    assert not send(client, url, headings + "w1,s1,s4,4\nw3,s3,s4,4").context["warnings"]
    second, changed = send(client, url, headings + "late,Student 001,s3,4\nw2,s5,s3,4").context["warnings"]
    assert second.endswith('second submission in "Essay": "s1".'.replace("Essay", cast.course.assignments.get().title))
    assert changed.endswith('"w2" (s5).')


def test_reviews_without_raters_are_nobodys_in_the_next_assignment(cast, client):
    for title in ("One", "Two", "Two"):
        confirm(
            client,
            send(
                client,
                cast.url("import_ratings_to", cast.course.assignments.filter(title=title).first() or cast.empty(title)),
                "author,score\ns1,4\ns1,6",
            ),
        )
    assert Review.objects.count() == Review.objects.values("rater").distinct().count() == 4


def test_comments_on_criteria_without_scores_are_all_kept(cast, client):
    text = "author,rater,criterion,score,comment\ns1,s2,Logic,4,Sound\ns1,s2,Advice,,Add a chart\ns1,s2,Praise,,Vivid"
    confirm(client, send(client, cast.url("import_ratings"), text), **SCALE, title="Essay")
    assert Comment.objects.get().text == "Sound\n\nAdd a chart\n\nVivid"


def test_a_later_roster_finds_students_whom_a_form_knew_by_name(cast, client):
    form = "Reviewer,Reviewee,Score\nx9@example.org,Ann New,9\ns1,Ann New,5\n"
    confirm(client, send(client, cast.url("import_ratings"), form), **SCALE, title="Form")
    confirm(client, send(client, cast.url("import_roster"), 'id,name,email\n77,"New, Ann",x9@example.org\n'))
    assert Review.objects.get(kind=Review.Kind.SELF).submission.authors.get().external_id == "77"
    assert (
        "Nothing changed"
        in confirm(client, send(client, cast.url("import_ratings_to", cast.course.assignments.get()), form)).text
    )


def test_a_forms_comment_is_about_the_whole_review(cast, client):
    form = "submission,rater,Clarity,Style,Feedback\nw,s1,4,5,Well done\n"
    confirm(
        client,
        send(client, cast.url("import_ratings"), form),
        **SCALE,
        title="Form",
        **{field_name("weight", "Style"): 2},
    )
    assert (Comment.objects.get().criterion, cast.course.assignments.get().high) == (None, 30)


def test_the_scale_is_never_guessed(cast, client):
    assert confirm(client, send(client, cast.url("import_ratings"), TWO)).context["form"].errors.keys() == {
        "low",
        "high",
    }


def test_columns_and_labels_can_be_mapped(cast, client):
    preview = send(
        client, cast.url("import_ratings"), "Werk,Door,Cijfer,Tekst\nw1,s2,Goed,<b>Ja</b>\nw2,s3,4,\n", "Week 1.csv"
    )
    assert "who or what was rated" in preview.text
    roles = {"Werk": "submission", "Door": "rater", "Cijfer": "score", "Tekst": "comment"}
    preview = answer(client, preview, **{field_name("column", heading): role for heading, role in roles.items()})
    assert "<b>Ja" not in preview.text
    assert preview.context["form"]["title"].value() == "Week 1"
    confirm(client, preview, **SCALE, title="Week 1", for_authors="on", **{field_name("label", "Goed"): 8})
    assert sorted(Rating.objects.values_list("score", flat=True)) == [4, 8]
    assert Comment.objects.get().for_author


def test_an_existing_assignment_is_never_overwritten_unseen(cast, client):
    cast.empty("Ratings")
    preview = send(client, cast.url("import_ratings"), "submission,rater,score\nw1,s2,5\n")
    assert preview.context["form"]["title"].value() == ""
    preview = confirm(client, preview, **SCALE, title="ratings")
    assert "Check it once more" in preview.text
    assert not Rating.objects.exists()
    confirm(client, preview, title="ratings")
    assert Rating.objects.get().review.assignment == cast.course.assignments.get()


def test_an_assignments_rubric_gives_titles_and_labels_their_meaning(cast):
    rubric = [
        Criterion(key=key, title=title, low=0, high=high, levels=[{"points": high, "label": "Good"}])
        for key, title, high in [("c1", "Clarity", 4), ("c2", "Style", 8)]
    ]
    assignment, client = cast.empty(criteria=rubric), signed_in(cast.assistant)
    confirm(
        client, send(client, cast.url("import_ratings_to", assignment), "submission,rater,style,C1\nw,s1,good,Good\n")
    )
    assert dict(Rating.objects.values_list("criterion__key", "score")) == {"c1": 4, "c2": 8}


def test_a_file_for_other_assignments_is_not_mixed_in(cast, client):
    one, other = cast.empty("One"), cast.empty("Other")
    assert "not for this assignment" in send(client, cast.url("import_ratings_to", other), TWO).text
    confirm(client, send(client, cast.url("import_ratings_to", one), TWO))
    assert set(Review.objects.values_list("assignment", flat=True)) == {one.pk}


def test_staff_grades_become_spot_checks(cast, client):
    url = cast.url("import_ratings_to", cast.rated())
    done = confirm(client, send(client, url, "submission,score\nwork-1,7\nwork-99,2\n", staff="on"))
    assert done.context["problems"] == ['Row 3: this assignment has no submission "work-99".']
    confirm(client, send(client, url, "submission,score\nwork-1,7\n", staff="on"))
    assert Rating.objects.get(review__kind=Review.Kind.SPOT_CHECK).score == 7


def test_an_assistant_creates_no_assignment_and_enrols_nobody(cast):
    client = signed_in(cast.assistant)
    assert "only an instructor" in confirm(client, send(client, cast.url("import_ratings"), TWO), low=0, high=100).text
    assert [client.get(cast.url(name)).status_code for name in ("import_roster", "import_start_pull")] == [403, 403]


def test_uploads_are_limited_and_forgotten(cast, client, settings):
    send(client, cast.url("import_ratings"), TWO)
    Job.objects.update(run_after=timezone.now())
    run_jobs()
    settings.PEER_REVIEW = {"MAX_UPLOAD_BYTES": 1 << 20}
    assert "more than 1 MB" in send(client, cast.url("import_ratings"), "x" * 1_100_000).text
    assert not Upload.objects.exists()


CANVAS = (
    "Student,ID,SIS User ID,SIS Login ID,Section,Paper (7)\n    Points Possible,,,,,100.00\n"
    '"One, Student",41,s1,login1,Lab A,\n"New, Student",49,s99,login99,Lab B,\n'
)


def test_a_roster_gives_its_ids_to_ratings_and_to_the_gradebook(cast, client):
    assert "added: 1. Updated: 1" in confirm(client, send(client, cast.url("import_roster"), CANVAS)).text
    assignment = cast.released(table=ratings_table().with_columns(pl.col("author", "rater").replace("s1", "login1")))
    grade = assignment.grades.get(submission__authors=cast.students[1]).released_value
    lines = client.post(cast.url("export", assignment), {"platform": "canvas"}).getvalue().decode().splitlines()
    assert lines[2] == f'"One, Student",41,s1,login1,,{grade:g}'
    assert len(lines) == 10

    preview = send(client, cast.url("export", assignment), CANVAS, platform="canvas")
    url, chosen = preview.request["PATH_INFO"], {"platform": "canvas", "column": "Paper (7)"}
    assert "rescaled" in client.get(url, chosen).text
    # Download sends the column that is selected at that moment, and not the one that was previewed.
    assert '<button form="column" name="download"' in client.get(url, chosen).text
    lines = client.get(url, chosen | {"download": 1}).getvalue().decode().splitlines()
    assert lines[1:] == [f'"One, Student",41,s1,login1,Lab A,{grade * 10:g}']


def test_a_rosters_teams_name_the_authors_of_team_work_and_a_peer_reviews_teams(cast, client):
    confirm(client, send(client, cast.url("import_roster"), "id,Team\ns1,Team 1\ns2,team 1\ns3,Team 2\n"))
    confirm(client, send(client, cast.url("import_ratings"), "team,judge,score\n1,x,4\n2,x,5"), **SCALE, title="Talks")
    talks = cast.course.assignments.get()
    assert "s2" in client.get(cast.url("authors", talks)).text
    one, two = talks.submissions.order_by("external_id").values_list("pk", flat=True)
    assert sorted(matches_by_submission_id(talks)) == [
        (work, cast.students[n].pk) for work, n in [(one, 1), (one, 2), (two, 3)]
    ]
    report = new_plan(cast).assignment
    client.post(cast.url("teams", report), {"from_roster": ""})
    assert set(team_of(report, cast.students[1])) == set(cast.students[1:3])


def test_a_file_for_moodle_leaves_out_those_who_are_not_on_the_roster(cast, client):
    url = cast.url("export", cast.released(table=ratings_table().with_columns(pl.col("author").replace("s1", "guest"))))
    assert "guest" in client.get(url).text
    assert b"guest" not in client.post(url, {"platform": "moodle"}).getvalue()
    assert b"guest" in client.post(url, {"platform": "canvas"}).getvalue()


def test_exports_hold_the_stored_grades_and_no_held_one(cast, client):
    lone = pl.DataFrame({"submission": ["=lone"], "rater": ["s1"], "score": [5.0]})
    assignment = cast.graded(table=pl.concat([ratings_table(), lone], how="diagonal_relaxed"))
    table = pl.read_csv(client.get(cast.url("export_csv", assignment)).getvalue())
    stored = assignment.grades.filter(held=False).values_list("submission__external_id", "value")
    assert dict(table.select("submission", "grade").rows()) == {"'=lone": None, **dict(stored)}
    book = load_workbook(io.BytesIO(client.get(cast.url("export_workbook", assignment)).getvalue()))
    assert book.sheet_names == ["Grades", "Reviewers", "Flags"]
    assert book.get_sheet_by_name("Reviewers", load_merged_cells=False).height == 9
    unreleased = client.post(cast.url("export", assignment), {"platform": "moodle"})
    assert "Content-Disposition" not in unreleased


def test_going_back_to_the_preview_of_an_imported_file_says_where_it_went(cast, client):
    preview = send(client, cast.url("import_ratings"), "submission,rater,score\nw,s1,7\n")
    confirm(client, preview, **SCALE, title="Essay")
    assert "deleted once it is imported" in client.get(preview.request["PATH_INFO"]).text


def test_a_file_that_knows_an_erased_student_by_name_counts_them_once_and_names_nobody(cast, client):
    text = 'author,rater,score,comment\nStudent 001,"002, STUDENT",7,Mine\nStudent 002,Student 003,5,\n'
    assignment, erase = cast.empty(), cast.url("erase_person", cast.students[2])
    confirm(client, send(client, cast.url("import_ratings_to", assignment), text))
    client.post(erase, {"typed": "s2"})
    assert "already erased" in client.get(erase).text
    confirm(client, send(client, cast.url("import_ratings_to", assignment), text))
    assert (Rating.objects.count(), Comment.objects.count(), assignment.submissions.count()) == (2, 0, 2)
    assert not cast.course.raters.filter(external_id__icontains="002").exists()
