from peer_review.domain.ratings.reviews import spot_check
from tests.peer_review.cast import run_jobs


def make_rows(cast, assignment, values):
    # An assignment of its own, so that the grades which other pages show stay as they were released.
    checked = cast.graded("Checked essay")
    work = checked.submissions.get(authors=cast.students[1])
    spot_check(work, {checked.criteria.get(): 2}, by=cast.by, rater=cast.instructor)
    run_jobs()
    own = {"assignment": checked.pk, "submission": work.pk}
    return {"spot_checks": own, "spot_check_effect": own}
