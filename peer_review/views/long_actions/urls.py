from django.urls import path

from peer_review.views.long_actions import pages
from peer_review.views.prefixes import COURSE

urlpatterns = [
    path(COURSE + "changes/<int:action>/", pages.status, name="long_action"),
    path(COURSE + "changes/<int:action>/progress/", pages.progress, name="long_action_progress"),
]
