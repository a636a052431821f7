"""Peer assessments from a Moodle Workshop, through the web services of Moodle's mobile app."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from django.utils.translation import gettext as _

from peer_review.clients.lms import (
    MAX_PAGES,
    OVERALL,
    Aspect,
    Connection,
    LmsError,
    PeerReview,
    Person,
    Pulled,
    checked,
    connect,
    no_scores,
    too_much,
)
from peer_review.clients.moodle_forms import AssessmentForm, plain_text

ADDRESS = re.compile(r"(?P<site>https?://[^?#]+?)/mod/workshop/view\.php\?(?:.*&)?id=(?P<module>\d+)(?:[&#].*)?")
PAGE_SIZE = 100
FIELDS = "fullname,email,idnumber,roles"
# Under any other strategy the grade is no weighted sum of the aspects, so it is taken whole.
BY_ASPECT = ("accumulative", "rubric")
WHOLE = "Overall"


class _Site:
    def __init__(self, connection: Connection, url: str, token: str) -> None:
        self._connection, self._url, self._token = connection, f"{url}/webservice/rest/server.php", token

    def call(self, function: str, arguments: dict[str, Any]) -> Any:
        """Posted, which keeps the token out of access logs. Moodle reports its errors with status 200."""
        form = {"wstoken": self._token, "wsfunction": function, "moodlewsrestformat": "json", **arguments}
        answer = self._connection.call("POST", self._url, data=form)[0]
        if isinstance(answer, dict) and "exception" in answer:
            if answer.get("errorcode") == "invalidtoken":
                raise LmsError(_("Moodle did not accept the token. Use a token for the mobile web service."))
            said = str(answer.get("message") or answer.get("errorcode")).replace(self._token, "…")[:300]
            raise LmsError(_("Moodle refused %(function)s: %(message)s") % {"function": function, "message": said})
        return answer

    def report(self, workshop: int) -> Iterator[dict[str, Any]]:
        seen = 0
        for page in range(MAX_PAGES):
            arguments = {"workshopid": workshop, "page": page, "perpage": PAGE_SIZE}
            report = self.call("mod_workshop_get_grades_report", arguments)["report"]
            yield from report["grades"]
            seen += len(report["grades"])
            if seen >= report["totalcount"] or not report["grades"]:
                return
        raise too_much()

    def submissions(self, workshop: int) -> dict[int, int]:
        """Each one's author. Unlike the report, this has the work of suspended students."""
        found: dict[int, int] = {}
        for page in range(MAX_PAGES):
            arguments = {"workshopid": workshop, "page": page, "perpage": PAGE_SIZE}
            answer = self.call("mod_workshop_get_submissions", arguments)
            found |= {one["id"]: one.get("authorid", 0) for one in answer["submissions"]}
            if len(found) >= answer["totalcount"]:
                return found
            if not answer["submissions"]:
                raise LmsError(_("Moodle did not give every submission. Try again."))
        raise too_much()

    def hides_groups(self, module: str) -> bool:
        """To such a token, Moodle gives one group as if it were the whole class."""
        if not self.call("core_group_get_activity_groupmode", {"cmid": module})["groupmode"]:
            return False
        return not self.call("core_group_get_activity_allowed_groups", {"cmid": module}).get("canaccessallgroups")

    def users(self, course: int) -> Iterator[dict[str, Any]]:
        for page in range(MAX_PAGES):
            wanted = {"limitfrom": page * PAGE_SIZE, "limitnumber": PAGE_SIZE, "userfields": FIELDS}
            arguments: dict[str, Any] = {"courseid": course}
            for place, (name, value) in enumerate(wanted.items()):
                arguments |= {f"options[{place}][name]": name, f"options[{place}][value]": value}
            users = self.call("core_enrol_get_enrolled_users", arguments)
            if not users:
                return
            yield from users
        raise too_much()


def token_for(address: str, username: str, password: str) -> str:
    """Teachers cannot make a token by default, but Moodle gives one for a password, as it does to its app."""
    place = ADDRESS.fullmatch(address)
    assert place
    with connect(address) as connection:
        form = {"username": username, "password": password, "service": "moodle_mobile_app"}
        answer = connection.call("POST", f"{place['site']}/login/token.php", data=form)[0]
        if answer.get("token"):
            return str(answer["token"])
        if answer["errorcode"] != "invalidlogin":
            raise LmsError(_("Moodle's mobile web service is switched off, or closed to you. Ask its administrator."))
        raise LmsError(
            _(
                "Moodle did not accept that username and password. "
                "If you sign in through your institution, ask Moodle's administrator for a token."
            )
        )


