"""Students' text is never lost, and their identity never shown."""

import pytest
from django.core.files.storage import default_storage

from peer_review.domain.grades.release import release_grades
from peer_review.domain.grading.runs import close_assignment
from peer_review.domain.ratings.reviews import exclude_review
from peer_review.domain.reader.files import neutral_name
from peer_review.domain.reviewing import arrangements, writing
from peer_review.domain.reviewing.work import Content, hand_in, work_of
from peer_review.models import Criterion, Submission
from peer_review.models.reviewing import Attachment, Draft
from tests.peer_review.cast import run_jobs, signed_in
from tests.peer_review.reviewing_cast import (
    all_hand_in,
    do_reviews,
    live,
    new_plan,
    pass_days,
    reviewing,
    upload,
    verdict,
)


class Tab:
    """One opening of a page with drafts."""

    def __init__(self, client, url):
        self.client, self.url, self.page = client, url, client.get(url)
        drafting = self.page.context["drafting"]
        self.hidden = {name: getattr(drafting, name) for name in ("tab", "started_from", "writer")}
        self.hidden["revision"] = self.page.context.get("revision", "")

    def type(self, **values):
        assert self.send(draft="quietly", **values).status_code == 204

    def send(self, **values):
        return self.client.post(self.url, self.hidden | values)


@pytest.fixture
def me(cast):
    return signed_in(cast.students[0])


@pytest.fixture(autouse=True)
def uploads(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    return lambda: [path for path in tmp_path.rglob("*") if path.is_file()]


def review_tab(cast, client, plan):
    return Tab(client, client.post(cast.url("start_review", plan.assignment)).url)


def scored(plan, score, comment):
    return {f"score_{plan.assignment.criteria.get().pk}": score, "comment": comment}


def test_the_home_page_says_what_to_do_next_through_every_phase(cast, me):
    def says(text):
        return text in me.get(cast.url("course")).text

    plan = new_plan(cast, self_assessment=True)
    assert says("Hand in your work")
    for student in cast.students:
        hand_in(plan, student, Content("Simulated."))
    assert says("Reviewing starts")
    pass_days(plan, 8)
    assert says("Write 3 reviews")
    do_reviews(plan, cast.students)
    assert says("Assess your own work")
    me.post(me.post(cast.url("start_review", plan.assignment), {"kind": "self"}).url, scored(plan, 10, "Perfect."))
    assert says("You have done everything")
    close_assignment(plan.assignment, by=cast.by)
    run_jobs()
    release_grades(plan.assignment, by=cast.by)
    assert says(cast.url("my_grade", plan.assignment))
    assert work_of(plan.assignment, cast.students[0]).grade.mean == 7


def test_two_tabs_keep_both_texts(cast, me):
    url = cast.url("my_work", new_plan(cast).assignment)
    Tab(me, url).type(text="The start")
    first, second = Tab(me, url), Tab(me, url)
    first.type(text="The start, and one ending")
    second.type(text="The start, and another ending")
    first.type(text="The start, and one long ending")
    shown = me.get(url)
    assert shown.context["form"]["text"].value() == "The start, and one long ending"
    assert "The start, and another ending" in shown.text
    assert Draft.objects.count() == 2
    assert "You have a draft that is not handed in." in me.get(cast.url("course")).text
    assert not Submission.objects.exists()


def test_a_teammates_version_is_not_replaced_unseen(cast, me):
    plan = new_plan(cast)
    arrangements.set_teams(plan, [["s0", "s1"]], by=cast.by)
    mine = Tab(me, cast.url("my_work", plan.assignment))
    hand_in(plan, cast.students[1], Content("Their words"))
    shown = mine.send(text="My words")
    assert all(text in shown.text for text in ("Another version was handed in", "Their words", "My words"))
    mine.send(text="Our words", revision=shown.context["revision"])
    assert Submission.objects.get().text == "Our words"


def test_a_double_click_hands_in_once_even_past_the_deadline(cast, me, uploads):
    plan = reviewing(cast, cast.students[1:])
    tab = Tab(me, cast.url("my_work", plan.assignment))
    assert [tab.send(text="Once", files=[upload()]).status_code for _ in range(2)] == [302, 302]
    assert Attachment.objects.count() == len(uploads()) == 1
    run_jobs()
    tab = review_tab(cast, me, plan)
    assert review_tab(cast, me, plan).url == tab.url
    assert [tab.send(**scored(plan, 0, "Empty.")).status_code for _ in range(2)] == [302, 302]
    assert live(plan).get(state="submitted").ratings.get().score == 0
    assert not Draft.objects.exists()


def test_text_that_comes_too_late_is_kept_for_its_writer(cast, me):
    plan = reviewing(cast)
    first, second = review_tab(cast, me, plan), review_tab(cast, me, plan)
    first.send(**scored(plan, 5, "First thoughts"))
    assert "This was not handed in" in second.send(**scored(plan, 6, "Second thoughts")).text
    assert "Second thoughts" in me.get(first.url).text
    assert live(plan).get(state="submitted").comments.get().text == "First thoughts"
    me.post(url := cast.url("my_work", plan.assignment), {"text": "After the lock"})
    assert "After the lock" in me.get(url).text


def test_a_page_left_open_cannot_write_for_the_next_person_at_the_computer(cast, me):
    tab = Tab(me, cast.url("my_work", new_plan(cast).assignment))
    tab.client = signed_in(cast.students[1])
    assert tab.send(text="Not theirs").status_code == 403


def test_required_comments_and_the_scale_are_held_to(cast, me):
    rubric = [Criterion(key=key, title=key, low=0, high=50, comment_required=key == "a") for key in "ab"]
    plan = reviewing(cast, criteria=rubric, comment_required=False)
    tab, (a, b) = review_tab(cast, me, plan), plan.assignment.criteria.all()
    errors = tab.send(**{f"score_{a.pk}": "7.5", f"score_{b.pk}": "51"}).context["form"].errors
    assert set(errors) == {f"comment_{a.pk}", f"score_{b.pk}"}
    assert tab.send(**{f"score_{a.pk}": "7.5", f"score_{b.pk}": "50", f"comment_{a.pk}": "Thin."}).status_code == 302


def test_files_reach_only_their_reviewers_unnamed_and_inert(cast, me):
    plan = new_plan(cast, reviews_each=1)
    for student in cast.students:
        files = [upload(f"{student.name}.html", b"<script>alert(1)</script>"), upload("essay.surname")]
        hand_in(plan, student, Content("<b>Bold</b>", uploads=files))
    pass_days(plan, 8)
    review = live(plan).get(rater=cast.students[0])
    urls = [cast.url("my_file", plan.assignment, each) for each in review.submission.attachments.all()]
    assert me.get(urls[0]).status_code == me.get(cast.url("my_review", plan.assignment, review)).status_code == 404

    shown, author = review_tab(cast, me, plan).page.text, review.submission.authors.get()
    assert not [text for text in (author.name, "surname", "<script>alert", "<b>Bold") if text in shown]
    answers = [me.get(url) for url in urls]
    assert [each["Content-Disposition"] for each in answers] == [
        f'attachment; filename="{neutral_name(review.submission)}-1.html"',
        f'attachment; filename="{neutral_name(review.submission)}-2"',
    ]
    assert answers[0]["Content-Type"] == "application/octet-stream"
    assert "sandbox" in answers[0]["Content-Security-Policy"]
    assert [each.getvalue()[:4] for each in answers] == [b"<scr", b"%PDF"]
    stranger = signed_in(next(each for each in cast.students[1:] if each != author))
    assert stranger.get(urls[0]).status_code == 404
    assert stranger.get(cast.url("my_review", plan.assignment, review)).status_code == 404
    writing.report_unreadable(plan, review, "Broken.")
    assert me.get(urls[0]).status_code == 404


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (lambda: {"files": [upload(content=b"x" * 1001)]}, "may add up to"),
        (lambda: {"files": [upload(f"{n}.txt") for n in range(11)]}, "at most 10 files"),
        (lambda: {"files": [upload(content=b"")]}, "file is empty"),
        (lambda: {"link": "javascript:alert(1)"}, "valid URL"),
    ],
)
def test_bad_work_is_refused_and_its_text_kept(cast, me, settings, uploads, values, message):
    settings.PEER_REVIEW = {"MAX_UPLOAD_BYTES": 1000}
    tab = Tab(me, cast.url("my_work", new_plan(cast, accepts_link=True).assignment))
    assert message in tab.send(text="My words", **values()).text
    assert "My words" in me.get(tab.url).text
    assert not Submission.objects.exists()
    assert not uploads()


