"""Calling the API as a platform does, and receiving its webhooks on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from django.test import Client

from peer_review.domain.api_tokens.issuing import create_token
from peer_review.models import SYSTEM
from tests.peer_review.cast import ratings_table


class Api:
    def __init__(self, owner, **options):
        self.token = create_token(owner, "Tests", by=SYSTEM, **options)
        self.client = Client(headers={"Authorization": f"Bearer {self.token}"}, enforce_csrf_checks=True)

    def send(self, method, path, body=None):
        data = b"" if body is None else body if isinstance(body, bytes) else json.dumps(body)
        address = path if path.startswith(("/", "http")) else f"/api/v1/{path}"
        return self.client.generic(method, address, data, "application/json")

    def call(self, method, path, body=None, status=200):
        response = self.send(method, path, body)
        assert response.status_code == status, response.content
        return response.json() if response.content else None

    def get(self, path, status=200):
        return self.call("GET", path, None, status)

    def post(self, path, body=None, status=200):
        return self.call("POST", path, body, status)

    def every(self, path):
        rows = []
        while path:
            page = self.get(path)
            rows, path = rows + page["results"], page["next"]
        return rows

    def grades(self, work, query=""):
        return {row["submission"]: row for row in self.every(f"{work}grades/?{query}")}

    def assignment(self, external_id="essay", **fields):
        scale = {} if "criteria" in fields else {"low": 0, "high": 10}
        return address_of(
            self.post("assignments/", {"external_id": external_id, "title": "Essay", **scale, **fields}, 201)["id"]
        )


def address_of(assignment):
    return f"assignments/{getattr(assignment, 'pk', assignment)}/"


def scores(students=8, seed=0):
    return ratings_table(students, seed=seed).drop("comment").to_dicts()


class Receiver(ThreadingHTTPServer):
    """Answers with each of `statuses` in turn and then 204, after `gate` opens."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/hook"
        self.received, self.statuses, self.headers, self.gate = [], [], {}, threading.Event()
        self.gate.set()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *details):
        self.gate.set()
        self.shutdown()
        super().__exit__(*details)

    def handle_error(self, request, client_address):
        """A sender that has given up is no fault here."""

    def events(self, kind=None):
        messages = [json.loads(body) for _headers, body in self.received]
        return [each["data"] for each in messages if each["type"] == kind] if kind else [m["type"] for m in messages]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.received.append((dict(self.headers), self.rfile.read(int(self.headers["Content-Length"]))))
        self.server.gate.wait()
        self.send_response(self.server.statuses.pop(0) if self.server.statuses else 204)
        for name, value in ({"Location": self.server.url} | self.server.headers).items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *details):
        """Quiet."""
