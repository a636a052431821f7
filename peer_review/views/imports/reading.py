"""What the previews of all uploads share: the choice of sheet and encoding, and what each column is."""

import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

from django import forms
from django.http import Http404
from django.utils.translation import gettext as _

from consensus_grading.errors import InputError
from consensus_grading.files.options import Choice, ReadOptions
from consensus_grading.files.sheet import SeveralSheets, Sheet, open_sheet
from peer_review.domain.imports.uploads import MAX_CELLS
from peer_review.models.imports import Upload
from peer_review.views.access import CourseRequest, Gone
from peer_review.views.forms import Form

FILE_TYPES = ".csv,.tsv,.txt,.xlsx,.xls,.xlsm,.ods"
COLUMNS_SHOWN = 80
ROWS_SHOWN = 6


@dataclass(frozen=True)
class Guess:
    """What each column is taken for. `grid` is None where the file could not be one."""

    sheet: Sheet
    columns: Mapping[str, Sequence[str]]
    grid: bool | None = None


Guesser = Callable[[Sheet, ReadOptions], Guess]


def file_field(label: Any, **arguments: Any) -> forms.FileField:
    return forms.FileField(label=label, widget=forms.FileInput(attrs={"accept": FILE_TYPES}), **arguments)


def find_upload(request: CourseRequest, key: int, *kinds: str) -> Upload:
    upload = request.access.course.uploads.select_related("assignment").filter(pk=key, kind__in=kinds).first()
    if upload is None:
        reason = _("An uploaded file is deleted once it is imported, or after two hours. What you imported stays.")
        raise Gone(_("This file is no longer kept"), reason)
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


def _posted_choices(text: str) -> list[Choice]:
    with suppress(ValueError, TypeError, RecursionError):
        return [(str(name), str(value)) for name, value in json.loads(text)]
    return []


class Reading:
    """An upload opened with the choices posted so far, and the form that shows them. `sheet` is None on `problems`.

    Only what the person changed or answered is a choice. The rest is worked out again, so its doubts are still asked.
    """

    def __init__(self, upload: Upload, posted: Mapping[str, Any], roles: Mapping[str, str], guess: Guesser) -> None:
        self.form, self.problems = Form(), list[str]()
        self.sheet: Sheet | None = None
        self.has_choices = False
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
            try:
                self._choose(self.sheet, posted, roles, guess)
            except InputError as error:
                self.problems = error.problems

    def add(self, name: str, field: forms.Field) -> forms.BoundField:
        self.form.fields[name] = field
        return self.form[name]

    def _choose(self, sheet: Sheet, posted: Mapping[str, Any], roles: Mapping[str, str], guess: Guesser) -> None:
        # Under another sheet or encoding, earlier choices would name columns that are not there.
        kept = field_name("choices", list(sheet.columns))
        choices = _posted_choices(posted.get(kept, ""))
        shown = guess(sheet, self.options.choosing(choices))
        if kept in posted and (changed := _after_changes(choices, shown, posted, roles)) != choices:
            choices = changed
        elif kept in posted:
            choices += _posted_choices(posted.get("answer", ""))
        self.options = self.options.choosing(choices)
        if json.dumps(choices) != posted.get(kept, "[]"):
            shown = guess(sheet, self.options)
        self.add(kept, forms.CharField(initial=json.dumps(choices), widget=forms.HiddenInput))
        self.has_choices = bool(choices)
        offered = [("", _("Not used")), *roles.items()]
        for heading, role in _roles_shown(shown).items():
            field = forms.ChoiceField(label=heading, choices=offered, initial=role, required=False)
            self.columns.append(
                {"field": self.add(field_name("column", heading), field), "examples": shown.sheet.samples(heading)}
            )
        if shown.grid is not None:
            label = _("This is a grid: each score column is one submission, or one reviewer")
            self.settings.insert(
                0, self.add("grid", forms.BooleanField(label=label, initial=shown.grid, required=False))
            )


def _roles_shown(guess: Guess) -> dict[str, str]:
    role_of = {heading: role for role, headings in guess.columns.items() for heading in headings}
    return {heading: role_of.get(heading, "") for heading in list(guess.sheet.columns)[:COLUMNS_SHOWN] if guess.columns}


def _after_changes(
    choices: list[Choice], shown: Guess, posted: Mapping[str, Any], roles: Mapping[str, str]
) -> list[Choice]:
    """Fixes the columns of each role that gained or lost one."""
    before = _roles_shown(shown)
    after = {heading: posted.get(field_name("column", heading), role) for heading, role in before.items()}
    moved = [heading for heading in before if after[heading] != before[heading] and after[heading] in ("", *roles)]
    touched = {role for heading in moved for role in (before[heading], after[heading]) if role}
    choices = [
        (name, value)
        for name, value in choices
        if not (name == "column" and value.partition("=")[0] in touched) and not (name == "ignore" and value in moved)
    ]
    for role in sorted(touched):
        stay = [heading for heading in shown.columns.get(role, ()) if heading not in moved]
        headings = [h for h in shown.sheet.columns if h in stay or (h in moved and after[h] == role)]
        choices += [("column", f"{role}={heading}") for heading in headings or [""]]
    choices += [("ignore", heading) for heading in moved if not after[heading]]
    if shown.grid is not None and ("grid" in posted) != shown.grid:
        choices.append(("grid", "true" if "grid" in posted else "false"))
    return choices
