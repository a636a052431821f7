"""Between a form and its drafts. Whatever is posted is saved first, so that no refusal loses it."""

from dataclasses import dataclass
from datetime import datetime

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.crypto import get_random_string
from django.utils.translation import gettext as _

from peer_review.domain.reviewing.drafts import Drafts, Values, version_of
from peer_review.views.access import CourseRequest
from peer_review.views.reader.fields import PassagesField
from peer_review.views.reviewing.fields import plain_text


@dataclass(frozen=True)
class Version:
    """The text of a draft that the form does not hold, under each field's label."""

    saved_at: datetime
    texts: list[tuple[str, str]]


class Drafting:
    """`handed_in` are the form's values as they stand without any draft, and `since` is when they were handed in."""

    def __init__(
        self, request: CourseRequest, drafts: Drafts, form: forms.Form, handed_in: Values, since: datetime | None
    ) -> None:
        self.request, self.drafts, self.form, self.handed_in = request, drafts, form, handed_in
        self.writer = str(drafts.student.pk)
        self.tab = plain_text(request.POST.get("tab", ""))[:40] or get_random_string(20)
        self.started_from = request.POST.get("started_from", "")
        self.values, self.has_changes = handed_in, False
        if request.method == "POST":
            self._keep_posted()
        elif (draft := drafts.newest_first().first()) and (since is None or draft.saved_at > since):
            self.values, self.started_from = draft.values, version_of(draft)
            self.has_changes = draft.values != handed_in
        form.initial = dict(self.values)

    def _keep_posted(self) -> None:
        # Someone else may have signed in on this browser since the page was opened.
        if self.request.POST.get("writer", self.writer) != self.writer:
            raise PermissionDenied
        names = [name for name in self.form.fields if name not in ("files", "remove")]
        self.values = {name: text for name in names if (text := plain_text(self.request.POST.get(name, "")))}
        self.drafts.save(self.values, self.tab, self.started_from)

    def answer_to_saving(self) -> HttpResponse | None:
        """The response, if saving the draft was all that the request asked for."""
        if self.request.POST.get("draft") == "quietly":
            return HttpResponse(status=204)
        if "draft" in self.request.POST:
            messages.success(self.request, _("Draft saved."))
            return redirect(self.request.path)
        return None

    def finish(self) -> None:
        self.drafts.discard(self.tab)

    def other_versions(self) -> list[Version]:
        return self._versions(self.values)

    def unsent_versions(self) -> list[Version]:
        return self._versions(self.handed_in)

    def _in_words(self, name: str, value: str) -> str:
        field = self.form.fields.get(name)
        return field.in_words(value) if isinstance(field, PassagesField) else value

    def _versions(self, shown: Values) -> list[Version]:
        """Drafts with words that are not on the page already."""
        labels = {name: str(field.label) for name, field in self.form.fields.items()}
        versions, seen = [], set(shown.values())
        for draft in self.drafts.newest_first():
            words = {name: text for name, text in draft.values.items() if not name.startswith(("score_", "replaces"))}
            unseen = {name: self._in_words(name, text) for name, text in words.items() if text not in seen}
            if texts := [(labels.get(name, ""), text) for name, text in unseen.items() if text]:
                versions.append(Version(draft.saved_at, texts))
                seen.update(words.values())
        return versions
