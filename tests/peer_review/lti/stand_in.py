"""A platform on loopback that follows the rules of Canvas, Moodle, Sakai or Blackboard where they differ."""

import json
import re
import threading
import time
from datetime import datetime
from functools import cache
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit
from uuid import uuid4

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa

LTI = "https://purl.imsglobal.org/spec/lti/claim/"
GRADES = "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"
ROSTER = "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"
DEEP = "https://purl.imsglobal.org/spec/lti-dl/claim/"
SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/"
MEMBERSHIP = "http://purl.imsglobal.org/vocab/lis/v2/membership"
LEARNER, INSTRUCTOR = f"{MEMBERSHIP}#Learner", f"{MEMBERSHIP}#Instructor"
ASSISTANT = f"{MEMBERSHIP}/Instructor#TeachingAssistant"
TEST_USER = "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"
SUBMISSION = "https://canvas.instructure.com/lti/submission"
LOST = "the request is carried out, and its answer lost"


@cache
def rsa_key(name):
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        outcome = self.server.platform.handle(self.command, self.path, self.headers, body)
        if outcome == LOST:
            return
        status, content, *extra = outcome
        page = isinstance(content, str)
        payload = (content if page else json.dumps(content)).encode()
        self.send_response(status)
        headers = {"Content-Type": "text/html" if page else "application/json", "Content-Length": len(payload)}
        for name, value in (headers | (extra[0] if extra else {})).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(payload)

    do_GET = do_POST = answer

    def log_message(self, *arguments):
        pass


