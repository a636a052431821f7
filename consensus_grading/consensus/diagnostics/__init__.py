"""What a grading says about its raters and its class. The same checks follow every method."""

from consensus_grading.consensus.diagnostics.classes import ClassReport, class_report, class_reports
from consensus_grading.consensus.diagnostics.criteria import criterion_bias
from consensus_grading.consensus.diagnostics.evaluation import evaluate
from consensus_grading.consensus.diagnostics.raters import rater_report
from consensus_grading.consensus.diagnostics.reviews import rater_trend, surprising_ratings

__all__ = [
    "ClassReport",
    "class_report",
    "class_reports",
    "criterion_bias",
    "evaluate",
    "rater_report",
    "rater_trend",
    "surprising_ratings",
]
