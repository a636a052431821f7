"""The term's gradebook."""

from typing import Annotated, Literal

from django.utils.translation import gettext as _
from msgspec import UNSET, Meta, Struct, UnsetType

from consensus_grading.errors import InputError
from consensus_grading.files.gradebooks import as_csv
from peer_review.api.endpoint import Call
from peer_review.api.paging import Page, PageQuery, page_of
from peer_review.api.people import key_of
from peer_review.api.shapes import MAX_ROWS, CourseId, CourseQuery, Input, Key, Name
from peer_review.domain.exports.results import csv_file
from peer_review.domain.grades import gradebook
from peer_review.domain.grades.gradebook_files import term_file, term_table
from peer_review.models.student_grades import GradeState


class TermQuery(PageQuery):
    course: CourseId | UnsetType = UNSET
    section: Name | UnsetType = UNSET
    learner: Name | UnsetType = UNSET


class TermGrade(Struct):
    assignment: int
    grade: Annotated[float | None, Meta(description="The released grade. Null for someone who is excused.")]
    state: GradeState
    days_late: int
    dropped: bool


class TermLine(Struct):
    learner: str
    name: str
    section: str
    total: Annotated[float | None, Meta(description="The weighted mean of the grades that count, in percent.")]
    grades: list[TermGrade]


class Weight(Input):
    assignment: Key
    weight: Annotated[float, Meta(description="Relative to the others'. With 0 it does not count.")] | UnsetType = UNSET
    droppable: bool | UnsetType = UNSET


class Weights(Input):
    drop_lowest: Annotated[int, Meta(description="How many of each student's grades to drop.")] | UnsetType = UNSET
    assignments: Annotated[list[Weight], Meta(max_length=MAX_ROWS)] = []


class TermFileQuery(CourseQuery):
    # Blackboard needs its own export to fill in, which the export page takes.
    platform: Literal["canvas", "moodle", "brightspace"] | UnsetType = UNSET
    contents: Annotated[Literal["assignments", "total"], Meta(description="The columns for a platform.")] = (
        "assignments"
    )
    section: Name | UnsetType = UNSET
    new_columns: Annotated[bool, Meta(description="The platform has no grades in these columns yet.")] = False


def list_lines(call: Call, query: TermQuery) -> Page[TermLine]:
    """List each student's released grades for the term, and their total."""
    course = call.course(CourseQuery(query.course))
    students = gradebook.students_in(course, query.section or "")
    if query.learner:
        students = students.filter(pk=key_of(course, query.learner) or 0)
    found = page_of(call, students, query, lambda student: student)
    lines = gradebook.lines_of(course, gradebook.assignments_in(course), found.results)
    return Page([_show(line) for line in lines], found.next)


def _show(line: gradebook.Line) -> TermLine:
    grades = [
        TermGrade(each.assignment.pk, each.value, GradeState(each.state), each.days_late, each.dropped)
        for each in line.entries
        if each.state != GradeState.NONE
    ]
    return TermLine(line.student.external_id, line.student.name, line.student.section, line.total, grades)


def read_weights(call: Call, query: CourseQuery) -> Weights:
    """Read how the term's total is made."""
    course = call.course(query)
    course.refresh_from_db(fields=["drop_lowest"])
    weights = [Weight(each.pk, each.weight, each.droppable) for each in gradebook.assignments_in(course)]
    return Weights(course.drop_lowest, weights)


def change_weights(call: Call, query: CourseQuery, body: Weights) -> Weights:
    """Change the assignments' weights, or how many of the lowest grades are dropped. What is left out stays."""
    course, weights = call.course(query), {}
    known = course.assignments.in_bulk()
    for given in (row.given() for row in body.assignments):
        if (key := given.pop("assignment")) not in known:
            raise InputError(_("This course has no assignment %(key)s.") % {"key": key})
        weights[known[key]] = given
    gradebook.set_weights(course, weights, by=call.by, drop_lowest=body.given().get("drop_lowest"))
    return read_weights(call, query)


def download_term(call: Call, query: TermFileQuery) -> bytes:
    """Download the term's released grades as a CSV file: for a `platform` to import, or else for your records.

    An empty cell can erase a grade, so a platform's file that would have one is refused without `new_columns`.
    """
    course, section = call.course(query), query.section or ""
    if query.platform is UNSET:
        return csv_file(term_table(course, section))
    total_only = query.contents == "total"
    book = term_file(course, query.platform, section=section, total_only=total_only, new_columns=query.new_columns)
    return as_csv(query.platform, book.table)
