"""Staff hand in for a student whose work reached them some other way."""

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from peer_review import permissions
from peer_review.domain.reviewing.arrangements import team_of
from peer_review.domain.reviewing.revisions import earlier_versions
from peer_review.domain.reviewing.work import ByStaff, hand_in, revision_of, typed_content, work_of
from peer_review.models import Assignment, Rater, Role
from peer_review.views.access import CourseRequest, course_view, page, showing_errors, submitted
from peer_review.views.forms import MomentField
from peer_review.views.reviewing.fields import plan_or_404
from peer_review.views.reviewing.writing_forms import WorkForm


@course_view(permissions.is_staff)
def hand_in_for(request: CourseRequest, assignment: Assignment, person: Rater) -> HttpResponse:
    plan = plan_or_404(assignment)
    if person.role != Role.STUDENT or not person.active:
        raise Http404
    work, is_revision = work_of(assignment, person), earlier_versions(plan, [person]).exists()
    form = WorkForm(*submitted(request), plan=plan, work=work, is_revision=is_revision, initial=typed_content(work))
    form.fields["received_at"] = MomentField(
        label=_("When the student sent it"),
        help_text=_("This decides whether it is late. If you leave it empty, its first hand-in here decides."),
        required=False,
    )
    if form.is_valid():
        with showing_errors(request, form):
            staff = ByStaff(request.access.actor, form.cleaned_data["received_at"])
            hand_in(plan, person, form.content(), revision=request.POST.get("revision", ""), staff=staff)
            messages.success(request, _("The work is handed in."))
            return redirect("peer_review:student_progress", assignment.course.slug, assignment.pk, person.pk)
        work = work_of(assignment, person)
    teammates = team_of(assignment, person).exclude(pk=person.pk)
    return page(
        request, "reviewing/hand_in_for", person=person, teammates=teammates, form=form, revision=revision_of(work)
    )
