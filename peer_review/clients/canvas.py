"""Peer reviews from Canvas's REST API. Its rubric CSV names no reviewer, so no file can replace this."""

import re
from collections import defaultdict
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
    one_line,
    too_much,
)

ADDRESS = re.compile(r"(?P<site>https?://[^?#]+?)/courses/(?P<course>\d+)/assignments/(?P<assignment>\d+)(?:[/?#].*)?")


class _Course:
    def __init__(self, connection: Connection, url: str, token: str) -> None:
        self._connection, self._url = connection, url
        self._headers = {"Authorization": f"Bearer {token}", "Accept": "application/json"}

    def get(self, path: str, query: dict[str, Any] | None = None) -> Any:
        return self._connection.call("GET", self._url + path, params=query, headers=self._headers)[0]

    def each(self, path: str, query: dict[str, Any]) -> Iterator[Any]:
        url, params = self._url + path, query | {"per_page": 100}
        for _page in range(MAX_PAGES):
            items, response = self._connection.call("GET", url, params=params, headers=self._headers)
            yield from items
            if "next" not in response.links:
                return
            url, params = response.links["next"]["url"], {}
            if urlsplit(url)[:2] != urlsplit(self._url)[:2]:
                raise LmsError(_("Canvas pointed to another site for its next page. The token was not sent there."))
        raise too_much()


def pull(address: str, token: str) -> Pulled:
    """`address` is that of the assignment's page."""
    place = ADDRESS.fullmatch(address)
    assert place
    with connect(address) as connection:
        course = _Course(connection, f"{place['site']}/api/v1/courses/{place['course']}", token)
        path = f"/assignments/{place['assignment']}"
        assignment = course.get(path)
        if not assignment.get("rubric_settings"):
            raise LmsError(_("This assignment has no rubric, and without one Canvas's peer reviews have no scores."))
        rubric = course.get(
            f"/rubrics/{assignment['rubric_settings']['id']}",
            {"include[]": ["peer_assessments", "assignment_associations"], "style": "full"},
        )
        assessments = _assessments(rubric, int(place["assignment"]))
        if not all(one.get("assessor_id") for one in assessments):
            raise LmsError(_("Canvas hides who wrote the reviews from this token. Use the token of a teacher."))
        requests = list(course.each(f"{path}/peer_reviews", {"include[]": "submission_comments"}))
        if assignment.get("group_category_id") and not assignment.get("grade_group_students_individually"):
            copies = list(course.each(f"{path}/submissions", {"include[]": "group"}))
            work = _group_work(copies, assessments, requests)
            owners = {one["id"]: one["user_id"] for one in copies}
        else:
            owners = {one["asset_id"]: one["user_id"] for one in requests}
            work = {id_: str(id_) for id_ in (*owners, *(one["artifact_id"] for one in assessments))}
        authors: dict[str, list[str]] = defaultdict(list)
        for submission, id_ in work.items():
            authors[id_] += [str(owners[submission])] if submission in owners else []
        users = course.each("/users", {"enrollment_type[]": "student", "include[]": "email"})
        aspects = [
            Aspect(str(row["id"]), one_line(row.get("description") or str(row["id"])), row["points"])
            for row in rubric["data"]
            if row["points"] and not row.get("ignore_for_scoring")
        ]
        reviews = _reviews(assessments, requests, work, {aspect.id for aspect in aspects})
        unscored = sum(not review.scores for review in reviews)
        note = _("Reviews that were assigned but have no rubric scores: %(count)s.") % {"count": unscored}
        key, people = f"{urlsplit(address).hostname}{path}", [_person(user) for user in users]
        return checked(Pulled(key, assignment["name"], aspects, authors, reviews, people, [note] if unscored else []))


def _person(user: dict[str, Any]) -> Person:
    return Person(str(user["id"]), str(user.get("sis_user_id") or user["id"]), user.get("name"), user.get("email"))


def _assessments(rubric: dict[str, Any], assignment: int) -> list[dict[str, Any]]:
    """The answer covers every assignment that shares the rubric. A later attempt's review comes last, and so counts."""
    ours = {
        link["id"]
        for link in rubric.get("associations", ())
        if link["association_id"] == assignment and link.get("association_type", "Assignment") == "Assignment"
    }
    found = [
        one
        for one in rubric.get("assessments", ())
        if one["rubric_association_id"] in ours and one["assessment_type"] == "peer_review"
    ]
    return sorted(found, key=lambda one: (one.get("artifact_attempt") or 0, one["id"]))


def _group_work(
    submissions: list[dict[str, Any]], assessments: list[dict[str, Any]], requests: list[dict[str, Any]]
) -> dict[int, str]:
    """The piece of work that each submission is. Canvas copies a group's work and reviews to every member."""
    groups = {one["id"]: (one.get("group") or {}).get("id") for one in submissions}
    assigned = {(one["asset_id"], one.get("assessor_id")) for one in requests}
    alone = {id_ for id_, group in groups.items() if not group}
    if any(
        one["artifact_id"] in alone and (one["artifact_id"], one["assessor_id"]) not in assigned for one in assessments
    ):
        raise LmsError(
            _("Canvas does not say which group some of the reviewed work is from, so its reviews would count twice.")
        )
    reviewed = {submission for submission, _assessor in assigned}
    return {id_: f"group-{group}" if group else str(id_) for id_, group in groups.items() if group or id_ in reviewed}


def _reviews(
    assessments: list[dict[str, Any]], requests: list[dict[str, Any]], work: dict[int, str], aspects: set[str]
) -> list[PeerReview]:
    reviews: dict[tuple[str, str], PeerReview] = {}
    for one in (one for one in assessments if one["artifact_id"] in work):
        lines = {str(line["criterion_id"]): line for line in one["data"] or () if str(line["criterion_id"]) in aspects}
        pair = work[one["artifact_id"]], str(one["assessor_id"])
        reviews[pair] = PeerReview(
            *pair,
            scores={id_: line["points"] for id_, line in lines.items() if line.get("points") is not None},
            comments={id_: line["comments"] for id_, line in lines.items() if line.get("comments")},
        )
    # What a reviewer writes outside the rubric is a comment on the submission.
    remarks: dict[tuple[str, str], list[str]] = defaultdict(list)
    for one in (one for one in requests if one.get("assessor_id") and one["asset_id"] in work):
        own = [each for each in one.get("submission_comments", ()) if each.get("author_id") == one["assessor_id"]]
        remarks[work[one["asset_id"]], str(one["assessor_id"])] += [
            each["comment"] for each in sorted(own, key=lambda each: each["id"]) if each.get("comment")
        ]
    for pair, texts in remarks.items():
        review = reviews.setdefault(pair, PeerReview(*pair, {}, {}))
        review.comments |= {OVERALL: "\n\n".join(dict.fromkeys(texts))} if texts else {}
    return list(reviews.values())