def test_files_count_together_and_go_with_their_rows(cast, me, settings, uploads, django_capture_on_commit_callbacks):
    settings.PEER_REVIEW = {"MAX_UPLOAD_BYTES": 1000}
    url = cast.url("my_work", new_plan(cast).assignment)
    Tab(me, url).send(files=[upload("one.txt", b"x" * 600)])
    first = Attachment.objects.get()
    assert "may add up to" in Tab(me, url).send(files=[upload("two.txt", b"y" * 600)]).text
    assert len(uploads()) == 1
    with django_capture_on_commit_callbacks(execute=True):
        Tab(me, url).send(files=[upload("two.txt", b"y" * 600)], remove=[first.pk])
    assert not default_storage.exists(first.file.name)
    assert Attachment.objects.get().name == "two.txt"
    with django_capture_on_commit_callbacks(execute=True):
        cast.course.delete()
    assert not uploads()


def test_the_grade_leads_back_to_the_work(cast, me):
    assignment = new_plan(cast).assignment
    assert f'href="{cast.url("my_assignment", assignment)}"' in me.get(cast.url("my_grade", assignment)).text


def test_a_record_leaves_out_a_teammates_self_assessment_and_an_excluded_comment(cast):
    plan, (student, teammate) = new_plan(cast, self_assessment=True), cast.students[:2]
    arrangements.set_teams(plan, [["s0", "s1"]], by=cast.by)
    work = all_hand_in(plan, cast.students[1:])[0]
    pass_days(plan, 8)
    do_reviews(plan, cast.students)
    for person, comment in ((student, "My own view."), (teammate, "I did all of it.")):
        writing.submit_review(plan, writing.open_self_assessment(plan, person), verdict(plan, comment=comment))
    unfair = live(plan).filter(submission=work).first()
    unfair.comments.update(text="About other work.")
    exclude_review(unfair, by=cast.by)
    close_assignment(plan.assignment, by=cast.by)
    run_jobs()
    text = signed_in(cast.instructor).get(cast.url("record", student)).text
    assert "My own view." in text and "needs a source" in text
    assert "I did all of it." not in text and "About other work." not in text
