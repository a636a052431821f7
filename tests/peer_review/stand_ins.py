"""Canvas and Moodle on loopback, as their source says and as Moodle 5.0 behaved. Their classes are simulated."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlencode, urlsplit

TOKEN = "1~simulated-token"
ALLOW_LOOPBACK = {"ALLOWED_PRIVATE_HOSTS": ["127.0.0.1"]}


class StandIn:
    """Use it in a `with`. Answers that are put in `interruptions`, as (status, body, headers), are given first."""

    def __init__(self, students=5):
        self.users = list(range(101, 101 + students))
        # Each student reviews the next two.
        self.pairs = [(user, self.users[(n + step) % students]) for n, user in enumerate(self.users) for step in (1, 2)]
        self.requests, self.interruptions = [], []
        # Users who have left the course. Their work and their reviews stay.
        self.dropped = set()

    @property
    def listed(self):
        return [user for user in self.users if user not in self.dropped]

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
        self.comments, self.groups = {}, {}

    def form_groups(self, size):
        """Each student reviews the next two groups. Canvas copies each review to every member's submission."""
        teams = [self.users[start : start + size] for start in range(0, len(self.users), size)]
        self.assignment["group_category_id"] = 4
        self.groups = {user: 50 + number for number, team in enumerate(teams) for user in team}
        reviewed = [
            (user, teams[(n + step) % len(teams)]) for n, team in enumerate(teams) for user in team for step in (1, 2)
        ]
        self.pairs = [(user, team[0]) for user, team in reviewed]
        self.assessments = [
            self.assessment(user, member, 5 + team[0] % 5) for user, team in reviewed for member in team
        ]

    def comment(self, user, author, text):
        comments = self.comments.setdefault(author, [])
        comments.append({"id": len(comments) + 1, "author_id": user, "comment": text})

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
        included = query.get("include[]", [])
        lists = {
            "/assignments/34/peer_reviews": [
                {"asset_id": 1000 + author, "user_id": author, "assessor_id": rater}
                | ({"submission_comments": self.comments.get(author, [])} if "submission_comments" in included else {})
                for rater, author in self.pairs
            ],
            "/assignments/34/submissions": [
                {"id": 1000 + user, "user_id": user}
                | ({"group": {"id": self.groups.get(user)}} if "group" in included else {})
                for user in self.listed
            ],
            "/users": [
                {"id": user, "name": f"Student {user}", "sis_user_id": f"S{user}", "email": f"{user}@example.org"}
                for user in self.listed
            ],
        }
        if path not in lists:
            return 404, {}, {}
        start = int(query.get("bookmark", [0])[0])
        following = urlencode(query | {"bookmark": start + 3}, doseq=True)
        link = {"Link": f'<{self.url}{url.path}?{following}>; rel="next"'}
        return 200, lists[path][start : start + 3], link if start + 3 < len(lists[path]) else {}


