"""The OpenAPI document, drawn from the operations' own annotations."""

import inspect
import re
from functools import cache
from typing import Any

import msgspec

from peer_review.api.endpoint import FILE, Operation, shapes_of, statuses_of
from peer_review.api.errors import CODES, Error
from peer_review.api.routes import ROUTES

PARAMETER = re.compile(r"<(\w+):(\w+)>")
REFERENCE = "#/components/schemas/{name}"
SUCCESSES = {200: "Done.", 201: "Made.", 202: "Started in the background.", 204: "Done."}
Json = dict[str, Any]


@cache
def document() -> Json:
    """Without `servers`, which depends on where a host has put us."""
    operations = [
        (str(each.pattern), method, operation)
        for each in ROUTES
        for method, operation in each.callback.view_initkwargs["operations"].items()  # type: ignore[attr-defined]
    ]
    shapes = [Error] + [
        shape for *_, each in operations for name, shape in shapes_of(each).items() if name in ("body", "return")
    ]
    described, components = msgspec.json.schema_components(shapes, ref_template=REFERENCE)
    paths: dict[str, Json] = {}
    for address, method, operation in operations:
        entry = _describe(address, operation, lambda shape: described[shapes.index(shape)])
        paths.setdefault("/" + PARAMETER.sub(r"{\2}", address), {})[method] = entry
    return {
        "openapi": "3.1.0",
        "info": {"title": "Consensus Grading", "version": "1", "description": "Peer ratings in, fairer grades out."},
        "security": [{"token": []}],
        "paths": paths,
        "components": {"schemas": components, "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
    }


def _content(schema: Json) -> Json:
    if "contentEncoding" in schema:  # How msgspec describes bytes.
        return {"content": {FILE: {"schema": {"type": "string", "format": "binary"}}}}
    return {"content": {"application/json": {"schema": schema}}}


def _describe(address: str, operation: Operation, schema_of: Any) -> Json:
    shapes = shapes_of(operation)
    summary, _gap, description = inspect.cleandoc(operation.__doc__ or "").partition("\n\n")
    answer = {} if shapes["return"] is type(None) else _content(schema_of(shapes["return"]))
    responses = {str(status): {"description": SUCCESSES[status]} | answer for status in statuses_of(operation)}
    for status, meaning in CODES.values():
        responses.setdefault(str(status), {"description": meaning} | _content(schema_of(Error)))
    entry = {
        "operationId": operation.__name__,
        "tags": [str(inspect.getdoc(inspect.getmodule(operation))).removesuffix(".")],
        "summary": summary,
        "description": " ".join(description.split()),
        "parameters": _path_parameters(address) + _query_parameters(shapes["query"]),
        "responses": responses,
    }
    if body := shapes.get("body"):
        is_object = isinstance(body, type) and issubclass(body, msgspec.Struct)
        needed = not is_object or any(field.required for field in msgspec.structs.fields(body))
        entry["requestBody"] = {"required": needed} | _content(schema_of(body))
    return entry


def _path_parameters(address: str) -> list[Json]:
    ours = {"type": "integer", "minimum": 0, "description": "The `id` that we gave it."}
    theirs = {"type": "string", "minLength": 1, "description": "Your own id, percent-encoded."}
    return [
        {"name": name, "in": "path", "required": True, "schema": ours if kind == "int" else theirs}
        for kind, name in PARAMETER.findall(address)
    ]


def _query_parameters(shape: Any) -> list[Json]:
    _reference, parts = msgspec.json.schema_components([shape], ref_template="{name}")
    parameters = []
    for name, schema in parts[shape.__name__]["properties"].items():
        choices = parts[schema.pop("$ref")] if "$ref" in schema else {}
        required = name in parts[shape.__name__]["required"]
        parameters.append({"name": name, "in": "query", "required": required, "schema": choices | schema})
    return parameters
