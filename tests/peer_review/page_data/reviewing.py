from peer_review.domain.assignments.handouts import set_handouts
from peer_review.domain.reviewing import arrangements, plans, writing
from peer_review.domain.reviewing.allocation import allocate_reviews
from peer_review.domain.reviewing.samples import save_sample
from peer_review.domain.reviewing.work import Content, hand_in
from peer_review.models import Comment, Criterion
from peer_review.views.reviewing.urls import staff_pages, student_pages
from tests.peer_review.reviewing_cast import all_hand_in, do_reviews, in_days, new_plan, upload, verdict

LEVELS = [{"points": 2, "label": "Convincing"}, {"points": 1, "label": "Partly argued"}, {"points": 0, "label": "None"}]


def make_rows(cast, assignment, values):
    rubric = [
        Criterion(key="argument", title="Argument", low=0, high=2, weight=2, levels=LEVELS),
        Criterion(key="style", title="Style", low=0, high=10),
    ]
    plan, collecting = new_plan(cast, rubric, instructions="Write a report.", reviews_each=2), new_plan(cast)
    set_handouts(plan.assignment, [upload("task.pdf")])
    me, second, third = cast.students[:3]
    arrangements.set_teams(plan, [[third.external_id, cast.students[3].external_id]], by=cast.by)
    arrangements.keep_apart(third, cast.students[-1], by=cast.by)
    arrangements.extend(plan, second, by=cast.by, review_by=in_days(15))
    sample = save_sample(plan.assignment, Content("A simulated sample."), verdict(plan), by=cast.by)
    works = [hand_in(plan, s, Content("A simulated report.")) for s in cast.students[:3]]
    plans.start_reviewing(plan, by=cast.by)
    allocate_reviews(plan.assignment_id)
    writing.submit_review(plan, finished := writing.open_peer_review(plan, second), verdict(plan))
    writing.report_unreadable(plan, writing.open_peer_review(plan, second), "The file does not open.")
    review = writing.open_peer_review(plan, me)
    draft = new_plan(cast, title="Draft", feedback_only=True, early_feedback=True, reviews_each=1)
    all_hand_in(draft, [me, second])
    plans.start_reviewing(draft, by=cast.by)
    allocate_reviews(draft.assignment_id)
    do_reviews(draft, [me, second])
    Comment.objects.filter(review__assignment=draft.assignment).update(visibility=Comment.Visibility.SHOWN)
    plans.update_plan(collecting, by=cast.by, revises=draft.assignment)
    shared = {
        "assignment": plan.assignment_id,
        "submission": works[1].pk,
    }
    return {
        **{page.name: shared | {"review": finished.pk} for page in staff_pages},
        **{page.name: shared | {"review": review.pk} for page in student_pages},
        "edit_sample": shared | {"submission": sample.pk},
        "handout": {"assignment": plan.assignment_id, "handout": plan.assignment.handouts.get().pk},
        "my_feedback": {"assignment": draft.assignment_id},
        "my_work": {"assignment": collecting.assignment_id},
    }
