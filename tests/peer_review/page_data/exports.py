from peer_review.domain.exports.prepared import wanted
from peer_review.models import Actor


def make_rows(cast, assignment, values):
    for person in (cast.instructor, cast.assistant):
        export = wanted(cast.course, assignment, "workbook", {}, Actor.of(person))
        export.save()
    return {"export": export.key}
