"""What staff's lists share: the search, the section and the other choices that `parts/toolbar.html` shows."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, TypeVar, cast

from django.core.paginator import Page
from django.db.models import Q, QuerySet
from django.http import HttpResponseRedirect, QueryDict
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from peer_review.db.cached_counts import Found, RememberedRows
from peer_review.db.names import folded
from peer_review.domain.people.names import mark_namesakes
from peer_review.domain.people.sections import (
    NO_SECTION,
    has_students_without_section,
    people_in,
    sections_in,
    stored_name,
    work_in,
)
from peer_review.models import Assignment
from peer_review.views.access import CourseRequest
from peer_review.views.paging import PAGE_SIZE, between, paged

# A search that matches more uses the first of them, and says so. That keeps it quick in any class.
MAX_MATCHES = 500
MAX_ASKED = 200  # characters

Rows = TypeVar("Rows", bound=QuerySet[Any])


def _asked(request: CourseRequest, name: str) -> str:
    """PostgreSQL refuses a NUL, and SQLite a very long pattern."""
    return request.GET.get(name, "").replace("\0", "")[:MAX_ASKED]


def chosen_section(request: CourseRequest) -> str:
    return _asked(request, "section")


def back_to(request: CourseRequest, name: str, *arguments: Any) -> HttpResponseRedirect:
    """Go to a page of this course, keeping the search, section, order and page that the form's address held."""
    address = reverse(f"peer_review:{name}", args=[request.access.course.slug, *arguments])
    return redirect(f"{address}?{request.GET.urlencode()}" if request.GET else address)


def place_in(request: CourseRequest, list_name: str, position: int) -> str:
    """The query for a link from a list to a submission's page, which goes through the same list from there."""
    query: QueryDict = request.GET.copy()
    query.pop("page", None)
    query["list"], query["at"] = list_name, str(position)
    return f"?{query.urlencode()}"


@dataclass(frozen=True)
class Choice:
    """One menu of the toolbar. Its first option is the default."""

    name: str
    label: str
    options: Mapping[str, Any]
    chosen: str

    @property
    def pairs(self) -> list[tuple[str, Any]]:
        """A template would take `options.items` for a section of that name."""
        return list(self.options.items())


class Listing:
    """Offer its choices, `narrow` the rows, put them in order and `show` them, then ask for a `page`.

    A list with a `name` gives each row its `place`, for links to a submission's page. Every row gets a
    `namesake_id`, for `parts/namesake.html`.
    """

    def __init__(self, request: CourseRequest, name: str = "", *, size: int = PAGE_SIZE, searchable: bool = True):
        self.request, self.name, self.size, self.searchable = request, name, size, searchable
        self.course, self.section = request.access.course, chosen_section(request)
        self.text = _asked(request, "q").strip() if searchable else ""
        self.matches_too_many = 0
        self.counted_at: datetime | None = None
        self._choices: list[Choice] = []

    def choose(self, name: str, label: str, options: Mapping[str, Any]) -> str:
        chosen = self.request.GET.get(name, "")
        chosen = chosen if chosen in options else next(iter(options))
        self._choices.append(Choice(name, label, options, chosen))
        return chosen

    @cached_property
    def choices(self) -> list[Choice]:
        # A section that has emptied since the address was made must still show as the reason for an empty list.
        sections = {name: name for name in (*sections_in(self.course), self.section) if name}
        if self.section == NO_SECTION or (sections and has_students_without_section(self.course)):
            sections[NO_SECTION] = _("No section")
        by_section = Choice("section", _("Section"), {"": pgettext("sections", "All"), **sections}, self.section)
        return [by_section, *self._choices] if sections else self._choices

    @property
    def is_narrowed(self) -> bool:
        """To some people, by a search or a section."""
        return bool(self.text or self.section)

    @property
    def is_filtered(self) -> bool:
        return self.is_narrowed or any(each.chosen != next(iter(each.options)) for each in self._choices)

    @property
    def is_of_work(self) -> bool:
        return bool(self._work)

    def narrow(self, rows: Rows, *, person: str = "", work: str = "") -> Rows:
        """`person` and `work` are the paths from a row to these, or "pk". With both, the work gives the section."""
        self._person, self._work = person, work
        if self.section and work:
            rows = rows.filter(work_in(self.course, self.section, work))
        elif self.section:
            rows = rows.filter(people_in(self.section, person))
        if self.text:
            found = Q()
            if person:
                found |= self._matches(person, self.course.raters.all())
            if work and self.request.assignment:
                found |= self._matches(work, self.request.assignment.submissions.all())
            rows = rows.filter(found)
        return rows

    def _matches(self, path: str, among: QuerySet[Any]) -> Q:
        for word in folded(self.text).replace(",", " ").split() or [self.text]:
            among = among.filter(search_text__contains=word)
        keys = list(among.order_by("search_text", "pk").values_list("pk", flat=True)[: MAX_MATCHES + 1])
        if len(keys) > MAX_MATCHES:
            self.matches_too_many = MAX_MATCHES
        if path == "pk":
            # A page adds its own keys, and given two such lists PostgreSQL would read the whole class.
            return Q(pk__in=among.model._base_manager.filter(pk__in=keys[:MAX_MATCHES]).values("pk"))
        return Q(**{f"{path}__in": keys[:MAX_MATCHES]})

    def show(self, rows: QuerySet[Any], count: Callable[[QuerySet[Any]], int] | None = None) -> "Listing":
        """`rows` must be in a total order. `count` may give a number that it has kept."""
        self.total = count(rows) if count and not self.text else rows.count()
        # Naming the owner once more lets the database read the index of names in order.
        first = str(rows.query.order_by[0]).removeprefix("-")
        if first == f"{self._work}__sort_name" and not self.text:
            rows = rows.filter(**{f"{self._work}__assignment": self.request.assignment})
        elif first == f"{self._person}__sort_name" and not self.text:
            rows = rows.filter(**{f"{self._person}__course": self.course})
        self._rows = rows
        return self

    def show_found(self, found: Found, rows: QuerySet[Any]) -> "Listing":
        """`rows` are those that were found, narrowed and in order."""
        self.counted_at = found.at
        if (totals := found.totals) is None:
            return self.show(rows)
        total = totals.by_section.get(stored_name(self.section), 0) if self.section else totals.in_class
        return self.show(rows, lambda _rows: total)

    def show_people(
        self, people: QuerySet[Any] | RememberedRows, count: Callable[[QuerySet[Any]], int] | None = None
    ) -> "Listing":
        """Narrowed, and by name."""
        if isinstance(people, QuerySet):
            return self.show(self.narrow(people, person="pk").order_by("sort_name", "pk"), count)
        found = people.latest(cast("Assignment", self.request.assignment))
        return self.show_found(found, self.narrow(found.rows, person="pk").order_by("sort_name", "pk"))

    def page(self) -> "Page[Any]":
        rows = paged(self.request, self._rows, self.size, total=self.total)
        for position, row in enumerate(rows.object_list if self.name else (), rows.start_index() - 1):
            row.place = place_in(self.request, self.name, position)
        mark_namesakes(self.course, rows.object_list, f"{self._work}__authors" if self._work else self._person)
        return rows

    def keys(self, start: int, stop: int) -> list[int]:
        """Of the rows at these positions: their work's if they have one, or else their person's."""
        return between(self._rows.values_list(self._work or self._person, flat=True), start, stop, self.total)
