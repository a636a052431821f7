"""Logs that say where something failed, and never to whom."""

import logging
import traceback
from copy import copy
from typing import Any

from django.db import OperationalError


class DiscreetFormatter(logging.Formatter):
    """An address can hold a sign-in link, and an error's message can quote a name, a comment or a token.

    So a request is logged by its route, and an error by its type and traceback.
    """

    def format(self, record: logging.LogRecord) -> str:
        record = copy(record)
        record.exc_text = None
        if request := getattr(record, "request", None):
            route = getattr(getattr(request, "resolver_match", None), "route", "(no route)")
            record.msg, record.args = "Status %s at /%s", (getattr(record, "status_code", "?"), route)
        elif record.name == "waitress":
            record.args = ()
        return super().format(record)

    def formatException(self, ei: Any) -> str:
        kind, error, trace = ei
        if kind is None:
            return ""
        # These describe the database's state, which an operator needs, and quote no row.
        detail = f": {error}" if isinstance(error, OperationalError) else ""
        return "".join(traceback.format_tb(trace)) + f"{kind.__module__}.{kind.__qualname__}{detail}"
