"""Celery's way in."""

from celery import shared_task

from peer_review.domain import jobs, schedule


@shared_task(name=jobs.WORK_TASK, ignore_result=True)
def work() -> None:
    jobs.work()


@shared_task(name="peer_review.sweep", ignore_result=True)
def sweep() -> None:
    """For hosts that run Celery beat in place of the `run_scheduler` command."""
    schedule.sweep()
