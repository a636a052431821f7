import csv
import io

from django.apps import apps
from django.contrib import admin
from django.contrib.auth import get_user_model
from django.db import connection
from django.db.models import CharField, TextField, Value
from django.db.models.functions import Cast, Concat
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils.html import escape

from peer_review.domain.grades.overrides import override_grade
from peer_review.domain.people.members import update_person
from peer_review.domain.ratings.intake import add_ratings
from peer_review.models import Assignment, Comment, Course, Grade, Job
from peer_review.models.flags import Flag
from tests.peer_review.cast import make_cast, ratings_table, run_jobs, signed_in
from tests.peer_review.page_data import addresses, make_page_data
from tests.peer_review.reviewing_cast import post_changed

FREE_TEXT = {"answer", "description", "instructions", "name", "note", "outcome", "reason", "section", "text", "title"}
HOSTILE = "<script>alert(1)</script>"


def listed(client, url, **query):
    return list(client.get(url, query).context["rows"])


def test_only_someone_allowed_to_creates_a_course_and_then_teaches_it(db, client):
    form = {"title": "Biology 101", "time_zone": "America/Sao_Paulo", "language": "pt"}
    client.force_login(get_user_model().objects.create_user("anyone"))
    assert client.post(reverse("peer_review:create_course"), form).status_code == 403
    client.force_login(get_user_model().objects.create_superuser("first"))
    assert client.post(reverse("peer_review:create_course"), form).url == "/courses/biology-101/"
    assert Course.objects.get().raters.get().role == "instructor"


def test_a_deadline_is_read_in_the_courses_time_zone(cast):
    Course.objects.update(time_zone="America/Sao_Paulo")
    client, form = signed_in(cast.instructor), {"title": "Lab", "closes_at": "2099-01-01T12:00"}
    assert "must be above" in post_changed(client, cast.url("create_assignment"), **form, c0__high=0).text
    post_changed(client, cast.url("create_assignment"), **form)
    assert Assignment.objects.get().closes_at.hour == 15


def test_grades_are_sorted_searched_and_paged(db):
    cast = make_cast(students=120)
    client, url = signed_in(cast.assistant), cast.url("grades", cast.graded())
    pages = [grade for number in (1, 2, 3) for grade in listed(client, url, sort="-grade", page=number)]
    assert pages == list(Grade.objects.order_by("-value", "-pk"))
    assert [grade.submission.external_id for grade in listed(client, url, q="student 042")] == ["work-42"]
    assert len(listed(client, url, q="\0", sort="nonsense", page="x", status="nonsense")) == 50


def test_the_override_page_asks_before_lowering_a_released_grade(cast):
    assignment = cast.released()
    grade, client = assignment.grades.order_by("value").last(), signed_in(cast.instructor)
    url, form = cast.url("override", assignment, grade.submission), {"value": 0, "reason": "Copied"}
    assert 'type="checkbox" name="confirm_lowering"' in client.post(url, form).text
    client.post(url, form | {"confirm_lowering": "on"})
    assert Grade.objects.get(pk=grade.pk).released_value == 0


def test_the_release_page_asks_what_to_do_with_falling_grades(cast):
    assignment, client = cast.released(), signed_in(cast.instructor)
    add_ratings(assignment, ratings_table().with_columns(score=0), by=cast.by)
    run_jobs()
    url, form = cast.url("release", assignment), {"revision": Assignment.objects.get().revision, "reason": "Corrected"}
    assert "falling" in client.post(url, form).context["form"].errors
    client.post(url, form | {"falling": "lower"})
    assert set(assignment.grades.values_list("released_value", flat=True)) == {0}


def test_a_student_reads_only_screened_comments_that_were_meant_for_them(cast):
    assignment = cast.released()
    shown, private, held = Comment.objects.filter(review__submission__authors=cast.students[0])
    Comment.objects.filter(pk=shown.pk).update(visibility="shown")
    Comment.objects.filter(pk=private.pk).update(for_author=False)
    Comment.objects.filter(pk=held.pk).update(visibility="held")
    for person, url in (
        (cast.students[0], cast.url("my_grade", assignment)),
        (cast.instructor, cast.url("record", cast.students[0])),
    ):
        text = signed_in(person).get(url).text
        assert [comment for comment in Comment.objects.all() if comment.text in text] == [shown]
        assert not [other for other in cast.students[1:] if other.name in text or f"people/{other.pk}/" in text]


