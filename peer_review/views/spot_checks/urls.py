from django.urls import path

from peer_review.views.prefixes import ASSIGNMENT, COURSE
from peer_review.views.spot_checks import accuracy, pages

CHECKS = ASSIGNMENT + "checks/"

urlpatterns = [
    path(CHECKS, pages.overview, name="spot_checks"),
    path(CHECKS + "next/", pages.start, name="spot_checks_next"),
    path(CHECKS + "<int:submission>/", pages.check, name="spot_check"),
    path(CHECKS + "<int:submission>/effect/", pages.effect, name="spot_check_effect"),
    path(CHECKS + "<int:submission>/withdraw/", pages.withdraw, name="withdraw_spot_check"),
    path(COURSE + "accuracy/", accuracy.report, name="spot_checks_accuracy"),
]
