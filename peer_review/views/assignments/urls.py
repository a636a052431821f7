from django.urls import path

from peer_review.views.assignments import instructions, overview, pages, policy
from peer_review.views.prefixes import ASSIGNMENT, COURSE

urlpatterns = [
    path(COURSE + "assignments/new/", pages.create, name="create_assignment"),
    path(ASSIGNMENT, overview.overview, name="assignment"),
    path(ASSIGNMENT + "settings/", pages.settings, name="assignment_settings"),
    path(ASSIGNMENT + "settings/after-grading/", policy.policy, name="assignment_policy"),
    path(ASSIGNMENT + "handouts/<int:handout>/", instructions.handout, name="handout"),
    path(ASSIGNMENT + "close/", pages.close, name="close"),
    path(ASSIGNMENT + "reopen/", pages.reopen, name="reopen"),
    path(ASSIGNMENT + "regrade/", pages.run_again, name="regrade"),
    path(ASSIGNMENT + "progress/", pages.progress, name="progress"),
    path(ASSIGNMENT + "comments/share/", pages.comment_sharing, name="share_comments"),
    path(ASSIGNMENT + "delete/", pages.delete, name="delete_assignment"),
]
