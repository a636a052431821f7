"""Staff answer appeals."""

from django.contrib import messages
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from peer_review import permissions
from peer_review.domain.appeals import answer_appeal, draft_answer
from peer_review.domain.grading.evidence import evidence_for
from peer_review.models import Assignment
from peer_review.models.appeals import Appeal
from peer_review.views.access import CourseRequest, course_view, page, showing_errors, submitted
from peer_review.views.forms import Form, long_text
from peer_review.views.listing import Listing, back_to
from peer_review.views.numbers import NumberField
from peer_review.views.paging import waiting_first


class AnswerForm(Form):
    regrade = NumberField(label=gettext_lazy("Your grade for the work"))
    answer = long_text(gettext_lazy("Your answer to the student"))


@course_view(permissions.is_staff)
def appeals(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    listing = Listing(request)
    rows = listing.narrow(Appeal.objects.filter(submission__assignment=assignment), person="student", work="submission")
    rows = rows.select_related("student").order_by(waiting_first(Q(answered_at=None)), "student__sort_name", "pk")
    return page(request, "appeals/list", listing=listing, rows=listing.show(rows).page())


@course_view(permissions.is_staff)
def answer(request: CourseRequest, assignment: Assignment, appeal: int) -> HttpResponse:
    rows = Appeal.objects.select_related("student", "submission__grade__released_result")
    found = get_object_or_404(rows, pk=appeal, submission__assignment=assignment)
    submission, access = found.submission, request.access
    submission.assignment = assignment
    form = AnswerForm(*submitted(request), initial={"regrade": found.regrade, "answer": found.answer})
    form.fields["regrade"].help_text = _("From %(low)g to %(high)g.") % {"low": assignment.low, "high": assignment.high}
    if form.is_valid():
        with showing_errors(request, form):
            if access.is_instructor:
                answer_appeal(found, **form.cleaned_data, by=access.actor)
                messages.success(request, _("The student can now read your answer."))
            else:
                draft_answer(found, **form.cleaned_data)
                messages.success(request, _("Saved. An instructor can now send it."))
            return back_to(request, "appeals", assignment.pk)
        found.refresh_from_db(fields=["regrade", "answer"])
    evidence = evidence_for(submission, submission.grade.released_result)
    return page(request, "appeals/answer", appeal=found, submission=submission, form=form, evidence=evidence)
