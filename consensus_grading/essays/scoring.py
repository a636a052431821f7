"""Scores every essay with a model that never saw its score."""

from dataclasses import asdict, dataclass, replace

import numpy as np
import polars as pl

from consensus_grading.comments import Analyser
from consensus_grading.consensus.arrays import Floats, Mask
from consensus_grading.consensus.scale import Scale
from consensus_grading.errors import InputError
from consensus_grading.essays.agreement import Agreement, agreement
from consensus_grading.essays.corpus import FOLDS, Progress, others, read_corpus, silent, split
from consensus_grading.essays.debias import Comments, TrainingSet
from consensus_grading.essays.features import wording
from consensus_grading.essays.languages import LANGUAGES
from consensus_grading.essays.learners import Scorer
from consensus_grading.essays.options import COMMENT_STRATEGIES, LEARNERS, MAX_ALPHA, MIN_ESSAYS, STRATEGIES
from consensus_grading.essays.sweep import sweep_alpha
from consensus_grading.essays.tables import KEY, gather
from consensus_grading.translation import gettext as _


class TooFewEssays(InputError):
    """There is too little to learn from."""


@dataclass(frozen=True)
class EssayScores:
    scale: Scale
    # In the order given: assignment, submission, score, predicted, misalignment (score minus predicted), kept, and
    # deviation (of the comment from its group's centroid).
    essays: pl.DataFrame
    training_set: pl.DataFrame  # assignment, submission, score and text of the essays kept
    agreement: Agreement
    within_assignments: Agreement  # the same, without credit for telling one assignment's level from another's
    staff_agreement: Agreement | None
    subjectivity: pl.DataFrame | None  # the centroid of the comments in each band of misalignment
    learners: pl.DataFrame | None  # learner, the fields of its Agreement, and the list of its misalignments
    sweep: pl.DataFrame | None


def score_essays(
    essays: pl.DataFrame,
    scale: Scale,
    language: str = "en",
    *,
    prompts: pl.DataFrame | None = None,
    staff: pl.DataFrame | None = None,
    learner: str = "blend",
    alpha: float = 0.0,
    drop_by: str = "subjectivity",
    compare: bool = False,
    sweep: bool = False,
    analyser: Analyser | None = None,
    progress: Progress = silent,
) -> EssayScores:
    """`essays` has submission, score (null: predict only) and text, and optionally assignment and comment.

    Staff grades judge the scorer and never train it.
    """
    _check_choices(language, learner, alpha, drop_by)
    table = gather(essays, scale, prompts, staff)
    if table.drop_nulls("score").select(wording(pl.col("text")).n_unique()).item() < MIN_ESSAYS:
        message = _("There is too little to learn from: at least %(count)s different essays need a score.")
        raise TooFewEssays(message % {"count": MIN_ESSAYS})
    comments = Comments(table["comment"], analyser or Analyser(language))
    among = comments.analysed if drop_by in COMMENT_STRATEGIES else np.ones(len(table), bool)
    if alpha and not among.any():
        raise InputError(_("Dropping by %(rule)s needs raters' comments, and none could be read.") % {"rule": drop_by})

    scorer = Scorer(read_corpus(table, language, progress), table["score"].to_numpy(), scale, learner)
    swept = sweep_alpha(scorer, comments, table["staff_score"].to_numpy(), progress) if sweep else None
    everything = TrainingSet(scorer, comments, np.flatnonzero(np.isfinite(scorer.scores)))
    centroids, deviation = None, np.full(len(table), np.nan)
    if comments.analysed.any():
        centroids, deviation[everything.rows] = everything.deviations.centroids, everything.deviations.deviation
    table = table.with_columns(
        predicted=_cross_validate(everything, drop_by, alpha, among, progress),
        kept=np.isin(np.arange(len(table)), everything.kept(drop_by, alpha, among)),
        deviation=pl.Series(deviation, nan_to_null=True),
    ).with_columns(misalignment=pl.col("score") - pl.col("predicted"))

    scored, trusted, given = table.drop_nulls("score"), table.drop_nulls("staff_score"), table.sort("row")
    both = pl.col("score", "predicted")
    return EssayScores(
        scale=scale,
        essays=given.select(*KEY, "score", "predicted", "misalignment", "kept", "deviation"),
        training_set=given.filter("kept").select(*KEY, "score", "text"),
        agreement=_agreement(scored, "score", scale),
        within_assignments=_agreement(
            scored.with_columns(both - both.mean().over("assignment") + both.mean()), "score", scale
        ),
        staff_agreement=_agreement(trusted, "staff_score", scale) if len(trusted) >= MIN_ESSAYS else None,
        subjectivity=centroids,
        learners=_compare(everything, progress) if compare else None,
        sweep=swept,
    )


def _check_choices(language: str, learner: str, alpha: float, drop_by: str) -> None:
    if language not in LANGUAGES:
        raise InputError(_("The essay scorer reads English and Portuguese (en and pt), and no other language."))
    for choice, choices in ((learner, LEARNERS), (drop_by, STRATEGIES)):
        if choice not in choices:
            raise InputError(_("“%(choice)s” is not one of %(all)s.") % {"choice": choice, "all": ", ".join(choices)})
    if not 0 <= alpha <= MAX_ALPHA:
        raise InputError(_("Alpha is a share, from 0 to %(most)g.") % {"most": MAX_ALPHA})


def _cross_validate(everything: TrainingSet, drop_by: str, alpha: float, among: Mask, progress: Progress) -> Floats:
    """Each fold's training set is debiased afresh: a choice made on all essays would carry held-out scores in."""
    scorer, scored = everything.scorer, everything.rows
    unscored = np.flatnonzero(np.isnan(scorer.scores))
    jobs = [(others(scorer.corpus, scored, fold), fold) for fold in split(scorer.corpus, scored, FOLDS)]
    if len(unscored):
        jobs.append((scored, unscored))
    predicted = np.empty(len(scorer.scores))
    for done, (train, test) in enumerate(jobs, 1):
        predicted[test] = scorer.predict(replace(everything, rows=train).kept(drop_by, alpha, among), test)
        progress(_("Scoring the essays"), done, len(jobs))
    return predicted


def _compare(everything: TrainingSet, progress: Progress) -> pl.DataFrame:
    scorer, rows = everything.scorer, []
    scores = scorer.scores[everything.rows]
    for done, learner in enumerate(LEARNERS, 1):
        misalignment = replace(scorer, learner=learner).misalignment(everything.rows)
        found = agreement(scores, scores - misalignment, scorer.scale)
        rows.append({"learner": learner, **asdict(found), "misalignment": misalignment.tolist()})
        progress(_("Comparing the learners"), done, len(LEARNERS))
    return pl.DataFrame(rows)


def _agreement(table: pl.DataFrame, column: str, scale: Scale) -> Agreement:
    return agreement(table[column].to_numpy(), table["predicted"].to_numpy(), scale)
