"""Turning a request's body and query into typed values, in bounded time and memory."""

from typing import Any, get_args, get_origin

import msgspec
from django.utils.translation import gettext as _
from rest_framework.exceptions import UnsupportedMediaType
from rest_framework.request import Request

from consensus_grading.errors import InputError
from peer_review.api.errors import TooLarge
from peer_review.domain.ratings.intake import MAX_PROBLEMS

MAX_BODY_BYTES = 32 * 1024 * 1024
# Each value takes far more memory than the bytes that spell it. Commas bound their number before any is built.
MAX_COMMAS = 1_000_000
# A message quotes the name of an unknown field, which can be as long as the body.
MESSAGE_LENGTH = 300


def read_body(request: Request, shape: Any) -> Any:
    """`shape` is an Input, an annotated list of them, or `bytes` for a file."""
    if shape is bytes:
        return _bytes_of(request)
    body = _json_of(request)
    try:
        if get_origin(shape) is None:
            return msgspec.json.decode(body, type=shape)
        return _read_rows(body, shape)
    except RecursionError:
        raise InputError(_("The JSON is nested too deeply.")) from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InputError(str(error)[:MESSAGE_LENGTH]) from None


def _bytes_of(request: Request) -> bytes:
    if request.stream is None:
        if "Transfer-Encoding" in request.headers:
            raise InputError(_("Send the body with a Content-Length header."))
        return b""
    if int(request.META["CONTENT_LENGTH"]) > MAX_BODY_BYTES:
        raise TooLarge(_("A body holds at most %(most)s MB. Send it in parts.") % {"most": MAX_BODY_BYTES >> 20})
    body: bytes = request.stream.read(MAX_BODY_BYTES)
    return body


def _json_of(request: Request) -> bytes:
    """An empty body reads as an empty object."""
    body = _bytes_of(request)
    if body and request.content_type.partition(";")[0].strip().lower() != "application/json":
        raise UnsupportedMediaType("", _("Send JSON, with the header Content-Type: application/json."))
    if body.count(b",") > MAX_COMMAS:
        raise TooLarge(_("The body holds too many values. Send it in parts."))
    return body.removeprefix(b"\xef\xbb\xbf") or b"{}"


def _read_rows(body: bytes, shape: Any) -> list[Any]:
    """Row by row, so that every faulty one is named."""
    listed, limits = get_args(shape)
    texts = msgspec.json.decode(body, type=list[msgspec.Raw])
    if len(texts) > limits.max_length:
        raise InputError(_("A call takes at most %(most)s rows. Send them in parts.") % {"most": limits.max_length})
    decode = msgspec.json.Decoder(get_args(listed)[0]).decode
    rows, problems = [], []
    for number, text in enumerate(texts, 1):
        try:
            rows.append(decode(text))
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            problems.append(_("Row %(row)s: %(cause)s") % {"row": number, "cause": str(error)[:MESSAGE_LENGTH]})
            if len(problems) == MAX_PROBLEMS:
                break
    if problems:
        raise InputError(problems)
    return rows


def read_query(request: Request, shape: Any) -> Any:
    query = request.query_params
    lists = {field.name for field in msgspec.structs.fields(shape) if field.default_factory is list}
    if repeated := [name for name in query if len(query.getlist(name)) > 1 and name not in lists]:
        raise InputError(_("Give “%(name)s” only once.") % {"name": repeated[0][:MESSAGE_LENGTH]})
    try:
        return msgspec.convert(query.dict() | {name: query.getlist(name) for name in lists}, shape, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(_("In the query: %(cause)s") % {"cause": str(error)[:MESSAGE_LENGTH]}) from None