def pull(address: str, token: str) -> Pulled:
    """`address` is that of the workshop's page."""
    place = ADDRESS.fullmatch(address)
    assert place
    with connect(address) as connection:
        site = _Site(connection, place["site"], token)
        module = site.call("core_course_get_course_module", {"cmid": place["module"]})["cm"]
        workshops = site.call("mod_workshop_get_workshops_by_courses", {"courseids[0]": module["course"]})["workshops"]
        workshop = {one["coursemodule"]: one for one in workshops}[int(place["module"])]
        _check_access(site, workshop)
        participants = {row["userid"] for row in site.report(workshop["id"])}
        authors = site.submissions(workshop["id"])
        assessments = [
            one
            for submission in authors
            for one in site.call("mod_workshop_get_submission_assessments", {"submissionid": submission})["assessments"]
        ]
        if not all((*participants, *authors.values(), *(one["reviewerid"] for one in assessments))):
            raise LmsError(_("Moodle hides authors or reviewers from this token. Use the token of a teacher."))
        users = {user["id"]: user for user in site.users(module["course"])}
        staff = _staff(users, participants | set(authors.values()))
        done = [one for one in assessments if one["grade"] is not None]
        counted = [one for one in done if one["weight"] and one["reviewerid"] not in staff]
        if not counted:
            raise no_scores(plain_text(workshop["name"]))
        aspects, reviews = _reviews(site, workshop, counted)
        notes = {
            _("Assessments that are by staff or have the weight 0, and so are left out: %(count)s."): len(done)
            - len(counted),
            _("Assessments with a weight above 1, which count once here: %(count)s."): sum(
                one["weight"] > 1 for one in counted
            ),
        }
        students = participants | set(authors.values()) | {one["reviewerid"] for one in counted}
        return checked(
            Pulled(
                f"{urlsplit(address).hostname}/workshop/{place['module']}",
                plain_text(workshop["name"]),
                aspects,
                {str(submission): [str(author)] for submission, author in authors.items()},
                reviews,
                [_person(user) for key, user in users.items() if key in students],
                [note % {"count": count} for note, count in notes.items() if count],
            )
        )


def _check_access(site: _Site, workshop: dict[str, Any]) -> None:
    if workshop["strategy"] == "comments":
        raise LmsError(
            _("This workshop uses the “Comments” strategy. Its reviewers give no scores, so there is nothing to grade.")
        )
    if site.hides_groups(workshop["coursemodule"]):
        raise LmsError(
            _(
                "This workshop uses groups, and Moodle shows this token only a part of the class. "
                "Use the token of a teacher who may access all groups, which a non-editing teacher may not."
            )
        )


def _staff(users: dict[int, dict[str, Any]], students: set[int]) -> set[int]:
    """A suspended student is no participant either, but has the role that participants have."""
    roles = {key: {role["roleid"] for role in user.get("roles", ())} for key, user in users.items()}
    # A tutor who also takes part must not make every tutor a student.
    theirs = {role for key in students & roles.keys() if len(roles[key]) == 1 for role in roles[key]}
    return {key for key in users if key not in students and not roles[key] & theirs}


def _person(user: dict[str, Any]) -> Person:
    """By default Moodle hides ID numbers from teachers."""
    id_ = user.get("idnumber") or user.get("email", "").lower() or None
    return Person(str(user["id"]), id_, user.get("fullname"), user.get("email"))


def _reviews(
    site: _Site, workshop: dict[str, Any], assessments: list[dict[str, Any]]
) -> tuple[list[Aspect], list[PeerReview]]:
    top, strategy = float(workshop["grade"]) or 100.0, workshop["strategy"]
    aspects, reviews = [Aspect(WHOLE, WHOLE, top)], []
    for one in assessments:
        form = AssessmentForm(site.call("mod_workshop_get_assessment_form_definition", {"assessmentid": one["id"]}))
        if strategy in BY_ASPECT:
            aspects, scores = form.aspects(strategy, top), form.scores()
        else:
            scores = {WHOLE: min(round(float(one["grade"]) * top / 100, 4), top)}
        feedback = plain_text(one.get("feedbackauthor") or "")
        comments = form.comments() | ({OVERALL: feedback} if feedback else {})
        reviews.append(PeerReview(str(one["submissionid"]), str(one["reviewerid"]), scores, comments))
    return aspects, reviews
