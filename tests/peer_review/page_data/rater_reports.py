from peer_review.domain.rater_reports.comparisons import request_comparison
from tests.peer_review.cast import run_jobs


def make_rows(cast, assignment, values):
    request_comparison(assignment)
    run_jobs()
    return {}
