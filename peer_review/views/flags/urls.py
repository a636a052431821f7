from django.urls import path

from peer_review.views.flags import language, queue, reports
from peer_review.views.prefixes import ASSIGNMENT, MY_ASSIGNMENT

urlpatterns = [
    path(ASSIGNMENT + "flags/", queue.queue, name="flags"),
    path(ASSIGNMENT + "flags/<int:flag>/", queue.decide, name="decide_flag"),
    path(ASSIGNMENT + "flags/all/", queue.decide_many, name="decide_flags"),
    path(ASSIGNMENT + "flags/language/", language.overview, name="flags_language"),
    path(ASSIGNMENT + "flags/analyse/", language.analyse, name="flags_analyse"),
    path(ASSIGNMENT + "flags/progress/", language.progress, name="flags_progress"),
    path(MY_ASSIGNMENT + "grade/<slug:handle>/report/", reports.report, name="report_review"),
]
