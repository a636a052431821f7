import pytest

from peer_review.models import Rating

pytestmark = pytest.mark.django_db


def test_an_unclear_file_gets_a_question_and_queries_that_work(api):
    url = f"/api/v1/{api.assignment()}ratings/file/"
    file = b"assignment,work,judge,Letter,score\nhw5,a,x,p,1\nhw5,a,x,q,2\nhw5,a,y,p,Away\nhw5,a,y,q,4\n"
    question, *answers = api.client.post(url, file, "text/csv").json()["problems"]
    assert 'differ in "Letter"' in question
    assert not Rating.objects.exists()
    assert answers
    for answer in answers:
        done = api.client.post(url + answer[answer.rindex("?") :], file, "text/csv").json()
        assert done["summary"] in answer
    assert api.client.post(url + "?column=marker=x", file, "text/csv").status_code == 400
