"""Taking in ratings and comments in bulk. Files, the API and LMS pulls all come through here."""

from collections.abc import Iterable
from dataclasses import dataclass

import polars as pl
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from consensus_grading.errors import InputError
from peer_review.db.bulk import in_parts, read_frame, read_matching, write_frame
from peer_review.db.deleting import delete_rows
from peer_review.db.locks import lock_assignment, lock_course
from peer_review.db.names import with_keys
from peer_review.domain import audit
from peer_review.domain.grading.runs import ratings_changed
from peer_review.domain.people.members import resolve_people
from peer_review.domain.ratings.authors import add_authors, authorships_of
from peer_review.domain.ratings.erased import without_erased
from peer_review.domain.ratings.import_history import Start, record_import
from peer_review.domain.ratings.retracted import without_retracted
from peer_review.models import Actor, Assignment, Comment, Rating, Review, Submission
from peer_review.models.base import ID_LENGTH
from peer_review.models.import_history import Import, ReplacedComment, ReplacedScore

MAX_COMMENT_LENGTH = 100_000
MAX_PROBLEMS = 200
REVIEW_KEYS = ["submission_id", "rater_id"]


@dataclass(frozen=True)
class Intake:
    """How many scores were new, corrected and already there, and how many comments and authors changed.

    `retracted` counts the reviews that were passed over, as repeats of retracted ones.
    """

    added: int
    corrected: int
    unchanged: int
    comments: int
    authors: int
    retracted: int = 0


@transaction.atomic
def add_ratings(
    assignment: Assignment,
    table: pl.DataFrame,
    *,
    by: Actor,
    comments_for_authors: bool = False,
    restore_retracted: bool = False,
    source: str = "",
    start: Start | None = None,
) -> Intake:
    """Store a table of `submission`, `rater` and `score`, and optionally `criterion`, `author`, `comment` and `row`.

    All or nothing. A rating that is there already takes the new score, so repeating a call changes nothing.
    Nor does it bring back a review that was retracted since, unless with `restore_retracted`.
    A closed assignment is graded again. `source` is the namespace of the people's ids, as in `find_people`.
    A caller that has made submissions or authors for it gives the `start`, so that an undo takes those out too.
    """
    lock_course(assignment.course_id)
    lock_assignment(assignment)
    rows = checked_rows(assignment, table, required=("submission", "rater"))
    rows = without_erased(assignment, rows, source)
    if rows.is_empty():
        return Intake(0, 0, 0, 0, 0)
    start = start or Start.now()
    submissions = resolve_submissions(assignment, rows["submission"].unique(maintain_order=True))
    ids = pl.concat([rows["rater"], rows["author"]]).drop_nulls().unique(maintain_order=True)
    people = resolve_people(assignment.course, ids, source)
    rows = rows.with_columns(
        submission_id=pl.col("submission").replace_strict(submissions, return_dtype=pl.Int64),
        rater_id=pl.col("rater").replace_strict(people, default=pl.col("erased_rater"), return_dtype=pl.Int64),
        author_id=pl.col("author").replace_strict(people, default=None, return_dtype=pl.Int64),
    )
    authors = add_authors(assignment, rows.select("submission_id", "author_id").drop_nulls().unique().rows(), by=by)
    rows = rows.filter(pl.col("score").is_not_null() | pl.col("comment").is_not_null())
    sent = rows.n_unique(REVIEW_KEYS)
    rows = rows if restore_retracted else without_retracted(rows)
    reviews = _resolve_reviews(assignment, rows.select(REVIEW_KEYS).unique(maintain_order=True))
    rows = rows.join(reviews, on=REVIEW_KEYS, maintain_order="left")
    scores, unchanged = _store_scores(rows)
    comments, added = _store_comments(rows, comments_for_authors), scores["was"].null_count()
    done = Intake(added, scores.height - added, unchanged, comments.height, authors, sent - reviews.height)
    made = start.made(assignment)
    rated = scores.height or comments.height or reviews["unfinished"].any()
    if rated or any(map(len, made.values())):
        counts = {name: getattr(done, name) for name in ("added", "corrected", "comments", "authors")}
        record = record_import(
            assignment,
            audit.record("add_ratings", assignment, by, **counts),
            of_staff_grades=False,
            named=list(submissions.values()),
            **made,
            reviews=reviews.filter("new")["review_id"],
            finished=reviews.filter("unfinished")["review_id"],
        )
        _keep_replaced(record, scores, comments)
    if rated:
        ratings_changed(assignment, more_may_come=by.kind == "token")
    return done


