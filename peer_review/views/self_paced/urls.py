from django.urls import path

from peer_review.models.self_paced import SELF_PACED
from peer_review.views.assignments import settings
from peer_review.views.prefixes import ASSIGNMENT, COURSE

KIND = {"kind": SELF_PACED}

urlpatterns = [
    path(COURSE + "self-paced/new/", settings.create, KIND, name="create_self_paced"),
    path(ASSIGNMENT + "self-paced/", settings.create, KIND, name="make_self_paced"),
]
