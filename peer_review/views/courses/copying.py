"""Copying another course's assignments into this one."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from peer_review import permissions
from peer_review.domain.courses.copying import copy_course
from peer_review.models import Course
from peer_review.views.access import CourseRequest, course_view, page, showing_errors, submitted
from peer_review.views.forms import Form


class CopyForm(Form):
    source = forms.ModelChoiceField(Course.objects.none(), label=gettext_lazy("Course to copy from"), empty_label=None)
    first_due = forms.DateField(
        label=gettext_lazy("Day of the first deadline"),
        help_text=gettext_lazy("The other dates move with it, and keep their time of day."),
        required=False,
        widget=forms.DateInput(attrs={"type": "date"}),
    )


@course_view(permissions.is_instructor)
def copy(request: CourseRequest) -> HttpResponse:
    course, heading = request.access.course, _("Copy from another course")
    others = permissions.courses_taught(request).exclude(pk=course.pk).order_by("-created_at")
    form = CopyForm(*submitted(request))
    form.fields["source"].queryset = others  # type: ignore[attr-defined]
    if form.is_valid():
        with showing_errors(request, form):
            copied = copy_course(target=course, by=request.access.actor, **form.cleaned_data)
            if count := len(copied.made):
                text = ngettext("%(count)s assignment was copied.", "%(count)s assignments were copied.", count)
                messages.success(request, text % {"count": count})
            if copied.skipped:
                titles = ", ".join(each.title for each in copied.skipped)
                messages.info(request, _("Not copied, since this course has them: %(titles)s.") % {"titles": titles})
            elif not copied.made:
                messages.info(request, _("That course has no assignments."))
            return redirect(course)
    lead = _(
        "Copies every assignment of a course that you teach, with its instructions, files, rubric, settings and "
        "practice samples. No student, work or grade is copied."
    )
    return page(request, "form", form=form, heading=heading, lead=lead, button=_("Copy the assignments"))
