from django.http import HttpResponse
from django.urls import path

from peer_review import permissions
from peer_review.views.access import course_view

_todo = course_view(permissions.is_staff)(lambda request, **named: HttpResponse(status=501))

urlpatterns = [
    path("courses/<slug:course>/upload/", _todo, name="upload"),
    path("courses/<slug:course>/assignments/<int:assignment>/upload/", _todo, name="upload_to"),
    path("courses/<slug:course>/people/roster/", _todo, name="upload_roster"),
    path("courses/<slug:course>/assignments/<int:assignment>/export/", _todo, name="export"),
]
