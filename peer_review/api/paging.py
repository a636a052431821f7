"""Cursor paging. A page starts by a seek in an index, so the last is as quick as the first even among equal values."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Callable, Sequence
from typing import Annotated, Any, Generic, TypeVar

import msgspec
from django.db.models import Model, QuerySet
from django.utils.translation import gettext as _
from msgspec import UNSET, Meta, Struct, UnsetType

from consensus_grading.errors import InputError
from peer_review.api.endpoint import Call
from peer_review.api.shapes import Input, Key, Moment, Name, check_moment
from peer_review.conf import options

Item = TypeVar("Item")
Row = TypeVar("Row", bound=Model)

PageSize = Annotated[int, Meta(ge=1, le=1000)]
Cursor = Annotated[str, Meta(max_length=4000, description="Follow `next`, which sets this.")]
KINDS: dict[str, Any] = {"changed_at": Moment, "external_id": Name, "priority": float}


class PageQuery(Input):
    page_size: PageSize = 100
    cursor: Cursor | UnsetType = UNSET


class Page(Struct, Generic[Item]):
    results: list[Item]
    next: Annotated[str | None, Meta(description="The address of the next page, or null on the last.")]


def page_of(
    call: Call, rows: QuerySet[Row], query: Any, show: Callable[[Row], Item], order: tuple[str, ...] = ("pk",)
) -> Page[Item]:
    """`query` has PageQuery's fields. `order` is one unique field, or any field and then a unique one."""
    rows, wanted = rows.order_by(*order), query.page_size + 1
    names = [field.removeprefix("-") for field in order]
    found: list[Row] = []
    if query.cursor is UNSET:
        found += rows[:wanted]
    else:
        last = _read_cursor(query.cursor, names)
        # First the rest of the tie, then what follows it. Joined by OR, these would scan the tie from its start.
        for depth in reversed(range(len(order))):
            past = f"{names[depth]}__{'lt' if order[depth].startswith('-') else 'gt'}"
            if len(found) < wanted:
                tied = dict(zip(names[:depth], last, strict=False))
                found += rows.filter(**tied, **{past: last[depth]})[: wanted - len(found)]
    shown = found[: query.page_size]
    following = _address_after(call, [getattr(shown[-1], name) for name in names]) if len(found) == wanted else None
    return Page([show(row) for row in shown], following)


def cursor_after(last: Sequence[Any]) -> str:
    return urlsafe_b64encode(msgspec.json.encode(last)).decode()


def _read_cursor(cursor: str, names: list[str]) -> tuple[Any, ...]:
    kinds = tuple(KINDS.get(name, Key) for name in names)
    try:
        last: tuple[Any, ...] = msgspec.json.decode(urlsafe_b64decode(cursor), type=tuple[kinds])  # type: ignore[valid-type]
        check_moment(last[0])
    except (ValueError, msgspec.DecodeError):
        raise InputError(_("This cursor is not one of ours. Start again from the first page.")) from None
    return last


def _address_after(call: Call, last: list[Any]) -> str:
    query = call.request.query_params.copy()
    query["cursor"] = cursor_after(last)
    return call.request.build_absolute_uri(f"{options().SITE_URL}{call.request.path}?{query.urlencode()}")
