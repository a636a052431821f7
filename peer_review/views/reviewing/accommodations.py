"""Students who have extra days on every deadline."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from peer_review import permissions
from peer_review.domain.reviewing.accommodations import accommodations_in, set_accommodations
from peer_review.domain.reviewing.arrangements import find_students
from peer_review.models.reviewing import Accommodation
from peer_review.views.access import CourseRequest, course_view, page, showing_errors, submitted
from peer_review.views.forms import Form, field_of, posted_key
from peer_review.views.listing import Listing
from peer_review.views.reviewing.fields import TextArea


class AccommodationForm(Form):
    students = TextArea(
        label=gettext_lazy("Students"),
        help_text=gettext_lazy("One on each line: their id, email address or full name."),
        rows=4,
        longest=200_000,
    )
    extra_days = field_of(Accommodation, "extra_days", help_text=gettext_lazy("Both to hand in and to review."))


@course_view(permissions.is_instructor)
def accommodations(request: CourseRequest) -> HttpResponse:
    course, by = request.access.course, request.access.actor
    if "remove" in request.POST:
        student = get_object_or_404(course.raters, pk=posted_key(request, "remove"))
        set_accommodations(course, {student.pk: 0}, by=by)
        messages.success(request, _("Removed. Where the class's work was already due, the extra days still hold."))
        return redirect(request.get_full_path())
    form = AccommodationForm(*submitted(request), initial={"students": request.GET.get("student", "")})
    if form.is_valid():
        with showing_errors(request, form):
            names = list(filter(None, map(str.strip, form.cleaned_data["students"].splitlines())))
            days = dict.fromkeys(find_students(course, names).values(), form.cleaned_data["extra_days"])
            postponed = set_accommodations(course, days, by=by)
            messages.success(request, _("Saved."))
            for assignment in postponed:
                note = _("Grading of “%(title)s” now closes later, when the extra days are over.")
                messages.info(request, note % {"title": assignment.title})
            return redirect(request.path)
    listing = Listing(request)
    rows = listing.narrow(accommodations_in(course), person="student").select_related("student")
    listing.show(rows.order_by("student__sort_name", "pk"))
    return page(request, "reviewing/accommodations", form=form, listing=listing, rows=listing.page())
