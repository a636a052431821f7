"""Store each student's released grade exactly as it used to be worked out by each reader."""

import math
from collections import defaultdict
from typing import Any

from peer_review.migrations._jobs import queue

BATCH = 500


def _rounded(value: float, assignment: Any) -> float:
    decimals = max(2, math.ceil(math.log10(200 / (assignment.high - assignment.low))))
    unit = 10**decimals
    return float(
        min(max(round(math.floor(value * unit + 0.5 + 1e-6) / unit, decimals), assignment.low), assignment.high)
    )


def _store(tables: dict[str, Any], assignment: Any) -> None:
    written = tables["Authorship"].filter(
        submission__assignment=assignment, submission__grade__released_value__isnull=False
    )
    # The latest attempt counted, and among equal ones the newest submission.
    counted = dict(written.order_by("submission__attempt", "submission").values_list("rater", "submission"))
    grades = {row["submission_id"]: row for row in tables["Grade"].filter(assignment=assignment).values()}
    weighted = tables["ReviewingGrade"].filter(assignment=assignment, released_weight__gt=0)
    shares = {row[0]: row[1:] for row in weighted.values_list("rater", "released_share", "released_weight")}
    rows = []
    for rater, submission in sorted(counted.items()):
        grade, (share, weight) = grades[submission], shares.get(rater, (None, 0))
        work = value = grade["released_value"]
        reviewing = None
        if weight:
            reviewing = _rounded(assignment.low + (assignment.high - assignment.low) * share, assignment)
            value = _rounded(work + weight / 100 * (reviewing - work), assignment)
        side = {
            "state": "graded",
            "submission_id": submission,
            "result_id": grade["released_result_id"],
            "override_id": grade["released_override_id"],
            "work": work,
            "reviewing": reviewing,
            "reviewing_weight": weight,
            "value": value,
        }
        rows.append(
            tables["StudentGrade"].model(
                assignment=assignment,
                rater_id=rater,
                version=grade["version"],
                released_at=grade["released_at"],
                work_released_at=grade["released_at"],
                **side,
                **{f"released_{name}": part for name, part in side.items()},
            )
        )
    tables["StudentGrade"].bulk_create(rows, BATCH)

    history = defaultdict(list)
    versions = tables["GradeVersion"].filter(grade__assignment=assignment)
    for submission, *version in versions.values_list("grade__submission", "entry", "version", "value"):
        history[submission].append(version)
    stored = tables["StudentGrade"].filter(assignment=assignment)
    tables["StudentGradeVersion"].bulk_create(
        (
            tables["StudentGradeVersion"].model(
                grade_id=key,
                entry_id=entry,
                version=number,
                first=number == 1,
                state="graded",
                # An earlier version's reviewing grade was not kept, so its final grade is not known.
                value=final if number == latest else None if weight else work,
            )
            for key, submission, latest, final, weight in stored.values_list(
                "pk", "submission", "version", "value", "reviewing_weight"
            )
            for entry, number, work in history[submission]
        ),
        BATCH,
    )


def store_student_grades(tables: dict[str, Any]) -> None:
    tables["GradeVersion"].filter(version=1).update(first=True)
    for assignment in tables["Assignment"].filter(pk__in=tables["Grade"].values("assignment")):
        _store(tables, assignment)
        # The pending side is today's code's to work out.
        queue(tables, assignment.course_id, "grades.refresh", assignment_id=assignment.pk)