class Moodle(StandIn):
    """User 101 has the ID number S101, and wrote submission 1101. User 2, a teacher, assessed it too.

    An aspect is its title, lowest score, highest score and weight. The workshop is out of 80.
    """

    PASSWORD = "a simulated password"
    names_hidden = False
    # Teachers see ID numbers only where an administrator has said so.
    shows_id_numbers = True
    strategy = "accumulative"
    # In group mode, the users whom a token without "access all groups" is shown.
    own_group = None

    def __init__(self, students=5):
        super().__init__(students)
        self.aspects = {11: ("<p>Argument</p>", 0, 10, 2), 12: ("<p>Style</p>", 1, 4, 1), 13: ("Remarks", 0, 5, 0)}
        self.assessments = {
            (rater, author): {
                "weight": 1,
                "scores": [5 + author % 5, 1 + rater % 4, 0],
                "comments": ["Why < 3?", "", ""],
            }
            for rater, author in [*self.pairs, (2, 101)]
        }
        self.suspended = set()

    @property
    def address(self):
        return f"{self.url}/moodle/mod/workshop/view.php?id=77"

    @property
    def visible(self):
        return [user for user in self.users if self.own_group is None or user in self.own_group]

    def percentage(self, rater, author):
        """An assessment's grade, by the strategy's own formula."""
        given = list(zip(self.assessments[rater, author]["scores"], self.aspects.values(), strict=True))
        if self.strategy == "accumulative":
            shares = [weight * (score - low) / (high - low) for score, (_, low, high, weight) in given]
            return round(100 * sum(shares) / sum(aspect[3] for aspect in self.aspects.values()), 5)
        if self.strategy == "rubric":
            spans = [high - low for _, low, high, _ in self.aspects.values()]
            return round(100 * sum(score - aspect[1] for score, aspect in given) / sum(spans), 5)
        return {"comments": 100, "numerrors": 62.5}[self.strategy]

    def answer(self, url, headers, body):
        form = {name: values[0] for name, values in parse_qs(body.decode()).items()}
        if url.path == "/moodle/login/token.php":
            known = form == {"username": "teacher", "password": self.PASSWORD, "service": "moodle_mobile_app"}
            return 200, {"token": TOKEN} if known else {"error": "Invalid login", "errorcode": "invalidlogin"}, {}
        if url.path != "/moodle/webservice/rest/server.php":
            return 404, "Not found", {}
        if form["wstoken"] != TOKEN:
            return 200, {"exception": "moodle_exception", "errorcode": "invalidtoken", "message": "Invalid token"}, {}
        return 200, getattr(self, form["wsfunction"])(form), {}

    def core_course_get_course_module(self, form):
        return {"cm": {"id": int(form["cmid"]), "course": 3}}

    def core_group_get_activity_groupmode(self, form):
        return {"groupmode": int(self.own_group is not None)}

    def core_group_get_activity_allowed_groups(self, form):
        return {"groups": [], "canaccessallgroups": self.visible == self.users}

    def mod_workshop_get_workshops_by_courses(self, form):
        workshop = {"id": 9, "coursemodule": 77, "name": "Essay &amp; review", "grade": 80, "strategy": self.strategy}
        return {"workshops": [workshop]}

    def _page(self, rows, form):
        page, size = int(form["page"]), int(form["perpage"])
        return rows[page * size : (page + 1) * size]

    def mod_workshop_get_grades_report(self, form):
        rows = [{"userid": user} for user in self.visible if user not in self.suspended | self.dropped]
        return {"report": {"grades": self._page(rows, form), "totalcount": len(rows)}}

    def mod_workshop_get_submissions(self, form):
        wrote = {author for _, author in self.pairs}
        rows = [{"id": 1000 + user, "authorid": user} for user in self.visible if user in wrote]
        return {"submissions": self._page(rows, form), "totalcount": len(rows)}

    def mod_workshop_get_submission_assessments(self, form):
        return {
            "assessments": [
                {
                    "id": rater * 1000 + author,
                    "submissionid": 1000 + author,
                    "reviewerid": 0 if self.names_hidden else rater,
                    "weight": one["weight"],
                    "grade": self.percentage(rater, author) if one["scores"] else None,
                    "feedbackauthor": "<p>Good &amp; clear.</p><p>More sources.</p>",
                }
                for (rater, author), one in self.assessments.items()
                if 1000 + author == int(form["submissionid"])
            ]
        }

    def mod_workshop_get_assessment_form_definition(self, form):
        one, fields, current = self.assessments[divmod(int(form["assessmentid"]), 1000)], {}, {}
        rubric = self.strategy == "rubric"
        for n, (id_, (title, low, high, _)) in enumerate(self.aspects.items()):
            fields |= {f"dimensionid__idx_{n}": id_, f"description__idx_{n}": title}
            if rubric:
                for m, points in enumerate(range(low, high + 1)):
                    fields[f"levelid__idx_{n}__idy_{m}"] = id_ * 100 + points
                    fields[f"grade__idx_{n}__idy_{m}"] = f"{points:.5f}"
                current[f"chosenlevelid__idx_{n}"] = id_ * 100 + one["scores"][n]
            else:
                current |= {f"grade__idx_{n}": f"{one['scores'][n]:.5f}", f"peercomment__idx_{n}": one["comments"][n]}
        return {
            "dimenssionscount": len(self.aspects),
            "fields": [{"name": name, "value": str(value)} for name, value in fields.items()],
            "current": [{"name": name, "value": str(value)} for name, value in current.items()],
            "dimensionsinfo": [
                {"id": id_, "min": low, "max": high, "weight": str(1 if rubric else weight)}
                for id_, (_, low, high, weight) in self.aspects.items()
            ],
        }

    def core_enrol_get_enrolled_users(self, form):
        start, size = int(form["options[0][value]"]), int(form["options[1][value]"])
        users = [
            {
                "id": user,
                "fullname": f"Person {user}",
                "email": f"{user}@example.org",
                "roles": [{"roleid": 3 if user == 2 else 5}],
            }
            | ({"idnumber": f"S{user}"} if self.shows_id_numbers else {})
            for user in [2, *self.listed]
        ]
        return users[start : start + size]
