from django.urls import path

from peer_review.views.imports import history, pulls, ratings, rosters
from peer_review.views.prefixes import ASSIGNMENT, COURSE

urlpatterns = [
    path(COURSE + "upload/", ratings.upload, name="import_ratings"),
    path(COURSE + "upload/<int:upload>/", ratings.preview, name="import_preview"),
    path(COURSE + "pull/", pulls.start, name="import_start_pull"),
    path(COURSE + "pull/<int:pull>/", pulls.outcome, name="import_pull"),
    path(COURSE + "pull/<int:pull>/progress/", pulls.progress, name="import_pull_progress"),
    path(COURSE + "people/roster/", rosters.upload, name="import_roster"),
    path(COURSE + "people/roster/<int:upload>/", rosters.preview, name="import_roster_preview"),
    path(ASSIGNMENT + "pull/", pulls.start, name="import_start_pull_to"),
    path(ASSIGNMENT + "upload/", ratings.upload, name="import_ratings_to"),
    path(ASSIGNMENT + "imports/", history.history, name="import_history"),
    path(ASSIGNMENT + "imports/<int:batch>/undo/", history.undo, name="undo_import"),
]
