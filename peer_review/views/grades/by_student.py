"""Each student's final grade, and what an instructor decides about it."""

from functools import partial
from typing import Any

from django.contrib import messages
from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from peer_review import permissions
from peer_review.db.cached_counts import RememberedRows, oldest, remembered_count
from peer_review.domain.courses import slow_lists
from peer_review.domain.grades import decisions
from peer_review.domain.grades.parts import authorships_in
from peer_review.domain.reviewing.deadlines import plan_of
from peer_review.domain.reviewing.workflows import asks_for_work
from peer_review.models import Assignment, Rater, StudentGrade
from peer_review.models.student_grades import GradeState, GradeStatus
from peer_review.views.access import CourseRequest, course_view, page, showing_errors
from peer_review.views.forms import posted_key
from peer_review.views.listing import Listing, back_to


def _groups(assignment: Assignment) -> dict[str, tuple[str, QuerySet[Rater] | RememberedRows]]:
    people, own = assignment.course.raters.all(), assignment.student_grades.filter(rater=OuterRef("pk"))
    absent = _("No work") if asks_for_work(plan_of(assignment)) else _("Without a talk")
    return {
        "": (_("Everyone with a grade"), people.filter(Exists(own.present()))),
        "late": (_("Late"), people.filter(Exists(own.filter(days_late__gt=0)))),
        "missing": (absent, slow_lists.WITHOUT_SUBMISSION),
        "undecided": (
            _("More than one piece of work"),
            people.filter(Exists(own.filter(status=GradeStatus.UNDECIDED))),
        ),
    }


def _describe(assignment: Assignment, students: list[Any]) -> None:
    """Give each their `own` grade, their `works`, and the `rivals` among those of which one must be chosen."""
    grades = {own.rater_id: own for own in StudentGrade.objects.filter(assignment=assignment, rater__in=students)}
    written = authorships_in(assignment, by_person=True).filter(rater__in=students).order_by("submission")
    authorships = list(written.select_related("submission__grade").defer("submission__text"))
    for student in students:
        student.own = grades.get(student.pk)
        student.works = [each.submission for each in authorships if each.rater_id == student.pk]
        graded = [work for work in student.works if hasattr(work, "grade")]
        latest = max((work.attempt for work in graded if not work.grade.held), default=0)
        rivals = [work for work in graded if work.attempt >= latest]
        student.rivals = rivals if len(rivals) > 1 else []


def listed_students(request: CourseRequest, assignment: Assignment) -> Listing:
    listing, groups = Listing(request, "student_grades"), _groups(assignment)
    show = listing.choose("show", _("Show"), {name: label for name, (label, _people) in groups.items()})
    return listing.show_people(groups[show][1], partial(remembered_count, assignment))


@course_view(permissions.is_staff)
def table(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    listing, show = listed_students(request, assignment), request.GET.get("show")
    rows = listing.page()
    _describe(assignment, list(rows))
    missing = _missing_work(assignment, listing) if show == "missing" else {}
    return page(request, "grades/by_student", rows=rows, show=show, listing=listing, **missing)


def _missing_work(assignment: Assignment, listing: Listing) -> dict[str, int]:
    unmatched, absent = slow_lists.WITHOUT_AUTHOR.latest(assignment), slow_lists.WITHOUT_SUBMISSION.latest(assignment)
    listing.counted_at = oldest(unmatched, absent)
    # The offer to decide for all is made only where all are listed.
    offered = asks_for_work(plan_of(assignment)) and not listing.is_narrowed
    return {
        "unmatched": unmatched.count(),
        "open_cases": absent.rows.filter(decisions.awaits_decision(assignment)).count() if offered else 0,
    }


def _decide_missing(request: CourseRequest, assignment: Assignment, people: list[int] | None) -> None:
    state = request.POST.get("if_missing", "")
    count = decisions.decide_missing(assignment, people, state, by=request.access.actor)
    if state == GradeState.MISSING:
        done = ngettext("%(count)s student gets zero.", "%(count)s students get zero.", count)
    elif state == GradeState.EXCUSED:
        done = ngettext("%(count)s student is excused.", "%(count)s students are excused.", count)
    else:
        done = ngettext("%(count)s student gets no grade.", "%(count)s students get no grade.", count)
    messages.success(request, done % {"count": count})


@course_view(permissions.is_instructor)
@require_POST
def decide_all_missing(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    with showing_errors(request):
        _decide_missing(request, assignment, None)
    return back_to(request, "student_grades", assignment.pk)


@course_view(permissions.is_instructor)
@require_POST
def decide(request: CourseRequest, assignment: Assignment, person: Rater) -> HttpResponse:
    by, names = request.access.actor, {"person": person}
    with showing_errors(request):
        if "work" in request.POST:
            work = get_object_or_404(assignment.submissions, pk=posted_key(request, "work"))
            decisions.choose_work(person, work, by=by)
            messages.success(request, _("“%(work)s” counts for %(person)s.") % (names | {"work": work}))
        elif "waived" in request.POST:
            waived = request.POST["waived"] == "yes"
            decisions.waive_penalty(assignment, person, waived, by=by)
            done = (
                _("%(person)s has no late penalty.") if waived else _("The late penalty applies to %(person)s again.")
            )
            messages.success(request, done % names)
        else:
            _decide_missing(request, assignment, [person.pk])
    return back_to(request, "student_grades", assignment.pk)
