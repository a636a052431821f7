"""Every address that takes a token, in the order that the reference shows them."""

from peer_review.api import (
    assignments,
    courses,
    exports,
    flags,
    grades,
    imports,
    learners,
    people,
    rater_reports,
    ratings,
    webhooks,
)
from peer_review.api.endpoint import route

ONE = "assignments/<int:assignment>/"

ROUTES = [
    route("assignments/", "assignments", get=assignments.list_assignments, post=assignments.add_assignment),
    route(
        ONE,
        "assignment",
        get=assignments.read_assignment,
        patch=assignments.change_assignment,
        delete=assignments.delete_assignment,
    ),
    route(ONE + "close/", "close", post=assignments.close),
    route(ONE + "reopen/", "reopen", post=assignments.reopen),
    route(ONE + "regrade/", "regrade", post=assignments.regrade),
    route(ONE + "runs/", "runs", get=assignments.list_runs),
    route(ONE + "submissions/", "submissions", get=ratings.list_submissions, post=ratings.store_submissions),
    route(ONE + "ratings/", "ratings", post=ratings.add_ratings),
    route(ONE + "retractions/", "retractions", post=ratings.retract_ratings),
    route(ONE + "staff-grades/", "staff_grades", post=ratings.add_staff_grades),
    route(ONE + "staff-grades/retractions/", "staff_retractions", post=ratings.retract_staff_grades),
    route(ONE + "comment-sharing/", "comment_sharing", post=ratings.set_comment_sharing),
    route(ONE + "reviews/", "reviews", get=ratings.list_reviews),
    route(ONE + "grades/", "grades", get=grades.list_grades),
    route(ONE + "overrides/", "overrides", post=grades.override),
    route(ONE + "release/", "release", get=grades.preview_release, post=grades.release_grades),
    route(ONE + "raters/", "raters", get=rater_reports.list_raters),
    route(ONE + "ratings/file/", "ratings_file", post=imports.add_ratings_file),
    route(ONE + "gradebook/", "gradebook", get=exports.download_gradebook),
    route(ONE + "workbook/", "workbook", get=exports.download_workbook),
    route(ONE + "flags/", "flags", get=flags.list_flags),
    route(ONE + "flags/<int:flag>/decision/", "flag_decision", post=flags.decide_flag),
    route(ONE + "learners/<path:learner>/", "learner", get=learners.read_learner),
    route("people/", "people", post=people.enrol),
    route("people/<path:learner>/", "person", get=people.export_person, delete=people.erase_person),
    route("courses/", "courses", get=courses.list_courses, post=courses.add_course),
    route("courses/<path:external_id>/", "course", delete=courses.delete_course),
    route("webhooks/", "webhooks", get=webhooks.list_webhooks, post=webhooks.subscribe),
    route("webhooks/<int:webhook>/", "webhook", delete=webhooks.unsubscribe),
    route("webhooks/<int:webhook>/deliveries/", "deliveries", get=webhooks.list_deliveries),
    route("webhooks/<int:webhook>/deliveries/<int:delivery>/resend/", "resend", post=webhooks.resend_delivery),
]
