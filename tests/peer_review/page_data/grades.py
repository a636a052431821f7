from peer_review.domain.grades.decisions import set_late_rule


def make_rows(cast, assignment, values):
    set_late_rule(assignment, by=cast.by, percent_per_day=10, grace_minutes=15)
    return {}
