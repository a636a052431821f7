"""The addresses that need no token: the schema, and the same as a page that needs no script or network."""

import re
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_safe
from msgspec import to_builtins
from rest_framework.exceptions import NotFound

from peer_review.api.errors import CODES, error_for
from peer_review.api.openapi import Json, document
from peer_review.conf import options

LIMITS = {"minimum": "from", "maximum": "to", "maxLength": "longest", "maxItems": "at most"}


def _base() -> str:
    return reverse("peer_review:api_schema").removesuffix("/schema/")


@login_not_required
@require_safe
def schema(request: HttpRequest) -> HttpResponse:
    return JsonResponse(document() | {"servers": [{"url": _base()}]})


@login_not_required
@csrf_exempt
def unknown(request: HttpRequest, address: str) -> HttpResponse:
    cause = NotFound(_("There is no such address. Each one ends with a slash, and docs/ lists them."))
    return JsonResponse(to_builtins(error_for(cause)), status=404)


@login_not_required
@require_safe
def docs(request: HttpRequest) -> HttpResponse:
    groups: dict[str, list[Json]] = {}
    for address, methods in document()["paths"].items():
        for method, operation in methods.items():
            groups.setdefault(operation["tags"][0], []).append(_operation(method, address, operation))
    named = sorted(document()["components"]["schemas"].items())
    shapes = {name: _shape(shape) for name, shape in named if "properties" in shape}
    context = {
        "base_template": options().BASE_TEMPLATE,
        "base": _base(),
        "groups": groups,
        "shapes": shapes,
        "errors": [(code, status, _with_code(meaning)) for code, (status, meaning) in CODES.items()],
    }
    return render(request, "peer_review/api/reference.html", context)


def _with_code(text: str) -> SafeString:
    return mark_safe(re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text)))


def _operation(method: str, address: str, operation: Json) -> Json:
    def carried(part: Json) -> SafeString | None:
        return _kind(next(iter(part["content"].values()))["schema"]) if "content" in part else None

    status, answer = next(iter(operation["responses"].items()))
    return {
        "method": method.upper(),
        "address": address.removeprefix("/"),
        "summary": operation["summary"],
        "description": _with_code(operation["description"]),
        "parameters": [_field(each["name"], each["schema"], each["required"]) for each in operation["parameters"]],
        "body": carried(operation.get("requestBody", {})),
        "status": status,
        "answer": carried(answer),
    }


def _shape(shape: Json) -> Json:
    fields = [_field(name, schema, name in shape["required"]) for name, schema in shape["properties"].items()]
    return {"title": shape["title"], "fields": fields}


def _field(name: str, schema: Json, required: bool) -> Json:
    notes = [part["description"] for part in (schema, *schema.get("anyOf", ())) if "description" in part]
    if schema.get("default") not in (None, "", [], {}):
        notes.append(f"The default is `{str(schema['default']).replace('False', 'false')}`.")
    return {"name": name, "kind": _kind(schema), "required": required, "note": _with_code(" ".join(notes))}


def _kind(schema: Any) -> SafeString:
    """A type in words, with links to the objects in it. Every part of it comes from our own source."""
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        named = document()["components"]["schemas"][name]
        words = _kind(named) if "enum" in named else f'<a href="#{name}">{named["title"]}</a>'
    elif "anyOf" in schema:
        words = " or ".join(map(_kind, schema["anyOf"]))
    elif "enum" in schema:
        words = ", ".join(f"<code>{escape(value)}</code>" for value in schema["enum"])
    else:
        words = f"list of {_kind(schema['items'])}" if "items" in schema else schema.get("format", schema["type"])
        if limits := [f"{word} {schema[key]:,}" for key, word in LIMITS.items() if 0 < schema.get(key, 0) < 2**53]:
            words += f" ({' '.join(limits)})"
    return mark_safe(words)
