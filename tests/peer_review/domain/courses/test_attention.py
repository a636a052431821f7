from peer_review.domain.appeals import make_appeal
from peer_review.domain.courses import attention
from peer_review.domain.grades.release import release_grades
from peer_review.domain.grading.explanation import explain_to_student
from peer_review.domain.reviewing.arrangements import extend
from tests.peer_review.cast import make_cast, run_jobs, signed_in
from tests.peer_review.reviewing_cast import do_reviews, in_days, pass_days, reviewing


def counts(items):
    return {item.kind: item.count for item in items}


def test_one_list_holds_what_waits_and_who_is_behind(cast):
    make_cast("other", students=4).graded()
    assert not attention.attention_for(cast.course).items
    cast.graded("Waiting")
    seen = explain_to_student(cast.released(), cast.students[0])
    make_appeal(seen.grade, cast.students[0], "Look again.", warned_of_lowering=False)
    plan = reviewing(cast, cast.students[:6])
    extend(plan, cast.students[7], by=cast.by, submit_by=in_days(7.5), review_by=in_days(7.9))
    do_reviews(plan, cast.students[1:6])
    pass_days(plan, 6.5)
    found = attention.attention_for(cast.course)
    assert counts(found.items).items() >= {"appeals": 1, "checks": 1, "missing": 3, "ready": 8}.items()
    assert [item.people for item in found.behind] == [[cast.students[6]], [cast.students[0]]]
    assert "Student 006" in signed_in(cast.assistant).get(cast.url("course")).text


def test_a_large_course_is_counted_by_a_worker(cast, monkeypatch, django_assert_max_num_queries):
    cast.graded()
    live = attention.attention_for(cast.course)
    monkeypatch.setattr("peer_review.db.cached_counts.MAX_COUNTED_LIVE", 5)
    assert not attention.attention_for(cast.course).items
    run_jobs()
    with django_assert_max_num_queries(7):
        stored = attention.attention_for(cast.course)
    assert stored.items == live.items
    assert stored.counted_at


def test_a_large_courses_page_drops_a_count_that_a_release_has_overtaken(cast, monkeypatch):
    assignment, client = cast.graded(), signed_in(cast.instructor)
    monkeypatch.setattr("peer_review.db.cached_counts.MAX_COUNTED_LIVE", 5)
    attention.count_attention(cast.course.pk)
    assert "8 grades are ready to release" in client.get(cast.url("course")).text
    release_grades(assignment, by=cast.by)
    page = client.get(cast.url("course")).text
    assert "ready to release" not in page
    assert "Needs your attention" not in page
