"""The folder that `essays --out` writes."""

from pathlib import Path

from consensus_grading.essays.scoring import EssayScores
from consensus_grading.essays.summary import figures, findings, tables
from consensus_grading.report.files import write_folder
from consensus_grading.report.pages import render

GLOSSARY = (
    ("Prediction", "The score that a model expects from the text. That model never saw this essay's score."),
    ("Misalignment", "The rater's score minus the prediction. Above zero, the rater was more generous."),
    ("Kappa", "Quadratic weighted kappa: agreement from 0 (chance) to 1 (perfect). Big misses count the most."),
    ("Subjectivity", "How near a rater's comment comes to each of five kinds of opinionated language."),
    ("Alpha", "The share of ratings left out of training, chosen by one of the rules below."),
    ("Dropping by subjectivity", "Drops the comments whose language is least like others with the same misalignment."),
    ("Dropping by flags", "Drops the comments whose words fit their score least."),
    ("Dropping by misalignment", "Drops the scores farthest from the prediction."),
    ("Dropping at random", "Drops as many by chance. A rule that does no better has found nothing."),
)


def write_report(directory: Path, result: EssayScores) -> None:
    """Write essays.html, predictions.csv and training.csv, and learners.csv and sweep.csv if they were computed."""
    files = {"predictions.csv": result.essays, "training.csv": result.training_set}
    if result.learners is not None:
        files["learners.csv"] = result.learners.drop("misalignment")
    if result.sweep is not None:
        files["sweep.csv"] = result.sweep
    page = render(
        "essays.html",
        result.scale.span,
        findings=findings(result),
        figures=figures(result),
        tables=tables(result),
        glossary=GLOSSARY if result.sweep is not None else GLOSSARY[:4],
    )
    write_folder(directory, files, "essays.html", page)
