from django.urls import path

from peer_review.views.prefixes import ASSIGNMENT
from peer_review.views.spot_checks import pages

CHECKS = ASSIGNMENT + "checks/"

urlpatterns = [
    path(CHECKS, pages.overview, name="spot_checks"),
    path(CHECKS + "<int:submission>/", pages.check, name="spot_check"),
    path(CHECKS + "<int:submission>/effect/", pages.effect, name="spot_check_effect"),
    path(CHECKS + "<int:submission>/withdraw/", pages.withdraw, name="withdraw_spot_check"),
]
