"""Students who must not review each other."""

import re

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from peer_review import permissions
from peer_review.domain.reviewing import arrangements
from peer_review.models.reviewing import KeptApart
from peer_review.views.access import CourseRequest, course_view, page, showing_errors, submitted
from peer_review.views.forms import Form
from peer_review.views.listing import Listing

HOW_TO_NAME = gettext_lazy("Their id, email address or full name.")


def _to_remove(request: CourseRequest) -> int | None:
    key = request.POST.get("remove", "")
    return int(key) if re.fullmatch(r"[0-9]{1,9}", key) else None


class PairForm(Form):
    one = forms.CharField(label=gettext_lazy("One student"), help_text=HOW_TO_NAME, max_length=255)
    other = forms.CharField(label=gettext_lazy("The other student"), max_length=255)


@course_view(permissions.is_instructor)
def kept_apart(request: CourseRequest) -> HttpResponse:
    course, by = request.access.course, request.access.actor
    pairs = KeptApart.objects.filter(first__course=course).select_related("first", "second")
    if key := _to_remove(request):
        arrangements.allow_together(get_object_or_404(pairs, pk=key), by=by)
        return redirect(request.get_full_path())
    form = PairForm(*submitted(request))
    if form.is_valid():
        with showing_errors(request, form):
            names = list(form.cleaned_data.values())
            keys = arrangements.find_students(course, names)
            arrangements.keep_apart(*(course.raters.get(pk=keys[name]) for name in names), by=by)
            messages.success(request, _("Saved."))
            return redirect(request.path)
    listing = Listing(request)
    either = listing.narrow(pairs, person="second") | listing.narrow(pairs, person="first")
    # Pairs are few. Given their keys, PostgreSQL sorts them, and does not walk the class in order to find them.
    either = pairs.filter(pk__in=list(either.values_list("pk", flat=True)))
    rows = listing.show(either.order_by("first__sort_name", "pk")).page()
    return page(request, "reviewing/kept_apart", form=form, listing=listing, rows=rows)
