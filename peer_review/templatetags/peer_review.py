"""How pages show numbers, tabs and sortable headings."""

from datetime import datetime
from decimal import Decimal
from typing import Any

from django import template
from django.template.defaultfilters import floatformat
from django.urls import reverse
from django.utils.html import format_html

from peer_review.domain.moments import spell_moment
from peer_review.models import Assignment
from peer_review.models.reviewing import Plan
from peer_review.views.paging import Sorting

register = template.Library()


@register.filter
def points(value: float | Decimal | None, assignment: Assignment | None = None) -> str:
    """With the assignment's number of decimals, so that a column lines up."""
    if value is None or isinstance(value, str):
        return "–"
    return floatformat(value, assignment.decimals if assignment else 2).replace("-", "−")


@register.filter
def part(plan: Plan, name: str) -> list[str]:
    """For `include`: a part of a peer review's page, from its kind's own folder of templates if that has one."""
    return [f"peer_review/{folder}/{name}.html" for folder in (plan.kind, "reviewing")]


@register.filter
def signed(value: float | Decimal | None, assignment: Assignment | None = None) -> str:
    text = points(value, assignment)
    return f"+{text}" if value and value > 0 and text.strip("0.,") else text


@register.filter
def number(value: float | Decimal | None) -> str:
    """A score as someone would type it: 7, or 7.5."""
    if value is None or isinstance(value, str):
        return "–"
    places = len(f"{value:.4f}".rstrip("0").partition(".")[2])
    return floatformat(value, places).replace("-", "−")


@register.filter
def percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.0%}"


@register.simple_tag(takes_context=True)
def tab(context: template.Context, name: str, label: str, *arguments: Any, filled: bool = True, also: str = "") -> str:
    """A navigation link to a page of this course. One with nothing to show has a link only while it is open.

    It is marked as open on the pages under its address, and on those that `also` names.
    """
    address = reverse(f"peer_review:{name}", args=[context["course"].slug, *arguments])
    here = context["request"].path
    current = here == address or (here.startswith(address) and name not in ("course", "assignment"))
    current = current or getattr(context["request"].resolver_match, "url_name", None) in also.split()
    if not filled and not current:
        return ""
    return format_html('<a href="{}" aria-current="{}">{}</a>', address, "page" if current else "false", label)


@register.simple_tag(takes_context=True)
def sort_heading(context: template.Context, name: str, label: str, css_class: str = "") -> str:
    """A table heading that sorts by its column. The view passes `sort`, and maybe an `anchor`."""
    sort: Sorting = context["sort"]
    direction = {name: "ascending", f"-{name}": "descending"}.get(sort.key, "none")
    query = context["request"].GET.copy()
    query["sort"] = f"-{name}" if direction == "ascending" else name
    query.pop("page", None)
    markup = '<th scope="col" class="{}" aria-sort="{}"><a href="?{}{}">{}</a></th>'
    anchor = f"#{context['anchor']}" if "anchor" in context else ""
    return format_html(markup, css_class, direction, query.urlencode(), anchor, label)


@register.filter(expects_localtime=True)
def moment(value: datetime | None) -> str:
    """A date and time in the course's time zone, which is named."""
    return spell_moment(value) if value else ""
