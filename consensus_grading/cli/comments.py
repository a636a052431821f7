"""`consensus-grading comments`, and the options that choose how comments are read."""

import sys
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from consensus_grading.cli.inputs import Command, ratings_input, with_parameters
from consensus_grading.cli.output import note, progress, show
from consensus_grading.consensus.scale import Rubrics
from consensus_grading.errors import InputError

if TYPE_CHECKING:
    import polars as pl

    from consensus_grading.comments import Analyser
    from consensus_grading.comments.flags import Grouping


def analyser_input(command: Command) -> Command:
    """Adds --language, --lexicons, --embeddings and --abuse-model, and passes `analyser`."""

    @wraps(command)
    def run(
        language: str, lexicons: Path | None, embeddings: str | None, abuse_model: Path | None, **given: Any
    ) -> Any:
        from consensus_grading.comments import Analyser

        return command(analyser=Analyser(language, lexicons, embeddings, abuse_model), **given)

    return with_parameters(
        run,
        click.option("--language", default="en", show_default=True, help="The language of the text: en, pt, or yours."),
        click.option(
            "--lexicons",
            type=click.Path(exists=True, file_okay=False, path_type=Path),
            help="A folder of LANGUAGE/NAME.txt word lists, which replace or add to the built-in ones.",
        ),
        click.option(
            "--embeddings",
            metavar="SOURCE",
            help="A word2vec file, a model's folder or its name on the Hugging Face hub. The default works offline.",
        ),
        click.option(
            "--abuse-model",
            type=click.Path(exists=True, file_okay=False, path_type=Path),
            help="A folder that `fetch-model` filled. By default the model is downloaded once.",
        ),
    )


@click.command("comments")
@ratings_input
@analyser_input
@click.option(
    "--group-by",
    type=click.Choice(["score", "misalignment"]),
    default="score",
    show_default=True,
    help="Compare a comment's language with others of the same score, or the same distance from the consensus.",
)
@click.option(
    "--alpha",
    type=click.FloatRange(0, 1),
    help="Flag this share of the comments for subjectivity. By default, only those that deviate strongly.",
)
@click.option("--flags", "only_flags", is_flag=True, help="One row per flag with its evidence, most important first.")
@click.option("--profile", is_flag=True, help="One row per group of scores, with its centroid.")
def command(
    ratings: "pl.DataFrame",
    rubric: Rubrics,
    analyser: "Analyser",
    group_by: "Grouping",
    alpha: float | None,
    only_flags: bool,
    profile: bool,
) -> None:
    """Measure each comment's subjectivity, and flag those that deserve a look."""
    import polars as pl

    from consensus_grading.comments import flag_comments

    if only_flags and profile:
        raise click.UsageError("Give --flags or --profile, not both.")
    if ratings["comment"].is_null().all():
        raise InputError("The file has no comments. Name their column with --column comment=HEADING.")
    with progress("Reading the comments"):
        report = flag_comments(ratings, rubric, analyser, alpha=alpha, group_by=group_by)
    comments = report.comments
    notes = comments.filter(pl.col("note") != "")["note"].value_counts().sort("note")
    note(*(f"{count:,} of {len(comments):,} comments {text}." for text, count in notes.iter_rows()))
    if only_flags:
        show(report.flags, "Flags")
    elif profile:
        show(report.profile, "Distance to each lexicon, by group")
    elif sys.stdout.isatty():
        # The full table is too wide to read, and its flags are what a person came for.
        show(report.flags.select("assignment", "submission", "rater", "reason", "evidence", "comment"), "Flags")
        note(f"{len(report.flags):,} flags on {len(comments):,} comments. Add `> comments.csv` for every measure.")
    else:
        show(comments.drop("comment"))
