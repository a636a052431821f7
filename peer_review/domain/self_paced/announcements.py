"""Telling a learner who had nothing to review that there is work now."""

from peer_review.domain import jobs
from peer_review.domain.mail.outbox import queue, sends_mail, with_address
from peer_review.domain.reviewing.workflows import agenda_for
from peer_review.domain.self_paced.choosing import open_to
from peer_review.domain.self_paced.queue import PATIENCE, SHORT_QUEUE, may_run_out
from peer_review.models import Rater, Submission
from peer_review.models.mail import Notice
from peer_review.models.reviewing import Plan


def request_announcement(plan: Plan, work: Submission) -> None:
    if sends_mail(plan.assignment) and may_run_out(plan):
        jobs.enqueue(announce_work, plan.assignment.course_id, priority=jobs.BACKGROUND, submission_id=work.pk)


def announce_work(submission_id: int) -> None:
    """To those who owe a review, and to whom no earlier work is open. So several hand-ins in a row make one mail."""
    work = Submission.objects.filter(pk=submission_id).defer("text").first()
    if work is None:
        return
    plan = Plan.objects.select_related("assignment").get(assignment=work.assignment_id)
    earlier = plan.assignment.queue.filter(submission__lt=work.pk, priority__isnull=False)
    if plan.within_sections:
        earlier = earlier.filter(submission__authors__section__in=work.authors.values("section"))
    if earlier[SHORT_QUEUE:].exists():
        return
    # Whoever had nothing to review for longer than this was excused.
    recent = earlier.filter(submission__created_at__gt=work.created_at - PATIENCE)
    authors = with_address(Rater.objects.filter(submissions__in=recent.values("submission"))).distinct()
    told = Rater.objects.filter(pk__in=[each.pk for each in authors if _waited_for(plan, each, work)])
    queue(plan.assignment.course_id, told, Notice.Kind.REVIEW_WANTED, f"work:{work.pk}", plan.assignment)


def _waited_for(plan: Plan, student: Rater, work: Submission) -> bool:
    offered = open_to(plan, student).filter(submission__lte=work.pk).values_list("submission", flat=True)
    if set(offered) != {work.pk}:
        return False
    agenda = agenda_for(plan, student)
    return agenda.step == "review" and not agenda.unfinished
