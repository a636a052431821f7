"""Sorted, paged tables whose last page is as quick as their first."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import Case, Q, QuerySet, When
from django.http import HttpRequest

PAGE_SIZE = 50


def paged(request: HttpRequest, rows: QuerySet[Any], size: int = PAGE_SIZE, *, total: int | None = None) -> "Page[Any]":
    """The page that `?page=` names. `rows` must be in a total order. Give their `total` if it is known."""
    current = paged_values(request, rows.values_list("pk", flat=True), size, rows.count() if total is None else total)
    current.object_list = list(rows.filter(pk__in=current.object_list))
    return current


def paged_values(request: HttpRequest, values: QuerySet[Any, Any], size: int, total: int) -> "Page[Any]":
    current: Page[Any] = Paginator(range(total), size).get_page(request.GET.get("page"))
    current.object_list = between(values, (current.number - 1) * size, current.number * size, total)
    return current


def between(keys: QuerySet[Any, Any], start: int, stop: int, total: int) -> list[Any]:
    """Skipping rows costs time, so skip over keys alone, and from the nearer end."""
    stop = min(stop, total)
    if start <= total - stop:
        return list(keys[start:stop])
    return list(keys.reverse()[total - stop : total - start])[::-1]


@dataclass(frozen=True)
class Sorting:
    """For the `sort_heading` tag. `key` is a column's name, after a minus sign when descending."""

    key: str
    order: tuple[str, ...]


def sorting(request: HttpRequest, columns: Mapping[str, str], default: str) -> Sorting:
    """Read `?sort=`. `columns` maps each column's name to its lookups, with spaces between them."""
    key = request.GET.get("sort", default)
    if key.removeprefix("-") not in columns:
        key = default
    sign = "-" if key.startswith("-") else ""
    return Sorting(key, tuple(sign + lookup for lookup in (*columns[key.removeprefix("-")].split(), "pk")))


def waiting_first(waiting: Q) -> Case:
    return Case(When(waiting, then=0), default=1)
