"""Staff add samples for students to practise on."""

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from peer_review import permissions
from peer_review.domain.reviewing.samples import delete_sample, samples_of, save_sample, staff_verdict
from peer_review.domain.reviewing.work import typed_content
from peer_review.models import Assignment, Submission
from peer_review.views.access import CourseRequest, course_view, page, showing_errors, submitted
from peer_review.views.reviewing.fields import plan_or_404
from peer_review.views.reviewing.writing_forms import ReviewForm, WorkForm


@course_view(permissions.is_instructor)
def edit(request: CourseRequest, assignment: Assignment, submission: Submission | None = None) -> HttpResponse:
    """Lists the samples, with a form for a new one or for `submission`."""
    plan, access = plan_or_404(assignment), request.access
    if submission and not submission.is_sample:
        raise Http404
    done = redirect("peer_review:samples", access.course.slug, assignment.pk)
    if submission and "delete" in request.POST:
        delete_sample(submission, by=access.actor)
        return done
    verdict = staff_verdict(submission) if submission else None
    work_form = WorkForm(*submitted(request), plan=plan, work=submission, initial=typed_content(submission))
    initial = ReviewForm.values_of(verdict) if verdict else {}
    form = ReviewForm(*submitted(request), assignment=assignment, initial=initial)
    form.fields["comment"].help_text = _("Why these scores? Students read this after they have scored the sample.")
    if work_form.is_valid() & form.is_valid():
        with showing_errors(request, work_form):
            content = work_form.content()
            save_sample(assignment, content, form.verdict(), by=access.actor, rater=access.rater, sample=submission)
            messages.success(request, _("Saved."))
            return done
    return page(
        request, "reviewing/samples", samples=samples_of(assignment), sample=submission, work_form=work_form, form=form
    )
