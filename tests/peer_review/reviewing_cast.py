"""Short ways to take a peer review through its phases."""

from datetime import timedelta

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import F
from django.utils import timezone

from peer_review.domain.assignments.editing import single_score
from peer_review.domain.grading.runs import request_run
from peer_review.domain.reviewing import plans, writing
from peer_review.domain.reviewing.progress import peer_reviews
from peer_review.domain.reviewing.verdicts import Verdict
from peer_review.domain.reviewing.work import Content, hand_in
from peer_review.domain.reviewing.workflows import agenda_for
from peer_review.domain.schedule import sweep
from peer_review.models import Assignment, Job, Review
from peer_review.models.reviewing import NO_DEADLINES, Extension, Plan
from tests.peer_review.cast import run_jobs


def in_days(days):
    return timezone.now() + timedelta(days=days)


def upload(name="Student essay.pdf", content=b"%PDF-1.4 simulated"):
    return SimpleUploadedFile(name, content)


def new_plan(cast, criteria=None, title="Report", **rules):
    """Work is due in 7 days and reviews in 14. Grading closes in 16."""
    rules = {"submit_by": in_days(7), "review_by": in_days(14), "closes_at": in_days(16), "reviews_each": 3} | rules
    return plans.create_peer_review(cast.course, title, criteria or single_score(0, 10), by=cast.by, **rules)


def pass_days(plan, days):
    """Move every date back, and do the work that has then come due."""

    def earlier(*names):
        return {name: F(name) - timedelta(days=days) for name in names}

    key = plan.assignment_id
    Plan.objects.filter(pk=plan.pk).update(**earlier("opens_at", "submit_by", "review_by"))
    Assignment.objects.filter(pk=key).update(**earlier("closes_at"))
    Extension.objects.filter(assignment=key).update(**earlier("submit_by", "review_by"))
    Review.objects.filter(assignment=key).update(**earlier("due_at"))
    Job.objects.filter(name__startswith="reviewing.", arguments__assignment_id=key).update(**earlier("run_after"))
    run_jobs()
    plan.refresh_from_db()
    plan.assignment.refresh_from_db()


def all_hand_in(plan, students):
    return [hand_in(plan, student, Content(f"A simulated report, number {n}.")) for n, student in enumerate(students)]


def reviewing(cast, students=None, **rules):
    """A plan whose work is in and whose reviews are allocated."""
    plan = new_plan(cast, **rules)
    all_hand_in(plan, cast.students if students is None else students)
    pass_days(plan, 8)
    return plan


def verdict(plan, share=0.7, comment="Clear, though the last part needs a source."):
    scores = {line: round(line.low + share * (line.high - line.low)) for line in plan.assignment.criteria.all()}
    return Verdict(scores, {None: comment})


def do_reviews(plan, students):
    for student in students:
        while live(plan).filter(rater=student, state__in=["assigned", "draft"]).exists():
            writing.submit_review(plan, writing.open_peer_review(plan, student), verdict(plan))


def as_shown(response):
    """What a browser would post from the settings page, untouched."""
    rubric = response.context["rubric"].forms
    data = {"criterion": [form.prefix for form in rubric], "shown_rubric": response.context["rubric"].shown}
    for field in (field for form in (response.context["form"], *rubric) for field in form):
        if field.value() is not None and field.value() is not False:
            data[field.html_name] = field.field.widget.format_value(field.value()) or field.value()
    return data


def post_changed(client, url, **changes):
    return client.post(url, as_shown(client.get(url)) | {name.replace("__", "-"): v for name, v in changes.items()})


def self_paced(cast, **rules):
    return new_plan(cast, **{"kind": "self_paced", "closes_at": None, "reviews_each": 2} | NO_DEADLINES | rules)


def write_reviews(plan, students, share=0.7):
    """As many as each is asked for, and can be given."""
    for student in students:
        while agenda_for(plan, student).step == "review":
            writing.submit_review(plan, writing.open_peer_review(plan, student), verdict(plan, share))


def sweep_up(plan=None):
    """What the scheduler and a worker would do, with no wait for the plan's next rolling run."""
    if plan and plan.assignment.is_open:
        request_run(plan.assignment)
    sweep()
    run_jobs()


def live(plan):
    return peer_reviews(plan.assignment).exclude(state="void")
