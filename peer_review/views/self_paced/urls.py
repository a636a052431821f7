from django.urls import path

from peer_review.models.self_paced import SELF_PACED
from peer_review.views.assignments import settings

KIND = {"kind": SELF_PACED}

urlpatterns = [
    path("courses/<slug:course>/self-paced/new/", settings.create, KIND, name="create_self_paced"),
    path(
        "courses/<slug:course>/assignments/<int:assignment>/self-paced/", settings.create, KIND, name="make_self_paced"
    ),
]
