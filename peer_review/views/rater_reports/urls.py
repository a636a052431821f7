from django.urls import path

from peer_review.views.prefixes import ASSIGNMENT
from peer_review.views.rater_reports import comparisons, reports

urlpatterns = [
    path(ASSIGNMENT + "raters/", reports.overview, name="rater_reports"),
    path(ASSIGNMENT + "raters/download/", reports.reviewers_csv, name="rater_reports_download"),
    path(ASSIGNMENT + "raters/<int:person>/", reports.detail, name="rater_report"),
    path(ASSIGNMENT + "models/", comparisons.compare, name="rater_reports_compare"),
    path(ASSIGNMENT + "models/progress/", comparisons.progress, name="rater_reports_progress"),
    path(ASSIGNMENT + "models/choose/", comparisons.choose, name="rater_reports_choose_method"),
]
