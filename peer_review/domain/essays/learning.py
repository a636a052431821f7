"""The job that trains the essay scorer on an assignment's consensus grades."""

from datetime import datetime
from typing import Any

import polars as pl
from django.db import transaction
from django.db.models import Count, Q, Sum
from django.db.models.functions import Length
from django.utils import timezone
from django.utils.translation import gettext as _

from consensus_grading import Scale
from consensus_grading.errors import GradingError
from consensus_grading.essays.options import MAX_CHARACTERS, check_size
from peer_review.db.bulk import read_frame, write_frame
from peer_review.db.locks import lock_assignment
from peer_review.domain import jobs
from peer_review.domain.flags.readings import analyser_for
from peer_review.models import Assignment, Comment, Review
from peer_review.models.essays import EssayPrediction, SecondOpinion

State = SecondOpinion.State


def _give_up(assignment_id: int) -> None:
    error = _("The worker stopped several times. It may be short of memory.")
    SecondOpinion.objects.filter(assignment=assignment_id).update(state=State.FAILED, error=error)


@jobs.on_giving_up(_give_up)
def form_opinion(assignment_id: int) -> None:
    # Imported here, so that only a worker with essays to score loads scikit-learn.
    from consensus_grading.essays.scoring import TooFewEssays, score_essays

    opinions = SecondOpinion.objects.filter(assignment=assignment_id)
    opinion = opinions.select_related("assignment__course").first()
    if opinion is None:
        return
    assignment, read_at = opinion.assignment, timezone.now()
    scale = Scale(assignment.low, assignment.high)
    stages: list[str] = []

    def progress(stage: str, done: int, total: int) -> None:
        """There are two stages, reading and scoring."""
        if stage not in stages:
            stages.append(stage)
        opinions.update(percent_done=round(50 * (len(stages) - 1 + done / total)))

    try:
        essays = _essays(assignment)
        result = score_essays(
            essays,
            scale,
            assignment.course.language.lower().partition("-")[0],
            prompts=pl.DataFrame({"prompt": [assignment.instructions]}),
            analyser=analyser_for(assignment.course),
            progress=progress,
        )
    except TooFewEssays:
        _store(opinion, read_at, None, state=State.TOO_LITTLE, essays=len(essays))
    except GradingError as error:
        _store(opinion, read_at, None, state=State.FAILED, error=str(error))
    else:
        found, gap = result.agreement, pl.col("misalignment")
        predictions = result.essays.select(
            "score",
            "predicted",
            "deviation",
            submission_id="submission",
            gap=gap,
            disagrees=gap.abs() > found.large_gap(scale),
        )
        state = State.USEFUL if found.useful else State.TOO_LITTLE
        facts = {"essays": found.essays, "kappa": found.kappa, "typical_gap": found.typical_gap}
        _store(opinion, read_at, predictions, state=state, **facts)


def _essays(assignment: Assignment) -> pl.DataFrame:
    """The consensus is the score, not an override: that may be a penalty, which says nothing about the text."""
    graded = assignment.grades.filter(held=False, result__isnull=False).exclude(submission__text="")
    check_size(**graded.aggregate(essays=Count("pk"), characters=Sum(Length("submission__text"), default=0)))
    essays = read_frame(
        graded,
        submission=("submission_id", pl.Int64),
        score=("result__grade", pl.Float64),
        text=("submission__text", pl.String),
    ).filter(pl.col("text").str.strip_chars().str.len_chars().is_between(1, MAX_CHARACTERS))
    comments = read_frame(
        Comment.objects.filter(
            review__assignment=assignment, review__kind=Review.Kind.PEER, review__state=Review.State.SUBMITTED
        ),
        submission=("review__submission_id", pl.Int64),
        comment=("text", pl.String),
    )
    joined = comments.group_by("submission").agg(pl.col("comment").sort().str.join("\n"))
    # A grade is rounded, which can put it a hair outside the scale.
    on_scale = pl.col("score").clip(assignment.low, assignment.high)
    return essays.join(joined, on="submission", how="left").with_columns(on_scale)


@transaction.atomic
def _store(opinion: SecondOpinion, read_at: datetime, predictions: pl.DataFrame | None, **facts: Any) -> None:
    assignment = opinion.assignment
    wanted = SecondOpinion.objects.filter(Q(read_at__isnull=True) | Q(read_at__lte=read_at), pk=opinion.pk)
    if not wanted.exists():
        return
    lock_assignment(assignment)
    if not wanted.update(**{"kappa": None, "typical_gap": None, "error": ""} | facts, read_at=read_at):
        return
    opinion.predictions.all().delete()
    if predictions is not None:
        remaining = read_frame(assignment.submissions.all(), submission_id=("pk", pl.Int64))
        # The chart draws the first of them, and the database may have given the lowest grades first.
        rows = predictions.join(remaining, on="submission_id").sort("submission_id")
        write_frame(EssayPrediction, rows, opinion_id=opinion.pk)