def test_sign_in_links_open_the_course_and_names_stay_text_in_the_file(cast):
    update_person(cast.students[0], by=cast.by, name="=1+1")
    file = signed_in(cast.instructor).post(cast.url("sign_in_links")).getvalue().decode("utf-8-sig")
    links = {row["id"]: row for row in csv.DictReader(io.StringIO(file))}
    assert len(links) == 8
    assert not links["s0"]["name"].startswith("=")
    client = Client()
    client.post(links["s3"]["link"])
    assert "Student 003" in client.get(cast.url("course")).text


def test_users_text_stays_text_on_every_page(cast):
    values = make_page_data(cast)
    assignment = Assignment.objects.get(pk=values["assignment"])
    override_grade(assignment.submissions.get(authors=cast.students[0]), 10, HOSTILE, by=cast.by)
    for model in apps.get_app_config("peer_review").get_models():
        for field in model._meta.fields:
            if (
                model not in (Job, Flag)
                and field.name in FREE_TEXT
                and isinstance(field, CharField | TextField)
                and not field.choices
            ):
                # The row's key keeps unique names apart.
                model._base_manager.update(
                    **{field.name: Concat(Value(HOSTILE), Cast("pk", TextField()), output_field=field)}
                )
    assignment.submissions.filter(pk=values["submission"]).update(external_id=HOSTILE)
    get_user_model().objects.filter(pk=cast.instructor.user_id).update(is_superuser=True)
    escaped = set()
    for client in (signed_in(cast.instructor), signed_in(cast.students[0])):
        for address in addresses():
            response = client.get(address.url(values))
            if response.get("Content-Type", "").startswith("text/html"):
                assert HOSTILE not in response.text, address.name
                if escape(HOSTILE) in response.text:
                    escaped.add(address.name)
    assert len(escaped) > 60 and {"answer_appeal", "api_token_platforms", "my_review"} <= escaped


def test_query_counts_do_not_grow_with_the_class(db):
    def queries(slug, students):
        cast = make_cast(slug, students)
        values, counts = make_page_data(cast), {}
        for person in (cast.instructor, cast.students[0]):
            client = signed_in(person)
            for address in addresses():
                if "course" in address.parameters:
                    with CaptureQueriesContext(connection) as captured:
                        client.get(address.url(values))
                    counts[address.name, person.role] = len(captured)
        return counts

    small, large = queries("small", 8), queries("large", 40)
    # A list that is empty in one class spares a query or two. One per row would add 32.
    assert {page: (small[page], count) for page, count in large.items() if count > small[page] + 3} == {}


def test_the_admin_closes_and_links_to_reports_and_is_for_operators_only(cast, admin_client):
    assignment, listing = cast.rated(), reverse("admin:peer_review_assignment_changelist")
    admin_client.post(listing, {"action": "close_and_grade", "_selected_action": [assignment.pk]})
    run_jobs()
    assert cast.url("rater_reports", assignment) in admin_client.get(listing).text
    assert len(listed(admin_client, cast.url("grades", assignment))) == 8

    get_user_model().objects.filter(pk=cast.instructor.user_id).update(is_staff=True)
    teacher = signed_in(cast.instructor)
    for model in (model for model in admin.site._registry if model._meta.app_label == "peer_review"):
        name = f"admin:peer_review_{model._meta.model_name}"
        assert teacher.get(reverse(f"{name}_changelist")).status_code == 403
        assert admin_client.get(reverse(f"{name}_changelist")).status_code == 200
        if row := model.objects.first():
            assert admin_client.get(reverse(f"{name}_change", args=[row.pk])).status_code == 200
    grade = assignment.grades.first()
    assert (
        admin_client.post(reverse("admin:peer_review_grade_change", args=[grade.pk]), {"value": 0}).status_code == 403
    )
