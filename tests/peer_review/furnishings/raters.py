from peer_review.domain.comparisons import request_comparison
from tests.peer_review.cast import run_jobs


def furnish(cast, assignment, values):
    request_comparison(assignment)
    run_jobs()
    return {}
