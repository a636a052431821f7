from django.urls import path

from peer_review.views.essays import pages
from peer_review.views.prefixes import ASSIGNMENT

ESSAYS = ASSIGNMENT + "essays/"

urlpatterns = [
    path(ESSAYS, pages.overview, name="essays"),
    path(ESSAYS + "progress/", pages.progress, name="essays_progress"),
    path(ESSAYS + "start/", pages.start, name="start_essays"),
    path(ESSAYS + "stop/", pages.stop, name="stop_essays"),
    path(ESSAYS + "training-set/", pages.training_set, name="essays_training_set"),
]
