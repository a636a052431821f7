"""A pull from the LMS, grading, a student's launch and passback, as one journey."""

import pytest
from django.template.defaultfilters import floatformat

from peer_review.domain.grades.final_grades import final_grades
from peer_review.models import Course
from peer_review.models.lti import LtiPlatform
from tests.peer_review import stand_ins
from tests.peer_review.cast import run_jobs
from tests.peer_review.lti.launching import landed, launch, url
from tests.peer_review.lti.stand_in import INSTRUCTOR
from tests.peer_review.pulling import pull


@pytest.mark.parametrize("unregistered", ["canvas", "moodle"], indirect=True)
def test_from_pull_to_gradebook(lms):
    def student(user, **link):
        """With the platform's own user id and nothing else, as under its strictest privacy setting."""
        canvas = lms.family == "canvas"
        claims = lms.claims(f"opaque-{user}", canvas_user_id=user, **link) if canvas else lms.claims(str(user), **link)
        return claims | {"name": None}

    LtiPlatform.objects.update(locked_id_numbers=False)
    teacher = launch(lms, lms.claims("2", [INSTRUCTOR])).client
    launch(lms, student(101))
    course = Course.objects.get()
    with {"canvas": stand_ins.Canvas, "moodle": stand_ins.Moodle}[lms.family]() as site:
        pull(teacher, url("import_start_pull", course.slug), site)
    assignment, link = course.assignments.get(), {"link": "essay", "column": 1}
    teacher.post(landed(launch(lms, lms.claims("2", [INSTRUCTOR], **link), teacher)), {"pick": assignment.pk})
    teacher.post(url("close", course.slug, assignment.pk))
    run_jobs()
    launch(lms, student(102, **link))

    preview = teacher.get(url("release", course.slug, assignment.pk))
    assert "3 students are not matched" in preview.text
    teacher.post(landed(preview), {"revision": preview.context["preview"].revision})
    run_jobs()
    assert len(lms.grades[1]) == 2

    for user in site.users:
        shown = launch(lms, student(user, **link))
        run_jobs()
        [grade] = final_grades(assignment, [course.raters.get(external_id=f"S{user}").pk])["value"]
        assert floatformat(grade, 2) in shown.text
        assert lms.grades[1][student(user)["sub"]] == pytest.approx(grade / assignment.high)
    assert (len(lms.posts), course.raters.count()) == (5, 6)
