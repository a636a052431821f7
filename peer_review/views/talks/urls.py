from django.urls import path

from peer_review.models.talks import TALKS
from peer_review.views.assignments import settings
from peer_review.views.prefixes import ASSIGNMENT, COURSE, MY_ASSIGNMENT
from peer_review.views.talks import audience, staff

STAFF = ASSIGNMENT + "talks/"

urlpatterns = [
    path(COURSE + "talks/new/", settings.create, {"kind": TALKS}, name="create_talks"),
    path(STAFF + "set-up/", settings.create, {"kind": TALKS}, name="make_talks"),
    path(STAFF + "speakers/", staff.speakers, name="talks_speakers"),
    path(STAFF + "code/", staff.code, name="talks_code"),
    path(STAFF + "counts/", staff.counts, name="talks_counts"),
    path(STAFF + "all/", staff.switch, name="talks_switch_all"),
    path(STAFF + "<int:submission>/", staff.switch, name="talks_switch"),
    path(MY_ASSIGNMENT + "talks/<int:submission>/", audience.rate, name="talks_rate"),
    # Short, to keep the code coarse enough for the back row.
    path("rate/<slug:course>/<int:assignment>/", audience.door, name="talks_door"),
]
