from django.urls import include, path

from peer_review.views.lti import choosing, deliveries, platforms
from peer_review.views.prefixes import ASSIGNMENT, COURSE

assignment_pages = [
    path("", deliveries.status, name="lti_gradebook"),
    path("send/", deliveries.act, name="lti_gradebook_action"),
    path("unmatched/", deliveries.unmatched, name="lti_unmatched"),
    path("unmatched/<int:person>/", deliveries.match, name="lti_match"),
]

urlpatterns = [
    path("platforms/", platforms.overview, name="lti_platforms"),
    path("platforms/new/", platforms.edit, name="lti_add_platform"),
    path("platforms/<int:platform>/", platforms.edit, name="lti_platform"),
    path("platforms/<int:platform>/test/", platforms.try_connection, name="lti_test"),
    path("platforms/links/<int:invitation>/cancel/", platforms.cancel_invitation, name="lti_cancel_invitation"),
    path("platforms/keys/", platforms.rotate, name="lti_rotate"),
    path("lti/choose/", choosing.deep_link, name="lti_choose"),
    path(COURSE + "lms/links/<int:link>/", choosing.point, name="lti_link"),
    path(COURSE + "lms/roster/", deliveries.sync_roster, name="lti_sync"),
    path(COURSE + "lms/move/", deliveries.move_connection, name="lti_move"),
    path(ASSIGNMENT + "gradebook/", include(assignment_pages)),
]
