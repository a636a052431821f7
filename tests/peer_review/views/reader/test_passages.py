import json

import polars as pl
import pytest

from peer_review.domain.flags import advice
from peer_review.domain.grades.release import release_grades
from peer_review.domain.grading.runs import close_assignment
from peer_review.domain.privacy.erasure import erase_person
from peer_review.domain.privacy.export import export_person
from peer_review.domain.ratings.intake import add_ratings
from peer_review.domain.ratings.reviews import spot_check
from peer_review.domain.reviewing import writing
from peer_review.models import Comment
from peer_review.models.flags import Flag
from peer_review.models.reviewing import Draft
from tests.peer_review.cast import make_cast, run_jobs, signed_in
from tests.peer_review.reviewing_cast import do_reviews, reviewing


def passages(*pairs):
    return json.dumps([{"place": {"part": "text", "quote": quote}, "text": text} for quote, text in pairs])


class Round:
    """The first student has a review open."""

    def __init__(self, **rules):
        self.cast = cast = make_cast(students=4)
        self.plan, self.reviewer = reviewing(cast, **rules), cast.students[0]
        self.review = writing.open_peer_review(self.plan, self.reviewer)
        self.assignment, self.work = self.plan.assignment, self.review.submission
        self.author, self.line = self.work.authors.get(), self.assignment.criteria.get()
        self.client, self.url = signed_in(self.reviewer), cast.url("my_review", self.assignment, self.review)

    def send(self, value, **more):
        values = {f"score_{self.line.pk}": "7", "comment": "Clear on the whole.", "passages": value, "tab": "a"}
        return self.client.post(self.url, values | more)

    def release(self):
        do_reviews(self.plan, self.cast.students)
        close_assignment(self.assignment, by=self.cast.by)
        run_jobs()
        self.assignment.refresh_from_db()
        release_grades(self.assignment, by=self.cast.by)

    def authors_page(self):
        return signed_in(self.author).get(self.cast.url("my_grade", self.assignment), follow=True).text


@pytest.fixture
def round_(db):
    return Round()


def test_a_comment_on_a_passage_is_a_draft_until_it_is_handed_in(round_):
    round_.send(passages(("simulated", "Which <b>kind</b>?")), draft="quietly")
    assert not Comment.objects.exists()
    assert "Which &lt;b&gt;kind" in round_.client.get(round_.url).text
    round_.send(passages(("report", "From the phone.")), draft="quietly", tab="b")
    assert "“simulated”\nWhich &lt;b&gt;kind" in round_.client.get(round_.url).text
    erase_person(round_.author, by=round_.cast.by)
    assert not Draft.objects.exists()


def test_passage_comments_are_screened_exported_and_erased(round_, monkeypatch):
    monkeypatch.setattr(advice, "PATIENCE", 30)
    insult = "You are a stupid idiot."
    sent = passages(("simulated", "Say how."), ("report", insult), ("Your mother is a toad", "See the quote."))
    assert "Comments on passages</a>" in round_.send(sent, advise="yes").text
    assert round_.send(sent).status_code == 302
    assert "Say how." not in round_.authors_page()
    round_.release()
    shown = round_.authors_page()
    assert "Say how." in shown and "“simulated”" in shown and "See the quote." in shown
    assert "idiot" not in shown and "toad" not in shown
    assert [flag.comment.text for flag in Flag.objects.filter(comment__place__isnull=False)] == [insult]
    exported = export_person(round_.reviewer)["records"]["Comment"]
    assert {"part": "text", "quote": "simulated"} in [each["place"] for each in exported]
    assert "Say how." in json.dumps(export_person(round_.author)["released_grades"])
    erase_person(round_.reviewer, by=round_.cast.by)
    assert not Comment.objects.filter(place__isnull=False).exists()


def test_a_passage_keeps_its_row_when_its_review_is_reopened_or_imported(round_):
    round_.send(passages(("simulated", "Say how."), ("report", "Of what?")))
    kept = Comment.objects.get(text="Say how.")
    writing.reopen(round_.plan, round_.review, by=round_.cast.by)
    assert "Of what?" in round_.client.get(round_.url).context["form"]["passages"].value()
    round_.send(passages(("simulated", "Say how.")))
    row = {"submission": round_.work.external_id, "rater": round_.reviewer.external_id, "score": 7, "comment": "New."}
    add_ratings(round_.assignment, pl.DataFrame([row]), by=round_.cast.by)
    assert list(round_.review.comments.order_by("pk").values_list("text", flat=True)) == ["Say how.", "New."]
    assert Comment.objects.filter(pk=kept.pk).exists()


def test_passages_that_cannot_be_taken_are_refused_in_words(round_):
    for value, message in (
        ("[{", "could not be read"),
        ('[{"place": {"part": "../1"}, "text": "a"}]', "could not be read"),
        (passages(*(("report", str(number)) for number in range(101))), "up to 100 comments"),
    ):
        assert message in round_.send(value).text
    assert not Comment.objects.exists()


def test_staff_feedback_reaches_the_author_as_staffs_and_outlives_new_scores(round_):
    staff, url = signed_in(round_.cast.assistant), round_.cast.url("spot_check", round_.assignment, round_.work)
    values = {f"score_{round_.line.pk}": "9", "comment": "A firm start.", "passages": passages(("report", "Name it."))}
    assert staff.post(url, values).status_code == 302
    assert "A firm start." not in round_.authors_page()
    spot_check(round_.work, {round_.line: 8}, by=round_.cast.by)
    round_.release()
    shown = round_.authors_page()
    assert shown.index("Feedback from staff") < shown.index("A firm start.") < shown.index("<strong>Staff</strong>")
    assert "Name it." in shown and round_.cast.assistant.name not in shown


def test_staff_write_feedback_without_scores_in_a_round_that_has_no_grade(db):
    round_ = Round(feedback_only=True)
    staff, url = signed_in(round_.cast.assistant), round_.cast.url("spot_check", round_.assignment, round_.work)
    assert "Save the feedback" in staff.get(url).text
    for comment in ("A start.", "A firm start."):
        shown = staff.post(url, {"comment": comment, "passages": passages(("report", "Name it."))}, follow=True).text
    assert "A firm start." in shown and "Write feedback" in shown
    close_assignment(round_.assignment, by=round_.cast.by)
    shown = round_.authors_page()
    assert "A firm start." in shown and "Name it." in shown and "A start." not in shown
