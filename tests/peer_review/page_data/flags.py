from peer_review.domain.flags.analysis import analyse_again
from tests.peer_review.cast import run_jobs


def make_rows(cast, assignment, values):
    review = assignment.reviews.filter(submission=values["submission"], kind="peer", state="submitted").first()
    review.comments.all().delete()
    comment = review.comments.create(text="You idiot.", for_author=True)
    analyse_again(assignment, by=cast.by)
    run_jobs()
    return {"flag": comment.flag.pk}
