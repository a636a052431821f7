import polars as pl

from peer_review.domain.intake import add_ratings
from peer_review.domain.release import release_grades
from tests.peer_review.cast import run_jobs


def furnish(cast, assignment, values):
    review = assignment.reviews.filter(submission=values["submission"], kind="peer", state="submitted").first()
    row = {"submission": review.submission.external_id, "rater": review.rater.external_id, "comment": "You idiot."}
    add_ratings(assignment, pl.DataFrame([row]), by=cast.by, comments_for_authors=True)
    run_jobs()
    release_grades(assignment, by=cast.by)
    return {"flag": assignment.flags.get(reason="insulting").pk}
