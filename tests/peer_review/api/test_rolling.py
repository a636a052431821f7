"""Self-paced courses: grading on a schedule while ratings keep coming."""

from datetime import timedelta

import pytest
from django.apps import apps
from django.utils import timezone

from peer_review.domain.schedule import sweep
from peer_review.models import GradingRun, Result
from tests.peer_review.api.calling import scores
from tests.peer_review.cast import ratings_table, run_jobs


@pytest.fixture
def wait(monkeypatch):
    """Let minutes pass, and the scheduler and a worker do their jobs."""
    real, passed = timezone.datetime, [timedelta()]

    class Clock(real):
        @classmethod
        def now(cls, tz=None):
            return real.now(tz) + passed[0]

    monkeypatch.setattr(timezone, "datetime", Clock)

    def wait(minutes=10):
        passed[0] += timedelta(minutes=minutes)
        sweep()
        run_jobs()

    return wait


def rate(api, work, submission, **given):
    api.post(work + "ratings/", [{"submission": submission, "rater": r, "score": s} for r, s in given.items()])


def test_work_is_graded_on_schedule_once_it_has_enough_ratings(api, wait):
    work = api.assignment(rolling_minutes=10, auto_release=True)
    api.post(work + "ratings/", scores())
    rate(api, work, "new", s1=6)
    wait(0)
    grades = api.grades(work)
    assert (grades["new"]["status"], grades["new"]["released_grade"]) == ("held", None)
    assert grades["work-1"]["status"] == "released"

    rate(api, work, "new", s2=7)
    wait(5)
    assert api.grades(work)["new"]["status"] == "held"
    wait(6)
    assert (api.grades(work)["new"]["status"], api.get(work)["state"]) == ("released", "open")
    assert list(api.grades(work, "changed_since=" + max(row["changed_at"] for row in grades.values()))) == ["new"]
    wait(600)
    assert GradingRun.objects.count() == 2


def test_released_grades_stay_whatever_comes_later(api, wait):
    work = api.assignment(rolling_minutes=10, auto_release=True)
    api.post(work + "ratings/", scores())
    wait()

    def released():
        return [api.get(f"{work}learners/s{n}/") for n in range(8)]

    first = released()
    rate(api, work, "work-1", late=0, later=0)
    api.post(work + "retractions/", [{"submission": "work-2", "rater": f"s{n}"} for n in range(8)])
    api.post(work + "staff-grades/", [{"submission": "work-3", "score": 1}])
    wait()
    assert [api.grades(work)[f"work-{n}"]["status"] for n in (1, 2, 3)] == ["changed", "held", "changed"]
    assert released() == first
    api.post(work + "close/", status=202)
    wait()
    assert api.get(work)["state"] == "graded"
    assert released() == first


def test_storage_grows_with_the_ratings_and_not_with_the_runs(api, wait):
    work = api.assignment(rolling_minutes=10, auto_release=True)
    api.post(work + "ratings/?comments_for_authors=true", ratings_table(60).to_dicts())
    wait()

    def rows():
        return sum(model.objects.count() for model in apps.get_app_config("peer_review").get_models())

    before, results = rows(), Result.objects.count()
    for turn in range(4):
        rate(api, work, f"new-{turn}", s1=5, s2=6)
        wait()
    assert (GradingRun.objects.count(), Result.objects.count()) == (5, results + 4)
    assert rows() - before <= 4 * 15


def test_the_longest_wait_ends_a_hold(api, wait):
    work = api.assignment(rolling_minutes=10, auto_release=True, longest_wait_days=2)
    api.post(work + "ratings/", scores())
    rate(api, work, "lonely", s1=6)
    api.post(work + "submissions/", [{"submission": "unrated"}])
    wait(24 * 60)
    assert set(api.grades(work, "status=held")) == {"lonely", "unrated"}
    wait(25 * 60)
    assert set(api.grades(work, "status=held")) == {"unrated"}
    assert api.grades(work)["lonely"]["version"] == 1


def test_a_staff_grade_calibrates_work_that_is_not_released_yet(api, wait):
    work = api.assignment(rolling_minutes=10)
    api.post(work + "ratings/", scores(30))
    wait()
    before = api.grades(work)
    checks = [{"submission": f"work-{n}", "score": max(before[f"work-{n}"]["grade"] - 3, 0)} for n in range(10)]
    api.post(work + "staff-grades/", checks)
    wait()
    assert api.grades(work)["work-20"]["grade"] < before["work-20"]["grade"] - 1


def test_the_first_learners_are_graded_again_as_the_class_fills(api, wait):
    """Before any release, the order in which ratings came must not decide a grade."""
    rolling, once = api.assignment("rolling", rolling_minutes=10), api.assignment("once")
    rows = scores(30)
    api.post(rolling + "ratings/", [row for row in rows if row["submission"] in ("work-0", "work-1")])
    wait()
    api.post(rolling + "ratings/", rows)
    api.post(rolling + "close/", status=202)
    wait()
    got = api.grades(rolling)["work-0"]["grade"]
    api.call("DELETE", rolling, status=204)
    api.post(once + "ratings/", rows)
    api.post(once + "close/", status=202)
    wait()
    assert got == pytest.approx(api.grades(once)["work-0"]["grade"], abs=0.011)


@pytest.mark.parametrize("auto_release", [False, True])
def test_a_rolling_run_gives_the_grades_of_a_first_run_on_the_same_ratings(api, wait, auto_release):
    """A rolling run writes only what changed. Released work whose ratings stayed keeps its grade."""
    rows = ratings_table(60, reviews=4).drop("comment").to_dicts()
    late = [row for place, row in enumerate(rows) if row["submission"] == "work-0" or place % 80 == 0]
    rolling = api.assignment("rolling", rolling_minutes=10, auto_release=auto_release)
    api.post(rolling + "ratings/", [row for row in rows if row not in late])
    wait()

    def figures(work):
        pending = {row["learner"]: row["newest"]["grade"] for row in api.every(work + "learner-grades/")}
        return {
            id_: (pending[row["authors"][0]], row["grade"], row["low"], row["high"], row["ratings"])
            for id_, row in api.grades(work).items()
        }

    before = figures(rolling)
    api.post(rolling + "ratings/", late)
    # An open assignment is in no fit but its own.
    once = api.assignment("once", rolling_minutes=10)
    api.post(once + "ratings/", rows)
    wait()
    full, rated = figures(once), {row["submission"] for row in late}
    assert sum(before[id_] != full[id_] for id_ in before.keys() - rated) > 10
    stays = {id_: before[id_] for id_ in before.keys() - rated} if auto_release else {}
    assert figures(rolling) == full | stays


def test_a_failed_run_is_followed_by_another_when_ratings_come(api, wait, monkeypatch):
    work = api.assignment(rolling_minutes=10)
    api.post(work + "ratings/", scores())
    with monkeypatch.context() as patch:
        patch.setattr("peer_review.domain.grading.run_input.RunInput.fit", lambda *arguments: 1 / 0)
        wait()
    assert (api.get(work)["state"], api.get(work)["run"]["state"]) == ("open", "failed")
    rate(api, work, "new", s1=5, s2=6)
    wait()
    assert len(api.grades(work, "status=ready")) == 9
