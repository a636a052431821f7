from django.urls import path

from peer_review.views.prefixes import ASSIGNMENT
from peer_review.views.ratings import submissions

urlpatterns = [
    path(ASSIGNMENT + "authors/", submissions.authors, name="authors"),
    path(ASSIGNMENT + "submissions/<int:submission>/", submissions.detail, name="submission"),
    path(ASSIGNMENT + "submissions/<int:submission>/override/", submissions.override, name="override"),
    path(ASSIGNMENT + "submissions/<int:submission>/authors/", submissions.edit_authors, name="submission_authors"),
    path(ASSIGNMENT + "submissions/<int:submission>/remove/", submissions.remove, name="remove_submission"),
]
