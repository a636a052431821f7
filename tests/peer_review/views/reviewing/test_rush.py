"""Fifty students press their buttons at once, on a real server."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from peer_review.domain.people.sign_in import sign_in_path
from peer_review.models import Comment, Rating
from tests.peer_review.cast import make_cast
from tests.peer_review.reviewing_cast import reviewing

STUDENTS = 50


@pytest.mark.processes
def test_no_request_fails_and_no_review_is_lost(live_server):
    cast = make_cast(students=STUDENTS)
    plan = reviewing(cast, reviews_each=1)
    score, together = f"score_{plan.assignment.criteria.get().pk}", threading.Barrier(STUDENTS, timeout=120)

    def review(number, sign_in):
        session = requests.Session()
        session.trust_env = False

        def post(path, **values):
            values["csrfmiddlewaretoken"] = session.cookies["csrftoken"]
            together.wait()
            return session.post(live_server.url + path, values, allow_redirects=False, timeout=120)

        session.get(live_server.url + sign_in)
        answers = [post(sign_in), post(cast.url("start_review", plan.assignment))]
        path = answers[-1].headers["Location"]
        answers.append(post(path, draft="quietly", tab="one", comment="Half a tho"))
        answers.append(post(path, tab="one", comment=f"Remark {number}", **{score: number % 11}))
        return [answer.status_code for answer in answers]

    with ThreadPoolExecutor(STUDENTS) as pool:
        codes = list(pool.map(review, range(STUDENTS), [sign_in_path(student) for student in cast.students]))
    assert codes == [[302, 302, 204, 302]] * STUDENTS
    scores = dict(Rating.objects.filter(review__state="submitted").values_list("review__rater", "score"))
    remarks = dict(Comment.objects.values_list("review__rater", "text"))
    assert scores == {student.pk: number % 11 for number, student in enumerate(cast.students)}
    assert remarks == {student.pk: f"Remark {number}" for number, student in enumerate(cast.students)}
