"""Peer assessments from a Moodle Workshop, through the web services of Moodle's mobile app."""

import html
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from django.utils.html import strip_tags
from django.utils.translation import gettext as _

from consensus_grading import Criterion, Rubric
from peer_review.clients.lms import MAX_PAGES, Connection, LmsError, Pulled, connect, pulled, told_apart, too_much

ADDRESS = re.compile(r"(?P<site>https?://[^?#]+?)/mod/workshop/view\.php\?(?:.*&)?id=(?P<module>\d+)(?:[&#].*)?")
PAGE_SIZE = 100
CRITERION = "Overall"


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

    def users(self, course: int) -> Iterator[dict[str, Any]]:
        for page in range(MAX_PAGES):
            wanted = {"limitfrom": page * PAGE_SIZE, "limitnumber": PAGE_SIZE, "userfields": "fullname,email,idnumber"}
            arguments: dict[str, Any] = {"courseid": course}
            for place, (name, value) in enumerate(wanted.items()):
                arguments |= {f"options[{place}][name]": name, f"options[{place}][value]": value}
            users = self.call("core_enrol_get_enrolled_users", arguments)
            if not users:
                return
            yield from users
        raise too_much()


def pull(address: str, token: str) -> Pulled:
    """`address` is that of the workshop's page. Each assessment gives one overall score."""
    place = ADDRESS.fullmatch(address)
    assert place
    with connect(address) as connection:
        site = _Site(connection, place["site"], token)
        module = site.call("core_course_get_course_module", {"cmid": place["module"]})["cm"]
        workshops = site.call("mod_workshop_get_workshops_by_courses", {"courseids[0]": module["course"]})["workshops"]
        workshop = {one["coursemodule"]: one for one in workshops}[int(place["module"])]
        rows = list(site.report(workshop["id"]))
        if any(not one["userid"] for row in rows for one in (row, *row.get("reviewedby", ()))):
            raise LmsError(_("Moodle hides authors or reviewers from this token. Use the token of a teacher."))
        participants = {row["userid"] for row in rows}
        users = told_apart({user["id"]: _person(user) for user in site.users(module["course"])}, "moodle")
        maximum = float(workshop["grade"]) or 100.0
        ratings, left_out = [], 0
        for row in (row for row in rows if row.get("submissionid") and row.get("reviewedby")):
            # Only this call has the feedback. Its grades are percentages, and not rounded as the report's are.
            answer = site.call("mod_workshop_get_submission_assessments", {"submissionid": row["submissionid"]})
            for one in answer["assessments"]:
                if one["weight"] == 0 or (one["reviewerid"] in users and one["reviewerid"] not in participants):
                    left_out += 1
                    continue
                ratings.append(_rating(row, one, users, maximum))
        note = _("Assessments left out, since they are by staff or have the weight 0: %(count)s.")
        students = [person for user, person in users.items() if user in participants]
        rubric = Rubric((Criterion(CRITERION, 0, maximum),))
        notes = [note % {"count": left_out}] if left_out else []
        return pulled(
            f"{urlsplit(address).hostname}/workshop/{place['module']}",
            _plain(workshop["name"]),
            rubric,
            ratings,
            students,
            notes,
        )


def _person(user: dict[str, Any]) -> dict[str, Any]:
    """With the id that the same person has in a roster read from Moodle's gradebook."""
    id_ = user.get("idnumber") or user.get("email", "").lower() or _unlisted(user["id"])
    return {"id": id_, "name": user.get("fullname"), "email": user.get("email"), "user": str(user["id"])}


def _unlisted(user: int) -> str:
    return f"moodle-{user}"


def _rating(row: dict[str, Any], one: dict[str, Any], users: dict[int, dict[str, Any]], top: float) -> dict[str, Any]:
    rater, author = (users[u]["id"] if u in users else _unlisted(u) for u in (one["reviewerid"], row["userid"]))
    return {
        "submission": str(row["submissionid"]),
        "rater": rater,
        "author": author,
        "criterion": CRITERION,
        "score": None if one["grade"] is None else min(round(float(one["grade"]) * top / 100, 4), top),
        "comment": _plain(one.get("feedbackauthor") or "") or None,
    }


def _plain(markup: str) -> str:
    return html.unescape(strip_tags(re.sub(r"<br ?/?>|</(?:p|li|div)>", "\n", markup))).strip()
