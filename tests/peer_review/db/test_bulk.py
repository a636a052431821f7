"""PostgreSQL gets and gives whole columns as text, in which no value may change."""

import json
from datetime import UTC, datetime

import polars as pl
import pytest
from django.apps import apps
from django.db import DataError, IntegrityError, connection, transaction
from django.db.models import QuerySet
from polars.testing import assert_frame_equal

from peer_review.db.bulk import MANY, MAX_VALUES, read_frame, read_matching, stream_frame, write_frame
from peer_review.db.deleting import delete_rows
from peer_review.models import GradingRun, RaterResult, Submission
from peer_review.models.flags import Reading

TEXTS = [
    "\ufeffa",
    "",
    " ",
    "NULL",
    "\\N",
    "\\.",
    'a "b", {c}',
    "\\",
    '\\"',
    "'%s' %",
    "x\r\ny\n\n",
    "\r",
    "#",
    "ação 🙂",
]
MOMENTS = [None, datetime(2026, 3, 1, tzinfo=UTC), datetime(2026, 3, 1, 23, 59, 1, 120, tzinfo=UTC)]


def columns_of(table):
    return {name: (name, kind) for name, kind in table.schema.items()}


@pytest.mark.parametrize("read", [read_frame, stream_frame])
def test_text_moments_and_gaps_come_back_as_they_were_written(cast, read):
    assignment = cast.empty()
    table = pl.DataFrame(
        [
            {"text": text, "external_id": f"{n:02}", "is_sample": n % 2 == 0, "handed_in_at": MOMENTS[n % 3]}
            for n, text in enumerate(TEXTS)
        ]
    )
    write_frame(Submission, table, assignment_id=assignment.pk, link="https://example.org/%s")
    rows = assignment.submissions.filter(link="https://example.org/%s")
    assert list(rows.order_by("external_id").values_list("text", flat=True)) == TEXTS
    for part in (table, table.select("text"), table.select("handed_in_at")):
        assert_frame_equal(read(rows, **columns_of(part)), part, check_row_order=False)
    for nothing in (rows.none(), rows.filter(text="absent")):
        assert_frame_equal(read(nothing, **columns_of(table)), table.clear())


def test_numbers_keep_every_digit(cast):
    assignment, numbers = cast.empty(), [0.1 + 0.2, -1e300, 5e-324, 1 / 3, 2.0**53]
    table = pl.DataFrame({"rater_id": [each.pk for each in cast.students[:5]], "bias": numbers})
    rest = dict.fromkeys(("ratings", "bias_low", "bias_high", "competence"), 1)
    write_frame(RaterResult, table, assignment_id=assignment.pk, **rest)
    stored = stream_frame(assignment.rater_results.all(), **columns_of(table))
    assert sorted(stored.rows()) == sorted(table.rows())


def test_json_stays_json(cast):
    assignment, notes = cast.empty(), [{"note": text} for text in (*TEXTS, "\x01")]
    table = pl.DataFrame({"number": range(len(notes)), "summary": [json.dumps(note, indent=1) for note in notes]})
    write_frame(GradingRun, table, assignment_id=assignment.pk, state="done")
    assert list(assignment.runs.order_by("number").values_list("summary", flat=True)) == notes


def test_a_text_that_is_too_long_is_refused_and_not_cut(cast):
    if connection.vendor == "sqlite":
        pytest.skip("SQLite limits no length")
    with pytest.raises(DataError), transaction.atomic():
        write_frame(Submission, pl.DataFrame({"external_id": ["x" * 1000]}), assignment_id=cast.empty().pk)


@pytest.mark.parametrize("count", [3, MANY + 1, MAX_VALUES + 1])
def test_any_number_of_values_finds_just_their_rows(cast, count):
    assignment = cast.empty()
    write_frame(Submission, pl.DataFrame({"external_id": TEXTS}), assignment_id=assignment.pk)
    rows, id_ = assignment.submissions.all(), {"id": ("external_id", pl.String)}
    keys = dict(rows.values_list("external_id", "pk"))
    for field, wanted, absent in (("external_id", TEXTS[1:], str), ("pk", [keys[each] for each in TEXTS[1:]], int)):
        values = [*map(absent, range(-count, 0)), *wanted]
        assert sorted(read_matching(rows, field, values, **id_)["id"]) == sorted(TEXTS[1:])


def test_bytes_come_back_as_they_were_written(cast):
    cast.graded()
    terms = [b"", b"\0\\x\xff\n"]
    chosen = list(Reading.objects.all()[:2])
    for reading, value in zip(chosen, terms, strict=True):
        Reading.objects.filter(pk=reading.pk).update(terms=value)
    rows = Reading.objects.filter(pk__in=[reading.pk for reading in chosen])
    assert sorted(stream_frame(rows, terms=("terms", pl.Binary))["terms"]) == terms


def test_deleting_by_keys_leaves_what_django_would(cast):
    cast.released("Kept")
    assignment = cast.graded()

    def left_by(delete):
        with transaction.atomic():
            delete(assignment.submissions.filter(external_id__in=["work-1", "work-2"]))
            connection.check_constraints()
            tables = apps.get_app_config("peer_review").get_models()
            rows = {model: list(model._base_manager.order_by("pk").values()) for model in tables}
            transaction.set_rollback(True)
        return rows

    assert left_by(delete_rows) == left_by(QuerySet.delete) != left_by(list)


def test_released_work_is_not_deleted_by_its_key(cast):
    assignment = cast.released()
    with pytest.raises(IntegrityError), transaction.atomic():
        delete_rows(assignment.submissions.all())
        connection.check_constraints()