def _keep_replaced(record: Import, scores: pl.DataFrame, comments: pl.DataFrame) -> None:
    old, keys = ~pl.col("new"), ("review_id", "criterion_id")
    write_frame(ReplacedScore, scores.filter(old).select(*keys, score="was"), replaced_by_id=record.pk)
    texts = comments.filter(old).select(
        *keys,
        pl.col("for_author").fill_null(False),
        pl.col("visibility").fill_null(Comment.Visibility.PENDING.value),
        text=pl.col("was").fill_null(""),
    )
    write_frame(ReplacedComment, texts, replaced_by_id=record.pk)


def resolve_submissions(assignment: Assignment, ids: Iterable[str]) -> dict[str, int]:
    """Map the caller's submission ids to our keys, adding those that are new. Hold the assignment's lock."""

    def stored(wanted: Iterable[str]) -> dict[str, int]:
        columns = {"id": ("external_id", pl.String), "key": ("pk", pl.Int64)}
        return dict(read_matching(assignment.submissions.all(), "external_id", wanted, **columns).iter_rows())

    ids = list(dict.fromkeys(ids))
    found = stored(ids)
    new = [id_ for id_ in ids if id_ not in found]
    table = with_keys(pl.DataFrame({"external_id": new}, {"external_id": pl.String}))
    write_frame(Submission, table, assignment_id=assignment.pk)
    return found | stored(new)


def checked_rows(assignment: Assignment, table: pl.DataFrame, required: tuple[str, ...]) -> pl.DataFrame:
    """Join each row to its criterion's `criterion_id`, `low` and `high`, or raise every problem at once."""
    kinds = dict.fromkeys(("submission", "rater", "criterion", "author", "comment"), pl.String) | {"score": pl.Float64}
    rows = table if "row" in table.columns else table.with_row_index("row", offset=1)
    rows = rows.select(
        "row",
        *(pl.col(n).cast(kind) if n in rows.columns else pl.lit(None, kind).alias(n) for n, kind in kinds.items()),
    ).with_columns(pl.col(pl.String).str.replace_all("\0", "", literal=True).replace("", None))
    criteria = read_frame(
        assignment.criteria.all(),
        key=("key", pl.String),
        criterion_id=("pk", pl.Int64),
        low=("low", pl.Float64),
        high=("high", pl.Float64),
        by_staff=("by_staff", pl.Boolean),
    )
    only = criteria["key"][0] if criteria.height == 1 else None
    rows = rows.with_columns(key=pl.col("criterion").fill_null(pl.lit(only, pl.String)).str.to_lowercase())
    rows = rows.join(criteria.with_columns(pl.col("key").str.to_lowercase()), "key", "left", maintain_order="left")

    score, named = pl.col("score"), pl.col("criterion").is_not_null()
    faults = [
        (pl.any_horizontal(pl.col(required).is_null()), _("Row %(row)s: an id is missing.")),
        (
            pl.any_horizontal(pl.col("submission", "rater", "author").str.len_chars() > ID_LENGTH),
            _("Row %(row)s: an id is longer than %(id_length)s characters."),
        ),
        (
            pl.col("criterion_id").is_null() & named,
            _("Row %(row)s: “%(criterion)s” is not one of this assignment's criteria (%(criteria)s)."),
        ),
        (
            pl.col("criterion_id").is_null() & ~named & score.is_not_null(),
            _("Row %(row)s: say which criterion the score is for (%(criteria)s)."),
        ),
        (
            score.is_not_null() & (pl.col("low") == pl.col("high")),
            _("Row %(row)s: “%(criterion)s” takes comments only."),
        ),
        (
            score.is_not_null() & pl.col("by_staff") & ("rater" in required),
            _("Row %(row)s: the rubric says that staff mark “%(criterion)s”. Send the score as a staff grade."),
        ),
        (
            ~score.is_between("low", "high") & (pl.col("low") < pl.col("high")),
            _("Row %(row)s: the score %(score)g is off the scale of %(low)g to %(high)g."),
        ),
        (
            pl.col("comment").str.len_chars() > MAX_COMMENT_LENGTH,
            _("Row %(row)s: the comment is longer than %(comment_length)s characters."),
        ),
    ]
    facts = {"id_length": ID_LENGTH, "comment_length": MAX_COMMENT_LENGTH, "criteria": ", ".join(criteria["key"])}
    if problems := [
        (row["row"], message % (row | facts))
        for fault, message in faults
        for row in rows.filter(fault).head(MAX_PROBLEMS).iter_rows(named=True)
    ]:
        raise InputError([message for _row, message in sorted(problems)])
    # A comment is about one criterion only where the rubric has several.
    return rows.with_columns(about=pl.lit(None, pl.Int64) if only else pl.col("criterion_id"))


