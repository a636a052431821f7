from django.urls import path

from peer_review.views.assignments import instructions, overview, pages, settings
from peer_review.views.prefixes import ASSIGNMENT, COURSE

urlpatterns = [
    path(COURSE + "new-assignment/", settings.choose_kind, name="new_assignment"),
    path(COURSE + "assignments/new/", settings.create, {"kind": None}, name="create_assignment"),
    path(ASSIGNMENT, overview.overview, name="assignment"),
    path(ASSIGNMENT + "settings/", settings.edit, name="assignment_settings"),
    path(ASSIGNMENT + "handouts/<int:handout>/", instructions.handout, name="handout"),
    path(ASSIGNMENT + "close/", pages.close, name="close"),
    path(ASSIGNMENT + "reopen/", pages.reopen, name="reopen"),
    path(ASSIGNMENT + "regrade/", pages.run_again, name="regrade"),
    path(ASSIGNMENT + "progress/", pages.progress, name="progress"),
    path(ASSIGNMENT + "comments/share/", pages.comment_sharing, name="share_comments"),
    path(ASSIGNMENT + "delete/", pages.delete, name="delete_assignment"),
]
