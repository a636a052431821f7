from django.urls import path

from peer_review.models.self_paced import SELF_PACED
from peer_review.views.reviewing import setup

KIND = {"kind": SELF_PACED}

urlpatterns = [
    path("courses/<slug:course>/self-paced/new/", setup.create, KIND, name="create_self_paced"),
    path("courses/<slug:course>/assignments/<int:assignment>/self-paced/", setup.create, KIND, name="make_self_paced"),
]
