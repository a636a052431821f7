"""Peer reviews from Canvas's REST API. Its rubric CSV names no reviewer, so no file can replace this."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from django.utils.translation import gettext as _

from consensus_grading import Criterion, Rubric
from peer_review.clients.lms import MAX_PAGES, Connection, LmsError, Pulled, connect, pulled, told_apart, too_much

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
        reviews = list(course.each(f"{path}/peer_reviews", {}))
        users = course.each("/users", {"enrollment_type[]": "student", "include[]": "email"})
        people = told_apart({user["id"]: _person(user) for user in users}, "canvas")
        criteria = _criteria(rubric["data"])
        ratings, notes = _ratings(_assessments(rubric, int(place["assignment"])), criteria, reviews, people)
        return pulled(
            f"{urlsplit(address).hostname}{path}",
            assignment["name"],
            Rubric(tuple(criteria.values())),
            ratings,
            list(people.values()),
            notes,
        )


def _person(user: dict[str, Any]) -> dict[str, Any]:
    """With the id that the same person has in a roster read from Canvas's gradebook."""
    return {
        "id": str(user.get("sis_user_id") or user["id"]),
        "name": user.get("name"),
        "email": user.get("email"),
        "user": str(user["id"]),
    }


def _criteria(rows: list[dict[str, Any]]) -> dict[str, Criterion]:
    criteria: dict[str, Criterion] = {}
    seen: Counter[str] = Counter()
    for row in rows:
        if row["points"] and not row.get("ignore_for_scoring"):
            name = " ".join((row.get("description") or str(row["id"])).split())[:90]
            seen[name.lower()] += 1
            name = name if seen[name.lower()] == 1 else f"{name} ({seen[name.lower()]})"
            criteria[row["id"]] = Criterion(name, 0, row["points"])
    return criteria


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


def _ratings(
    assessments: list[dict[str, Any]],
    criteria: dict[str, Criterion],
    reviews: list[dict[str, Any]],
    people: dict[int, dict[str, Any]],
) -> tuple[list[dict[str, Any]], list[str]]:
    def person(user: int) -> str:
        return str(people[user]["id"] if user in people else user)

    if not all(one.get("assessor_id") for one in assessments):
        raise LmsError(_("Canvas hides who wrote the reviews from this token. Use the token of a teacher."))
    authors = {review["asset_id"]: person(review["user_id"]) for review in reviews}
    latest = {(one["artifact_id"], one["assessor_id"]): one for one in assessments}
    ratings, notes = [], []
    for (submission, assessor), one in latest.items():
        review = {"submission": str(submission), "rater": person(assessor), "author": authors.get(submission)}
        for line in one["data"]:
            if criterion := criteria.get(line["criterion_id"]):
                score, comment = line.get("points"), line.get("comments") or None
                if score is not None and not 0 <= score <= criterion.high:
                    # Canvas lets a reviewer type any number, and one such slip must not block the class.
                    message = _("%(rater)s gave %(score)g for “%(name)s”, which is off its scale. It was left out.")
                    notes.append(message % {"rater": person(assessor), "score": score, "name": criterion.name})
                    score = None
                ratings.append(review | {"criterion": criterion.name, "score": score, "comment": comment})
    # Work that nobody has reviewed must still show up, as work without a grade.
    undone = [review for review in reviews if (review["asset_id"], review.get("assessor_id")) not in latest]
    ratings += [
        {"submission": str(one["asset_id"]), "rater": person(one["assessor_id"]), "author": person(one["user_id"])}
        for one in undone
        if one.get("assessor_id")
    ]
    if undone:
        notes.append(_("Reviews that were assigned but have no rubric scores: %(count)s.") % {"count": len(undone)})
    return ratings, notes
