"""An assignment's rules for appeals, the reviewing grade and mail."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from peer_review import permissions
from peer_review.domain.assignments.policy import update_policy
from peer_review.domain.mail.sending import can_send_mail
from peer_review.domain.reviewing.deadlines import plan_of
from peer_review.domain.reviewing.progress import count_cut_short
from peer_review.domain.reviewing.workflows import allots_reviews
from peer_review.models import Assignment
from peer_review.models.assignments import Policy
from peer_review.views.access import CourseRequest, course_view, page, submitted
from peer_review.views.forms import Form, field_of
from peer_review.views.reviewing_grades.pages import to_reviewing_grades


class PolicyForm(Form):
    appeal_days = field_of(
        Policy,
        "appeal_days",
        help_text=gettext_lazy("Counted from the release of each grade. With 0 there are no appeals."),
    )
    appeal_can_lower = forms.BooleanField(
        label=gettext_lazy("An appeal can lower the grade"),
        help_text=gettext_lazy("Students are told before they appeal. Appeals already made keep their terms."),
        required=False,
    )
    reviewing_weight = field_of(
        Policy,
        "reviewing_weight",
        help_text=gettext_lazy(
            "Rewards finishing the reviews, telling stronger work from weaker, and being helpful. "
            "10 to 20 is usual. With 0, only the work counts."
        ),
    )
    expected_reviews = field_of(
        Policy,
        "expected_reviews",
        help_text=gettext_lazy("For the reviewing grade. With 0, nobody loses marks for a missing review."),
    )
    counts_unfinished = forms.BooleanField(
        label=gettext_lazy("Reviews that the early close cut short count as missing"),
        help_text=gettext_lazy("Otherwise a student who wrote none of them gets full marks for reviewing."),
        required=False,
    )
    sends_mail = forms.BooleanField(
        label=gettext_lazy("Email students before deadlines, and when their grade is ready"), required=False
    )


@course_view(permissions.is_instructor)
def policy(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    before = Policy.of(assignment)
    form = PolicyForm(*submitted(request), initial=forms.model_to_dict(before))
    if allots_reviews(plan := plan_of(assignment)):
        del form.fields["expected_reviews"]
    if not plan or assignment.is_open or not count_cut_short(plan):
        del form.fields["counts_unfinished"]
    if assignment.feedback_only:
        form.fields = {"sends_mail": form.fields["sends_mail"]}
        form.fields["sends_mail"].label = _("Email students before deadlines, and when their feedback is ready")
    if not can_send_mail():
        del form.fields["sends_mail"]
    if form.is_valid():
        update_policy(assignment, by=request.access.actor, **form.cleaned_data)
        messages.success(request, _("Saved."))
        if "reviewing_weight" in form.changed_data and not assignment.is_open:
            return to_reviewing_grades(assignment)
        return redirect("peer_review:assignment_settings", assignment.course.slug, assignment.pk)
    heading = _("Email to students") if assignment.feedback_only else _("Appeals, reviewing grade and email")
    return page(request, "form", form=form, heading=heading, button=_("Save"))
