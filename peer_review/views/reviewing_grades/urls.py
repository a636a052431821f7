from django.urls import path

from peer_review.views.prefixes import ASSIGNMENT, MY_ASSIGNMENT
from peer_review.views.reviewing_grades import pages, votes

urlpatterns = [
    path(ASSIGNMENT + "reviewing-grades/", pages.table, name="reviewing_grades"),
    path(ASSIGNMENT + "reviewing-grades/progress/", pages.progress, name="reviewing_grades_progress"),
    path(ASSIGNMENT + "reviewing-grades/update/", pages.update, name="update_reviewing_grades"),
    path(ASSIGNMENT + "reviewing-grades/<int:person>/", pages.by_hand, name="set_reviewing_grade"),
    path(MY_ASSIGNMENT + "grade/<slug:handle>/helpful/", votes.rate, name="rate_review"),
]
