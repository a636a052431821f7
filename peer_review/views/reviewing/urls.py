from django.urls import include, path

from peer_review.views.assignments import settings
from peer_review.views.prefixes import ASSIGNMENT, COURSE, MY_ASSIGNMENT
from peer_review.views.reviewing import (
    accommodations,
    arrangements,
    handing_in_for,
    progress,
    reviews,
    samples,
    starting,
    student,
)

staff_pages = [
    path("peer-review/", settings.create, name="make_peer_review"),
    path("preview/", starting.preview, name="preview"),
    path("start-reviewing/", starting.start_reviewing, name="start_reviewing"),
    path("samples/", samples.edit, name="samples"),
    path("samples/<int:submission>/", samples.edit, name="edit_sample"),
    path("students/", progress.table, name="review_progress"),
    path("students/<int:person>/", progress.student, name="student_progress"),
    path("students/<int:person>/hand-in/", handing_in_for.hand_in_for, name="hand_in_for"),
    path("submissions/<int:submission>/give-back/", progress.give_back, name="give_back"),
    path("submissions/<int:submission>/readable/", progress.dismiss_reports, name="dismiss_unreadable"),
    path("reviews/<int:review>/reopen/", progress.change_review, {"action": "reopen"}, name="reopen_review"),
    path("reviews/<int:review>/void/", progress.change_review, {"action": "void"}, name="void_review"),
    path("reviews/<int:review>/exclude/", progress.change_review, {"action": "exclude"}, name="exclude_review"),
    path("reviews/<int:review>/restore/", progress.change_review, {"action": "restore"}, name="restore_review"),
]

student_pages = [
    path("", student.overview, name="my_assignment"),
    path("work/", student.work, name="my_work"),
    path("work/finish/", student.end_extension, name="end_extension"),
    path("feedback/", student.feedback, name="my_feedback"),
    path("allocation/", student.allocation_status, name="my_allocation"),
    path("reviewing/", reviews.start, name="start_review"),
    path("reviewing/<int:review>/", reviews.write, name="my_review"),
    path("reviewing/<int:review>/unreadable/", reviews.report, name="report_unreadable"),
]

urlpatterns = [
    path(COURSE + "peer-reviews/new/", settings.create, name="create_peer_review"),
    path(COURSE + "accommodations/", accommodations.accommodations, name="accommodations"),
    path(COURSE + "kept-apart/", arrangements.kept_apart, name="kept_apart"),
    path(ASSIGNMENT, include(staff_pages)),
    path(MY_ASSIGNMENT, include(student_pages)),
]
