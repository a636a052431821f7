"""What the previews of all uploads share: the choice of sheet and encoding, and what each column is."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from hashlib import sha256
from typing import Any

from django import forms
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from consensus_grading.errors import InputError
from consensus_grading.files.sheet import ReadOptions, SeveralSheets, Sheet, open_sheet
from peer_review.domain.imports.uploads import MAX_CELLS
from peer_review.models.imports import Upload
from peer_review.views.access import CourseRequest
from peer_review.views.forms import Form

FILE_TYPES = ".csv,.tsv,.txt,.xlsx,.xls,.xlsm,.ods"
COLUMNS_SHOWN = 80
ROWS_SHOWN = 6

Guess = Callable[[Sheet, ReadOptions], ReadOptions]


def file_field(label: Any, **arguments: Any) -> forms.FileField:
    return forms.FileField(label=label, widget=forms.FileInput(attrs={"accept": FILE_TYPES}), **arguments)


def find_upload(request: CourseRequest, key: int, *kinds: str) -> Upload:
    upload = get_object_or_404(request.access.course.uploads.select_related("assignment"), pk=key, kind__in=kinds)
    if request.assignment not in (None, upload.assignment):
        raise Http404
    request.assignment = upload.assignment
    return upload


def field_name(prefix: str, text: Any) -> str:
    """Named after what it is about, so that an answer never moves to another column when the reading changes."""
    return f"{prefix}_{sha256(repr(text).encode()).hexdigest()[:12]}"


def _encodings() -> list[tuple[str, str]]:
    return [
        ("", _("Detect automatically")),
        ("cp1250", _("Central European")),
        ("cp1251", _("Cyrillic")),
        ("cp1253", _("Greek")),
        ("cp1254", _("Turkish")),
        ("cp1255", _("Hebrew")),
        ("cp1256", _("Arabic")),
        ("gb18030", _("Simplified Chinese")),
        ("cp950", _("Traditional Chinese")),
        ("cp932", _("Japanese")),
        ("cp949", _("Korean")),
        ("mac_roman", _("Western, from an old Mac")),
    ]


class Reading:
    """An upload opened with the choices posted so far, and the form that shows them. `sheet` is None on `problems`."""

    def __init__(self, upload: Upload, posted: Mapping[str, Any], roles: Mapping[str, str], guess: Guess) -> None:
        self.form, self.problems = Form(), list[str]()
        self.sheet: Sheet | None = None
        self.columns: list[dict[str, Any]] = []
        self.options = ReadOptions(posted.get("encoding") or None, posted.get("sheet") or None, max_cells=MAX_CELLS)
        names: Sequence[str] = ()
        try:
            self.sheet = open_sheet(bytes(upload.content), self.options)
            names = self.sheet.sheet_names
        except InputError as error:
            self.problems = error.problems
            names = error.names if isinstance(error, SeveralSheets) else ()
        self.settings = []
        if len(names) > 1:
            self.settings.append(
                self.add("sheet", forms.ChoiceField(label=_("Sheet"), choices=[(n, n) for n in names]))
            )
        elif not names:
            field = forms.ChoiceField(label=_("Encoding"), choices=_encodings(), initial=self.options.encoding)
            field.required, field.help_text = (
                False,
                _("Change it if letters with accents or in other scripts look wrong."),
            )
            self.settings.append(self.add("encoding", field))
        if self.sheet:
            self._map_columns(self.sheet, posted, roles, guess)

    def add(self, name: str, field: forms.Field) -> forms.BoundField:
        self.form.fields[name] = field
        return self.form[name]

    def _map_columns(self, sheet: Sheet, posted: Mapping[str, Any], roles: Mapping[str, str], guess: Guess) -> None:
        guessed = guess(sheet, self.options)
        role_of = {heading: role for role, headings in guessed.columns.items() for heading in headings}
        choices = [("", _("Not used")), *roles.items()]
        for heading in list(sheet.columns)[:COLUMNS_SHOWN]:
            name = field_name("column", heading)
            role_of[heading] = posted.get(name, role_of.get(heading, ""))
            field = forms.ChoiceField(label=heading, choices=choices, initial=role_of[heading], required=False)
            examples = sheet.columns[heading].head(50).drop_nulls().unique(maintain_order=True).head(3).to_list()
            self.columns.append({"field": self.add(name, field), "examples": examples})
        columns = {role: [heading for heading in sheet.columns if role_of.get(heading) == role] for role in roles}
        self.options = replace(guessed, columns=columns)
