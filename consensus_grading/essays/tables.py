"""Checks the essays, and joins their prompts and staff grades to them."""

import polars as pl

from consensus_grading.consensus.scale import Scale
from consensus_grading.errors import InputError
from consensus_grading.essays.options import MAX_CHARACTERS, check_size
from consensus_grading.files.problems import Problems, listing, quoted
from consensus_grading.translation import gettext as _

KEY = ("assignment", "submission")


def gather(
    essays: pl.DataFrame, scale: Scale, prompts: pl.DataFrame | None, staff: pl.DataFrame | None
) -> pl.DataFrame:
    """row, assignment, submission, score, text, comment, prompt and staff_score, sorted so that row order is moot."""
    table = _completed(essays, ["submission", "score", "text"]).select(
        "row",
        *KEY,
        pl.col("score").cast(pl.Float64).fill_nan(None),
        pl.col("text").cast(pl.String),
        comment=pl.col("comment").cast(pl.String) if "comment" in essays else pl.lit(None, pl.String),
    )
    check_size(len(table), int(table["text"].str.len_chars().cast(pl.Int64).sum()))
    _refuse(
        table,
        {
            _("The submission is blank."): pl.col("submission").is_null(),
            _("An essay is listed more than once. Give each essay one row."): pl.struct(KEY).is_duplicated(),
            _("The score is outside the scale."): ~pl.col("score").is_between(scale.low, scale.high),
            _("The text is longer than %(limit)s characters.") % {"limit": f"{MAX_CHARACTERS:,}"}: (
                pl.col("text").str.len_chars() > MAX_CHARACTERS
            ),
        },
    )
    return _with_staff(_with_prompts(table, prompts), staff, scale).sort(KEY)


def _completed(table: pl.DataFrame, required: list[str]) -> pl.DataFrame:
    if missing := [name for name in required if name not in table]:
        raise InputError(_("A table lacks the column %(names)s.") % {"names": listing(missing)})
    if "row" not in table:
        table = table.with_row_index("row", offset=1)
    if "assignment" not in table:
        return table.with_columns(assignment=pl.lit(""))
    return table.with_columns(pl.col("assignment").fill_null("")) if table["assignment"].dtype == pl.String else table


def _refuse(table: pl.DataFrame, faults: dict[str, pl.Expr]) -> None:
    problems = Problems()
    for cause, faulty in faults.items():
        problems.add(table.filter(faulty)["row"], cause)
    problems.raise_if_any()


def _with_prompts(table: pl.DataFrame, prompts: pl.DataFrame | None) -> pl.DataFrame:
    if prompts is None:
        return table.with_columns(prompt=pl.lit(None, pl.String))
    prompts = _completed(prompts, ["prompt"]).unique(["assignment", "prompt"], keep="first")
    _refuse(prompts, {_("An assignment has more than one prompt."): pl.col("assignment").is_duplicated()})
    if len(prompts) == 1 and "" in (prompts["assignment"][0], table["assignment"].max()):
        return table.with_columns(prompt=pl.lit(prompts["prompt"][0], pl.String))
    name = pl.col("assignment").cast(pl.String).str.to_lowercase()
    prompt_of = dict(prompts.select(name, "prompt").iter_rows())
    table = table.with_columns(prompt=name.replace_strict(prompt_of, default=None, return_dtype=pl.String))
    if len(table) and table["prompt"].is_null().all():
        raise InputError(_("None of the prompts belongs to an assignment of these essays."))
    return table


def _with_staff(table: pl.DataFrame, staff: pl.DataFrame | None, scale: Scale) -> pl.DataFrame:
    if staff is None:
        return table.with_columns(staff_score=pl.lit(None, pl.Float64))
    key = list(KEY) if "assignment" in staff else ["submission"]
    staff = _completed(staff, ["submission", "score"]).drop_nulls("score")
    staff = staff.with_columns(pl.col(name).cast(table.schema[name], strict=False) for name in key)
    matched = staff.join(table.group_by(key).agg(essays=pl.len()), on=key, how="left")
    faults = {
        _("This staff grade belongs to none of the essays."): pl.col("essays").is_null(),
        _("This staff grade fits several essays. Add a column %(name)s.") % {"name": quoted("assignment")}: (
            pl.col("essays") > 1
        ),
        _("This staff grade is outside the scale."): ~pl.col("score").is_between(scale.low, scale.high),
    }
    if "criterion" in staff:
        faults[_("Give one staff grade for the whole essay, not one for each criterion.")] = (
            pl.col("criterion").n_unique().over(key) > 1
        )
    _refuse(matched, faults)
    return table.join(staff.group_by(key).agg(staff_score=pl.col("score").mean()), on=key, how="left")
