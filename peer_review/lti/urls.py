from django.urls import path

from peer_review.lti import launching, registering
from peer_review.once import once

urlpatterns = [
    path("jwks/", registering.keys, name="lti_keys"),
    path("register/<str:token>/", once(registering.register), name="lti_register"),
    path("login/", launching.login, name="lti_login"),
    path("authorise/", launching.authorise, name="lti_authorise"),
    path("launch/", launching.launch, name="lti_launch"),
    path("deep-link/", launching.launch, name="lti_deep_link"),
    path("arrive/", launching.arrive, name="lti_arrive"),
    path("ended/", launching.ended, name="lti_ended"),
]
