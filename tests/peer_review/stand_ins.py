"""Canvas and Moodle on loopback, as their documentation and source describe them. Their classes are simulated."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

TOKEN = "1~simulated-token"
ALLOW_LOOPBACK = {"ALLOWED_PRIVATE_HOSTS": ["127.0.0.1"]}


class StandIn:
    """Use it in a `with`. Answers that are put in `interruptions`, as (status, body, headers), are given first."""

    def __init__(self, students=5):
        self.users = list(range(101, 101 + students))
        # Each student reviews the next two.
        self.pairs = [(user, self.users[(n + step) % students]) for n, user in enumerate(self.users) for step in (1, 2)]
        self.requests, self.interruptions = [], []

    def __enter__(self):
        stand_in = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                stand_in.requests.append(self.path)
                interrupted = stand_in.interruptions and stand_in.interruptions.pop(0)
                status, answer, headers = interrupted or stand_in.answer(urlsplit(self.path), self.headers, body)
                self.send_response(status)
                for name, value in headers.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write((answer if isinstance(answer, str) else json.dumps(answer)).encode())

            do_POST = do_GET

            def log_message(self, *arguments):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *error):
        self.server.shutdown()
        self.server.server_close()


class Canvas(StandIn):
    """User 101 has the SIS id S101, and wrote submission 1101."""

    def __init__(self, students=5):
        super().__init__(students)
        self.assignment = {"id": 34, "name": "Essay 1", "rubric_settings": {"id": 5}}
        self.criteria = [
            {"id": "_1", "description": "Argument", "points": 10},
            {"id": "_2", "description": "Style", "points": 5},
            {"id": "_3", "description": "Outcome", "points": 3, "ignore_for_scoring": True},
        ]
        self.assessments = [self.assessment(rater, author, 5 + author % 5) for rater, author in self.pairs]

    @property
    def address(self):
        return f"{self.url}/courses/12/assignments/34"

    def assessment(self, rater, author, points, association=70, attempt=1):
        data = [
            {"criterion_id": "_1", "points": points, "comments": "The second claim needs a source."},
            {"criterion_id": "_2", "points": rater % 6, "comments": ""},
            {"criterion_id": "_3", "points": 3},
        ]
        return {
            "id": rater * 1000 + author,
            "rubric_association_id": association,
            "assessment_type": "peer_review",
            "artifact_id": 1000 + author,
            "artifact_attempt": attempt,
            "assessor_id": rater,
            "data": data,
        }

    def answer(self, url, headers, body):
        if headers.get("Authorization") != f"Bearer {TOKEN}":
            return 401, {"errors": [{"message": "Invalid access token."}]}, {}
        path, query = url.path.removeprefix("/api/v1/courses/12"), parse_qs(url.query)
        if path == "/assignments/34":
            return 200, self.assignment, {}
        if path == "/rubrics/5":
            assert (query["include[]"], query["style"]) == (["peer_assessments", "assignment_associations"], ["full"])
            links = [{"id": 70, "association_id": 34}, {"id": 71, "association_id": 35}]
            return 200, {"data": self.criteria, "assessments": self.assessments, "associations": links}, {}
        lists = {
            "/assignments/34/peer_reviews": [
                {"asset_id": 1000 + author, "user_id": author, "assessor_id": rater} for rater, author in self.pairs
            ],
            "/users": [
                {"id": user, "name": f"Student {user}", "sis_user_id": f"S{user}", "email": f"{user}@example.org"}
                for user in self.users
            ],
        }
        if path not in lists:
            return 404, {}, {}
        start = int(query.get("bookmark", [0])[0])
        link = {"Link": f'<{self.url}{url.path}?bookmark={start + 3}>; rel="next"'}
        return 200, lists[path][start : start + 3], link if start + 3 < len(lists[path]) else {}


class Moodle(StandIn):
    """User 101 has the ID number S101, and wrote submission 1101. User 2, a teacher, assessed it too."""

    names_hidden = False

    @property
    def address(self):
        return f"{self.url}/moodle/mod/workshop/view.php?id=77"

    def answer(self, url, headers, body):
        form = {name: values[0] for name, values in parse_qs(body.decode()).items()}
        if url.path != "/moodle/webservice/rest/server.php":
            return 404, "Not found", {}
        if form["wstoken"] != TOKEN:
            return 200, {"exception": "moodle_exception", "errorcode": "invalidtoken", "message": "Invalid token"}, {}
        return 200, getattr(self, form["wsfunction"])(form), {}

    def core_course_get_course_module(self, form):
        return {"cm": {"id": int(form["cmid"]), "course": 3}}

    def mod_workshop_get_workshops_by_courses(self, form):
        return {"workshops": [{"id": 9, "coursemodule": 77, "name": "Essay &amp; review", "grade": 80}]}

    def mod_workshop_get_grades_report(self, form):
        rows = [
            {"userid": user, "submissionid": 1000 + user, "reviewedby": [{"userid": 0 if self.names_hidden else 2}]}
            for user in self.users
        ]
        page, size = int(form["page"]), int(form["perpage"])
        return {"report": {"grades": rows[page * size : (page + 1) * size], "totalcount": len(rows)}}

    def mod_workshop_get_submission_assessments(self, form):
        author = int(form["submissionid"]) - 1000
        raters = [rater for rater, wrote in [*self.pairs, (2, 101)] if wrote == author]
        feedback = "<p>Good &amp; clear.</p><p>More sources.</p>"
        return {
            "assessments": [{"reviewerid": r, "weight": 1, "grade": 62.5, "feedbackauthor": feedback} for r in raters]
        }

    def core_enrol_get_enrolled_users(self, form):
        start, size = int(form["options[0][value]"]), int(form["options[1][value]"])
        users = [{"id": user, "fullname": f"Person {user}", "idnumber": f"S{user}"} for user in [2, *self.users]]
        return users[start : start + size]
