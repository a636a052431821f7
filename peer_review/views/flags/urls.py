from django.http import HttpResponse
from django.urls import path

from peer_review import permissions
from peer_review.views.access import course_view

_todo = course_view(permissions.is_staff)(lambda request, **named: HttpResponse(status=501))

urlpatterns = [
    path("courses/<slug:course>/assignments/<int:assignment>/flags/", _todo, name="flags"),
]
