"""What staff type while they grade is kept until they save it."""

import pytest

from peer_review.domain.privacy.erasure import erase_person
from peer_review.models import Comment
from peer_review.models.reviewing import Draft
from tests.peer_review.cast import signed_in
from tests.peer_review.views.reviewing.test_student import Tab


@pytest.fixture
def work(cast):
    return cast.graded(method="mean").submissions.get(authors=cast.students[0])


def grading(cast, person, work):
    return Tab(signed_in(person), cast.url("spot_check", work.assignment, work))


def scored(work, score, comment):
    return {f"score_{work.assignment.criteria.get().pk}": score, "comment": comment}


def test_a_draft_comes_back_for_its_writer_and_that_work_alone_until_it_is_saved(cast, work):
    grading(cast, cast.assistant, work).type(**scored(work, 4, "Half a thought"))
    other = work.assignment.submissions.exclude(pk=work.pk).first()
    assert "Half a thought" not in grading(cast, cast.instructor, work).page.text
    assert "Half a thought" not in grading(cast, cast.assistant, other).page.text
    assert not work.reviews.filter(kind="spot_check").exists()

    again = grading(cast, cast.assistant, work)
    assert again.page.context["form"].initial == scored(work, "4", "Half a thought")
    assert again.send(**scored(work, 5, "A whole thought")).status_code == 302
    assert Comment.objects.get(review__kind="spot_check").text == "A whole thought"
    assert not Draft.objects.exists()


def test_a_colleagues_later_grade_is_shown_with_the_draft_beside_it(cast, work):
    grading(cast, cast.instructor, work).type(comment="Half a thought")
    grading(cast, cast.assistant, work).send(**scored(work, 5, "Theirs"))
    page = grading(cast, cast.instructor, work).page
    assert page.context["form"].initial["comment"] == "Theirs" and "Half a thought" in page.text


def test_a_draft_is_erased_with_the_works_author(cast, work):
    grading(cast, cast.instructor, work).type(comment="About them")
    erase_person(cast.students[0], by=cast.by)
    assert not Draft.objects.exists()
