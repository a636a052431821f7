from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from django.utils import timezone

from consensus_grading.errors import InputError
from peer_review.domain.reviewing import arrangements, plans, progress, work, writing
from peer_review.domain.reviewing.allocation import allocation_is_pending
from peer_review.domain.reviewing.deadlines import Deadlines, deadlines_for
from peer_review.domain.reviewing.steps import Agenda
from peer_review.domain.reviewing.work import Content, hand_in, work_of
from peer_review.errors import Refused
from peer_review.models import Job
from tests.peer_review.cast import run_jobs
from tests.peer_review.reviewing_cast import all_hand_in, in_days, live, new_plan, pass_days, reviewing, verdict

NEW_YORK = ZoneInfo("America/New_York")


def test_an_extension_is_for_one_student_and_one_phase(cast):
    plan, (writer, reviewer, *others) = new_plan(cast, accepts_late_work=False), cast.students
    arrangements.extend(plan, writer, by=cast.by, submit_by=(tenth := in_days(10)))
    arrangements.extend(plan, reviewer, by=cast.by, review_by=(last := in_days(15.5)))
    assert deadlines_for(plan, writer) == Deadlines(tenth, plan.review_by)
    assert deadlines_for(plan, reviewer) == Deadlines(plan.submit_by, last)
    all_hand_in(plan, [reviewer, *others[1:]])
    pass_days(plan, 8)
    assert list(progress.behind_on_work(plan)) == others[:1]
    with pytest.raises(Refused, match="deadline has passed"):
        hand_in(plan, others[0], Content("Late."))
    hand_in(plan, writer, Content("In time."))
    pass_days(plan, 7)
    assert set(progress.yet_to_review(plan)) - set(progress.behind_on_reviews(plan)) == {reviewer, writer}


@pytest.mark.parametrize("ends_by", ["time", "choice"])
def test_work_under_an_extension_is_not_reviewed_until_it_is_final(cast, ends_by):
    plan, student = new_plan(cast), cast.students[0]
    arrangements.extend(plan, student, by=cast.by, submit_by=in_days(10))
    own, *_ = all_hand_in(plan, cast.students)
    pass_days(plan, 8)
    assert not own.reviews.exists()
    assert Agenda(plan, student).step == "finish_early"
    hand_in(plan, student, Content("Better."))
    if ends_by == "choice":
        work.finish_early(plan, student)
    pass_days(plan, 3 if ends_by == "time" else 0)
    assert own.reviews.count() == live(plan).filter(rater=student).count() == 3


def test_an_extension_asks_for_an_allocation_only_once_a_moved_deadline_has_come(cast):
    plan, student = reviewing(cast), cast.students[0]
    arrangements.extend(plan, student, by=cast.by, review_by=plan.review_by + timedelta(hours=1))
    assert not allocation_is_pending(plan.assignment)
    arrangements.extend(plan, student, by=cast.by, submit_by=in_days(1))
    assert allocation_is_pending(plan.assignment)
    run_jobs()
    arrangements.extend(plan, student, by=cast.by, submit_by=(sooner := in_days(0.5)))
    assert Job.objects.get(name="reviewing.allocate").run_after == sooner


def test_a_team_shares_an_extension_whichever_came_first(cast):
    plan = new_plan(cast)
    arrangements.set_teams(plan, [["s0", "s1"]], by=cast.by)
    arrangements.extend(plan, cast.students[0], by=cast.by, submit_by=(later := in_days(9)))
    arrangements.set_teams(plan, [["s0", "s1", "s2"]], by=cast.by)
    assert [deadlines_for(plan, each).submit_by == later for each in cast.students[:4]] == [True, True, True, False]


@pytest.mark.parametrize(
    ("days", "message"),
    [({"submit_by": 3}, "before the class"), ({"submit_by": 15}, "no time to review"), ({"review_by": 20}, "closes")],
)
def test_an_extension_that_could_not_work_is_refused(cast, days, message):
    with pytest.raises(InputError, match=message):
        arrangements.extend(new_plan(cast), cast.students[0], by=cast.by, **{k: in_days(n) for k, n in days.items()})


def test_work_locks_once_its_author_has_seen_anothers_even_if_the_deadline_moves(cast):
    plan, reader = reviewing(cast), cast.students[0]
    read = writing.open_peer_review(plan, reader).submission.authors.get()
    plans.update_plan(plan, by=cast.by, submit_by=in_days(2))
    run_jobs()
    for student in (reader, read):
        with pytest.raises(Refused, match="can no longer change"):
            hand_in(plan, student, Content("Borrowed."))
    untouched = next(each for each in cast.students if each not in (reader, read))
    assert hand_in(plan, untouched, Content("Better.")).text == "Better."
    assert not work_of(plan.assignment, untouched).reviews.exists()


def test_nothing_is_taken_before_opening_or_after_closing_time(cast):
    with pytest.raises(Refused, match="not opened"):
        hand_in(new_plan(cast, opens_at=in_days(1)), cast.students[0], Content("Early."))
    plan = reviewing(cast)
    review = writing.open_peer_review(plan, cast.students[0])
    pass_days(plan, 9)
    with pytest.raises(Refused, match="has closed"):
        writing.submit_review(plan, review, verdict(plan))


def test_default_and_copied_dates_keep_their_hour_across_daylight_saving(cast, monkeypatch):
    cast.course.time_zone = NEW_YORK.key
    winter = datetime(2030, 1, 11, 23, 59, tzinfo=NEW_YORK).astimezone(UTC)
    earlier = new_plan(cast, submit_by=winter, review_by=winter + timedelta(7), closes_at=None)
    monkeypatch.setattr(timezone, "now", lambda: datetime(2030, 3, 1, 12, tzinfo=UTC))
    for dates in (plans.default_dates(cast.course), plans.default_dates(cast.course, earlier)):
        in_utc = [f"{dates[name].astimezone(UTC):%d %H:%M}" for name in ("submit_by", "review_by")]
        assert in_utc == ["09 04:59", "16 03:59"]
