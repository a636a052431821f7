"""Files."""

from typing import Literal

from consensus_grading.files.gradebooks import as_csv
from peer_review.api.endpoint import Call
from peer_review.api.shapes import Input
from peer_review.domain.exports.details import criteria_table, reviews_table
from peer_review.domain.exports.results import csv_file, gradebook_file, results_workbook
from peer_review.models import Assignment


class GradebookQuery(Input):
    # Blackboard needs its own export to fill in, which the export page takes.
    platform: Literal["canvas", "moodle", "brightspace"]


def download_gradebook(call: Call, assignment: Assignment, query: GradebookQuery) -> bytes:
    """Download the released grades as a CSV file that an LMS imports."""
    return as_csv(query.platform, gradebook_file(assignment, query.platform).table)


def download_workbook(call: Call, assignment: Assignment) -> bytes:
    """Download grades, raters and flags as an xlsx workbook. For staff."""
    return results_workbook(assignment)


def download_reviews(call: Call, assignment: Assignment) -> bytes:
    """Download every finished review as a CSV file, with its scores and comments. For staff: it names raters."""
    return csv_file(reviews_table(assignment))


def download_criteria(call: Call, assignment: Assignment) -> bytes:
    """Download each student's grade on each criterion as a CSV file. For staff: it has unreleased grades."""
    return csv_file(criteria_table(assignment))
