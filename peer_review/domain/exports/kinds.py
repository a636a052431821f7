"""Each file that grows with the class: what it is called, who may have it, and how it is written."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import IO, Any

from django.utils.functional import Promise
from django.utils.text import slugify
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from consensus_grading.files import ReadOptions, write_csv
from consensus_grading.files.gradebooks import as_csv
from consensus_grading.files.sheet import Sheet, open_sheet
from peer_review import permissions
from peer_review.domain.essays.training_set import write_training_set
from peer_review.domain.exports.details import criteria_table, reviews_table
from peer_review.domain.exports.results import gradebook_file, grades_table, results_workbook
from peer_review.domain.grades.gradebook_files import term_file, term_table
from peer_review.domain.imports.uploads import MAX_CELLS
from peer_review.domain.people.sign_in import sign_in_links
from peer_review.domain.rater_reports.reports import rater_table
from peer_review.errors import Refused
from peer_review.models import Assignment
from peer_review.models.exports import Export

CSV = "text/csv; charset=utf-8"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


@dataclass(frozen=True)
class Writing:
    export: Export
    file: IO[bytes]
    # Takes the share that is done.
    report: Callable[[float], None]

    @property
    def assignment(self) -> Assignment:
        assert self.export.assignment
        return self.export.assignment

    def table(self, table: Any, **how: Any) -> None:
        self.report(0.8)
        write_csv(table, self.file, bom=True, **how)

    def their_gradebook(self, upload: int | None) -> Sheet | None:
        if upload is None:
            return None
        if not (kept := self.export.course.uploads.filter(pk=upload).first()):
            raise Refused(_("The gradebook that you uploaded is no longer kept. Upload it again."))
        return open_sheet(bytes(kept.content), ReadOptions(max_cells=MAX_CELLS))


@dataclass(frozen=True)
class Kind:
    label: Promise
    # Filled in with the export's options, the `title` of its assignment or course, and their keys.
    file_name: str
    write: Callable[..., object]
    rule: permissions.Rule = permissions.is_staff
    content_type: str = CSV


def _gradebook(to: Writing, platform: str, upload: int | None = None, column: str = "") -> None:
    book = gradebook_file(to.assignment, platform, to.their_gradebook(upload), column)
    to.file.write(as_csv(platform, book.table))


def _term_gradebook(to: Writing, platform: str, upload: int | None = None, **choices: Any) -> None:
    book = term_file(to.export.course, platform, export=to.their_gradebook(upload), **choices)
    to.file.write(as_csv(platform, book.table))


KINDS = {
    "grades": Kind(
        gettext_lazy("Grades (CSV)"), "{title}-grades.csv", lambda to: to.table(grades_table(to.assignment))
    ),
    "criteria": Kind(
        gettext_lazy("Criteria (CSV)"), "{title}-criteria.csv", lambda to: to.table(criteria_table(to.assignment))
    ),
    "reviews": Kind(
        gettext_lazy("Reviews (CSV)"), "{title}-reviews.csv", lambda to: to.table(reviews_table(to.assignment))
    ),
    "reviewers": Kind(
        gettext_lazy("Reviewers (CSV)"),
        "{course}-{assignment}-reviewers.csv",
        lambda to: to.table(rater_table(to.assignment), decimals=to.assignment.decimals + 2),
    ),
    "workbook": Kind(
        gettext_lazy("Workbook (Excel)"),
        "{title}-results.xlsx",
        lambda to: to.file.write(results_workbook(to.assignment, to.report)),
        content_type=XLSX,
    ),
    "gradebook": Kind(gettext_lazy("For your gradebook"), "{title}-{platform}.csv", _gradebook),
    "term_gradebook": Kind(gettext_lazy("For your gradebook"), "{title}-{platform}.csv", _term_gradebook),
    "term": Kind(
        gettext_lazy("The term's grades (CSV)"),
        "{title}-gradebook.csv",
        lambda to, section: to.table(term_table(to.export.course, section)),
    ),
    "sign_in_links": Kind(
        gettext_lazy("Sign-in links (CSV)"),
        "{course}-sign-in-links.csv",
        lambda to, site: to.table(sign_in_links(to.export.course, site, by=to.export.by)),
        permissions.is_instructor,
    ),
    "training_set": Kind(
        gettext_lazy("Training set (CSV)"),
        "training.csv",
        lambda to, alpha: write_training_set(to.assignment, to.file, alpha=alpha, by=to.export.by, report=to.report),
        permissions.is_instructor,
    ),
}


def write_export(export: Export, file: IO[bytes], report: Callable[[float], None] = lambda share: None) -> None:
    KINDS[export.kind].write(Writing(export, file, report), **export.options)


def name_of_file(export: Export) -> str:
    title = slugify((export.assignment or export.course).title, allow_unicode=True)[:80] or "export"
    keys = {"course": export.course.slug, "assignment": export.assignment_id}
    return KINDS[export.kind].file_name.format(title=title, **keys, **export.options)