def _resolve_reviews(assignment: Assignment, pairs: pl.DataFrame) -> pl.DataFrame:
    keys = {name: (name, pl.Int64) for name in REVIEW_KEYS}
    live = Review.objects.exclude(state=Review.State.VOID).exclude(kind=Review.Kind.SPOT_CHECK)

    def stored(wanted: pl.DataFrame) -> pl.DataFrame:
        columns = {"review_id": ("pk", pl.Int64), "state": ("state", pl.String)}
        found = read_matching(live, "submission_id", wanted["submission_id"].unique(), **keys, **columns)
        unfinished = pl.col("state").is_in([state.value for state in Review.UNFINISHED])
        return found.join(wanted.select(REVIEW_KEYS), on=REVIEW_KEYS).with_columns(unfinished=unfinished)

    known, now = stored(pairs), timezone.now()
    for part in in_parts(live, "pk", known.filter("unfinished")["review_id"]):
        part.update(state=Review.State.SUBMITTED, submitted_at=now)
    new = pairs.join(known, on=REVIEW_KEYS, how="anti", maintain_order="left")
    own = authorships_of(new["submission_id"].unique())
    new = new.join(own.with_columns(kind=pl.lit(Review.Kind.SELF.value)), REVIEW_KEYS, "left", maintain_order="left")
    new = new.with_columns(pl.col("kind").fill_null(Review.Kind.PEER.value))
    write_frame(Review, new, assignment_id=assignment.pk, submitted_at=now)
    return pl.concat([known.with_columns(new=False), stored(new).with_columns(new=True)]).drop("state")


def _store_scores(rows: pl.DataFrame) -> tuple[pl.DataFrame, int]:
    """The rows that changed a score, with what it `was`, and how many did not."""
    keys = ["review_id", "criterion_id"]
    scores = rows.drop_nulls("score").unique(keys, keep="last", maintain_order=True)
    stored = read_matching(
        Rating.objects.all(),
        "review_id",
        scores.filter(~pl.col("new"))["review_id"].unique(),
        was=("score", pl.Float64),
        **{name: (name, pl.Int64) for name in keys},
    )
    changed = scores.join(stored, keys, "left", maintain_order="left").filter(pl.col("score").ne_missing(pl.col("was")))
    write_frame(Rating, changed.select(*keys, "score", "low", "high"), update_on=keys)
    return changed, scores.height - changed.height


def _store_comments(rows: pl.DataFrame, for_author: bool) -> pl.DataFrame:
    """The comments that changed, with what each `was`."""
    keys = ["review_id", "criterion_id"]
    # Forms repeat one overall comment on the row of each criterion.
    about = pl.when(pl.col("about").n_unique().over("review_id", "comment") == 1).then("about")
    comments = rows.drop_nulls("comment").select("review_id", "new", criterion_id=about, text="comment")
    comments = comments.unique(keys, keep="last", maintain_order=True)
    stored = read_matching(
        Comment.objects.filter(place__isnull=True),
        "review_id",
        comments.filter(~pl.col("new"))["review_id"].unique(),
        key=("pk", pl.Int64),
        was=("text", pl.String),
        for_author=("for_author", pl.Boolean),
        visibility=("visibility", pl.String),
        **{name: (name, pl.Int64) for name in keys},
    )
    changed = comments.join(stored, keys, "left", nulls_equal=True, maintain_order="left")
    changed = changed.filter(pl.col("text").ne_missing(pl.col("was")))
    # Reworded text is a new comment: it is screened again, and the old one's flags go with it.
    for part in in_parts(Comment.objects.all(), "pk", changed["key"].drop_nulls()):
        delete_rows(part)
    write_frame(Comment, changed.select(*keys, "text"), for_author=for_author)
    return changed
