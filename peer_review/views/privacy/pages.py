import json
import shutil
import tempfile
import zipfile

from django import forms
from django.contrib import messages
from django.http import FileResponse, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from peer_review import permissions
from peer_review.domain import audit
from peer_review.domain.courses.deletion import delete_course
from peer_review.domain.privacy import erase_person, export_person, files_of
from peer_review.models import Rater
from peer_review.models.base import ERASED
from peer_review.views.access import CourseRequest, Gone, course_view, page, showing_errors, submitted
from peer_review.views.forms import Form


class ConfirmationForm(Form):
    typed = forms.CharField(widget=forms.TextInput(attrs={"autocomplete": "off"}))

    def __init__(self, request: CourseRequest, wanted: str) -> None:
        super().__init__(*submitted(request))
        self.wanted = wanted
        self.fields["typed"].label = _("Type “%(text)s” to confirm") % {"text": wanted}

    def clean_typed(self) -> str:
        if self.cleaned_data["typed"] != self.wanted.strip():
            raise forms.ValidationError(_("That does not match."))
        return self.wanted


@course_view(permissions.is_instructor)
@require_POST
def export(request: CourseRequest, person: Rater) -> FileResponse:
    audit.record("export_person", person.course, request.access.actor, person=person.pk)
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("data.json", json.dumps(export_person(person), indent=2, ensure_ascii=False))
        for path, upload in files_of(person).items():
            with upload.open("rb") as source, archive.open(path, "w") as target:
                shutil.copyfileobj(source, target)
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=f"person-{person.pk}.zip")


@course_view(permissions.is_instructor)
def erase(request: CourseRequest, person: Rater) -> HttpResponse:
    if person.external_id.startswith(ERASED):
        raise Gone(_("This person is already erased"), _("Only the scores that they gave are left, without a name."))
    form, heading = ConfirmationForm(request, person.external_id), _("Erase %(person)s?") % {"person": person}
    if form.is_valid():
        with showing_errors(request, form):
            erase_person(person, by=request.access.actor)
            messages.success(request, _("The person was erased."))
            return redirect("peer_review:people", request.access.course.slug)
    lead = _(
        "Their name, ids, work and comments are deleted for good, and they lose their grades. "
        "The scores that they gave stay, without a name, so nobody else's grade moves."
    )
    if person.lti_deliveries.exists():
        lead += " " + _("Their grades and feedback in the LMS stay there until you remove them.")
    return page(request, "form", form=form, heading=heading, lead=lead, button=_("Erase for good"), danger=True)


@course_view(permissions.is_instructor)
def delete(request: CourseRequest) -> HttpResponse:
    form = ConfirmationForm(request, request.access.course.slug)
    if form.is_valid():
        delete_course(request.access.course)
        messages.success(request, _("The course is closed to everyone, and its data is being deleted."))
        return redirect("peer_review:index")
    lead = _("Every assignment, submission, rating and grade is deleted for good. Export what you need first.")
    heading = _("Delete this course?")
    return page(request, "form", form=form, heading=heading, lead=lead, button=_("Delete for good"), danger=True)