class StandIn:
    def __init__(self, family):
        self.family, self.kid = family, "first"
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.platform = self
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        self.issuer, self.audience = self.url, f"{self.url}/token"
        self.tool_keys, self.tokens, self.hints = None, {}, {}
        self.columns, self.members, self.page_size = {}, [], 3
        self.grades, self.stamps, self.posts, self.requests = {}, {}, [], []
        self.not_students = set()
        # In Moodle's gradebook: the users whose grade is locked, and by user, feedback and overriding shares.
        self.locked, self.feedback, self.overrides = set(), {}, {}
        # Older versions of Sakai answer 400.
        self.bad_token = 403 if family == "sakai" else 401
        # By the end of a path: answers, or functions that return one, to give in turn before behaving again.
        self.faults = {}
        self.registered = self.chosen = None
        threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()

    def close(self):
        self.server.shutdown()
        self.server.server_close()

    def service(self, path):
        return self.url + path + ("?type_id=7" if self.family == "moodle" else "")

    def column(self, number, **item):
        self.columns.setdefault(number, {"id": self.service(f"/items/{number}"), "scoreMaximum": 100} | item)
        return self.columns[number]["id"]

    def claims(self, subject, roles=(LEARNER,), *, course="c1", link="nav", column=None, number=None, **custom):
        grades = {
            "lineitems": self.service("/items"),
            "scope": [SCOPE + s for s in ("lineitem", "result.readonly", "score")],
        }
        return {
            "iss": self.issuer,
            "sub": subject,
            "name": f"Person {subject}",
            LTI + "version": "1.3.0",
            LTI + "message_type": "LtiResourceLinkRequest",
            LTI + "deployment_id": "d1",
            LTI + "roles": list(roles),
            LTI + "context": {"id": course, "title": f"Simulated {course}"},
            LTI + "resource_link": {"id": link, "title": "Essay"},
            LTI + "tool_platform": {"product_family_code": self.family},
            LTI + "lis": {"person_sourcedid": number or "$Person.sourcedId"},
            LTI + "custom": custom,
            GRADES: grades | ({"lineitem": self.column(column)} if column else {}),
        } | ({ROSTER: {"context_memberships_url": self.service("/members")}} if self.members else {})

    def deep_linking(self, subject, roles=(INSTRUCTOR,)):
        settings = {
            "deep_link_return_url": f"{self.url}/chosen",
            "accept_types": ["ltiResourceLink"],
            "accept_presentation_document_targets": ["iframe"],
            "data": "keep this",
        }
        claims = self.claims(subject, roles) | {DEEP + "deep_linking_settings": settings}
        return claims | {LTI + "message_type": "LtiDeepLinkingRequest", LTI + "resource_link": None}

    def sign(self, claims, request, key=None):
        now = int(time.time())
        usual = {"aud": request["client_id"], "nonce": request["nonce"], "iat": now, "exp": now + 300}
        whole = usual | {LTI + "target_link_uri": request["redirect_uri"]} | claims
        whole = {name: value for name, value in whole.items() if value is not None}
        return jwt.encode(whole, jwt.Key.load(rsa_key(key or self.kid), "RS256"), "RS256", {"kid": self.kid})

    def from_tool(self, token, audience):
        key = jwt.PyJWKSet.from_dict(self.tool_keys)[jwt.get_unverified_header(token)["kid"]]
        return jwt.decode(token, key, ["RS256"], audience=audience)

    def framing_page(self, login_url, claims, **login):
        """The address of a page that launches the tool in a frame."""
        self.hints[hint := uuid4().hex] = claims
        fields = {"iss": self.issuer, "client_id": "tool", "login_hint": "user", "lti_message_hint": hint} | login
        return f"{self.url}/frame?" + urlencode({"src": f"{login_url}?{urlencode(fields)}"})

    def handle(self, method, target, headers, body):
        path, query = urlsplit(target).path, dict(parse_qsl(urlsplit(target).query))
        self.requests.append(path)
        fault = next((queue.pop(0) for end, queue in self.faults.items() if path.endswith(end) and queue), None)
        fault = fault() if callable(fault) else fault
        if fault and fault != LOST:
            return fault
        if path in ("/keys", "/frame", "/auth", "/token", "/chosen", "/configuration", "/register"):
            return getattr(self, f"_{path[1:]}")(query, headers, body)
        if headers.get("Authorization", "").removeprefix("Bearer ") not in self.tokens:
            return self.bad_token, {}
        if self.family == "moodle" and query.get("type_id") != "7":
            return 404, {}
        outcome = (
            self._members(query, headers) if path == "/members" else self._items(method, path, query, headers, body)
        )
        return fault or outcome

    def _keys(self, *request):
        # Without `alg`, as some platforms publish them.
        key = jwt.algorithms.RSAAlgorithm.to_jwk(rsa_key(self.kid).public_key(), as_dict=True)
        return 200, {"keys": [key | {"kid": self.kid}]}

    def _frame(self, query, *request):
        return 200, f'<iframe title="Tool" width="1000" height="700" src="{escape(query["src"])}"></iframe>'

    def _auth(self, query, *request):
        fields = {"state": query["state"], "id_token": self.sign(self.hints.pop(query["lti_message_hint"]), query)}
        inputs = "".join(f'<input type="hidden" name="{name}" value="{value}">' for name, value in fields.items())
        form = f'<form method="post" action="{query["redirect_uri"]}">{inputs}</form>'
        return 200, form + "<script>document.forms[0].submit()</script>"

    def _chosen(self, query, headers, body):
        self.chosen = self.from_tool(dict(parse_qsl(body))["JWT"], self.issuer)
        top = self.chosen[DEEP + "content_items"][0].get("lineItem", {}).get("scoreMaximum", 100)
        if self.family == "moodle" and top not in range(1, 101):
            return 400, "<h1>Invalid grade value</h1>"
        return 200, "<h1>Link added</h1>"

    def _token(self, query, headers, body):
        try:
            claims = self.from_tool(dict(parse_qsl(body))["client_assertion"], self.audience)
        except (jwt.PyJWTError, KeyError):
            return 400, {"error": "invalid_client"}
        assert isinstance(claims["aud"], str)
        self.tokens[token := uuid4().hex] = claims["sub"]
        return 200, {"access_token": token, "expires_in": 3600}

    def _configuration(self, query, headers, body):
        if self.family == "canvas" and headers.get("Authorization") != "Bearer invited":
            return 401, {}
        paths = {"authorization_endpoint": "auth", "token_endpoint": "token", "registration_endpoint": "register"}
        return 200, {name: f"{self.url}/{path}" for name, path in (paths | {"jwks_uri": "keys"}).items()} | {
            "scopes_supported": [SCOPE + "lineitem", SCOPE + "score"] if self.family == "BlackboardLearn" else None,
            "issuer": self.issuer,
            "authorization_server": "127.0.0.1",
            "https://purl.imsglobal.org/spec/lti-platform-configuration": {"product_family_code": self.family},
        }

    def _register(self, query, headers, body):
        if headers.get("Authorization") != "Bearer invited":
            return 401, {}
        self.registered = json.loads(body)
        return 200, {
            "client_id": "tool",
            "https://purl.imsglobal.org/spec/lti-tool-configuration": {"deployment_id": "d1"},
        }

    def _members(self, query, headers):
        if headers["Accept"] != "application/vnd.ims.lti-nrps.v2.membershipcontainer+json":
            return 406, {}
        if role := query.get("role"):
            return 200, {"members": [each for each in self.members if role in each["roles"][0]]}
        start = int(query.get("From", 0))
        members = [
            {name: value for name, value in member.items() if name != "message" or "rlid" in query}
            for member in self.members[start : start + self.page_size]
        ]
        following = f"{self.url}/members?" + urlencode(query | {"From": start + self.page_size})
        more = start + self.page_size < len(self.members)
        return 200, {"members": members}, {"Link": f'<{following}>; rel="next"'} if more else {}

    def _items(self, method, path, query, headers, body):
        if path == "/items":
            if method == "GET":
                return 200, list(self.columns.values())
            return 201, {"id": self.column(len(self.columns) + 101, **json.loads(body))}
        found = re.fullmatch(r"/items/(\d+)(?:/(scores|results))?", path)
        if not found or (column := int(found[1])) not in self.columns:
            return 404, {}
        if found[2] == "scores":
            return self._score(column, headers, json.loads(body))
        if not found[2]:
            return 200, self.columns[column]
        if self.family == "moodle" and query.get("user_id") in self.not_students:
            return 400, []
        top = self.columns[column]["scoreMaximum"]
        return 200, [
            {"userId": user, "resultScore": share * top, "resultMaximum": top, "comment": self.feedback.get(user)}
            for user, share in (self.grades.get(column, {}) | self.overrides).items()
            if self.family != "moodle" or user == query.get("user_id", user)
        ]

    def _score(self, column, headers, score):
        canvas, user = self.family == "canvas", score["userId"]
        self.posts.append(score | {"client": self.tokens[headers["Authorization"].removeprefix("Bearer ")]})
        if headers["Content-Type"] != "application/vnd.ims.lis.v1.score+json":
            return 415, {}
        if user in self.not_students or score["scoreGiven"] < 0:
            return (422, {"error": "User not found in course or is not a student"}) if canvas else (400, [])
        if user in self.locked:
            return 500, []
        stamp, last = datetime.fromisoformat(score["timestamp"]).timestamp(), self.stamps.get((column, user))
        if last and (stamp < last if canvas else int(stamp) <= int(last)):
            return 400 if canvas else 409, {"error": "Refusing score with an earlier timestamp"}
        if canvas and last and score.get(SUBMISSION, {}).get("new_submission", True):
            return 422, {"error": "The maximum number of allowed attempts has been reached"}
        self.stamps[column, user] = stamp
        if not canvas:
            self.feedback[user] = score.get("comment")
        graded = score["gradingProgress"] == "FullyGraded"
        if not self.columns[column]["scoreMaximum"]:
            score = score | {"scoreGiven": 0}
        self.grades.setdefault(column, {})[user] = score["scoreGiven"] / score["scoreMaximum"] if graded else None
        return 200, {}
