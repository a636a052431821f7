from django.urls import path

from peer_review.views.checks import pages

CHECKS = "courses/<slug:course>/assignments/<int:assignment>/checks/"

urlpatterns = [
    path(CHECKS, pages.overview, name="checks"),
    path(CHECKS + "<int:submission>/", pages.check, name="check"),
    path(CHECKS + "<int:submission>/effect/", pages.effect, name="check_effect"),
    path(CHECKS + "<int:submission>/withdraw/", pages.withdraw, name="withdraw_check"),
]
