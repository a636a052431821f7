"""The systems that keep their own copy of the grades: a webhook's receiver, and an LMS. Nothing leaves the process."""

import json
from unittest.mock import patch

from peer_review.domain.webhooks.subscriptions import subscribe
from peer_review.models import OutsideId
from peer_review.models.lti import LtiDelivery, LtiPlatform


class Receiver:
    """Follows the manual: it keeps each grade's highest version, by student and by work."""

    def __init__(self, cast, assignment):
        self.assignment, self.learners, self.works = assignment, {}, {}
        subscribe(cast.course, "http://127.0.0.1/hook", ["grades.released", "grades.changed"], by=cast.by)
        self.patch = patch("peer_review.clients.webhooks.post_signed", self.receive)
        self.patch.start()

    def receive(self, url, secret, id_, body):
        data = json.loads(body)["data"]
        if data["assignment"] == self.assignment.pk:
            for copy, rows, key in ((self.learners, "learners", "learner"), (self.works, "grades", "submission")):
                for row in data[rows]:
                    if row["version"] > copy.get(row[key], {}).get("version", 0):
                        copy[row[key]] = row
        return 200, None, 0

    def read_again(self, learner_rows, work_rows):
        """A merge or an erasure changes ids and no grade, so no message tells of it."""
        self.learners = {row["learner"]: row["released"] for row in learner_rows if row["released"]}
        self.works = {id_: row for id_, row in work_rows.items() if row["version"]}

    def by_learner(self):
        return {id_: row["grade"] for id_, row in self.learners.items() if row["grade"] is not None}

    def by_work(self):
        return {id_: value for row in self.works.values() for id_, value in row["gradebook"].items()}


def link_to_lms(cast, assignment):
    """The platform is switched off, so what it would be sent stays in the queue."""
    platform = LtiPlatform.objects.create(name="Simulated LMS", issuer="simulated", client_id="tool", active=False)
    context = platform.contexts.create(course=cast.course, external_id="c1")
    context.columns.create(assignment=assignment, url="http://127.0.0.1/column")
    for student in cast.students:
        OutsideId.objects.create(course=cast.course, rater=student, source="lti:simulated", value=student.external_id)


def for_the_lms(assignment):
    queued = LtiDelivery.objects.filter(column__assignment=assignment).exclude(state="withdrawn")
    return dict(queued.values_list("rater__external_id", "value"))
