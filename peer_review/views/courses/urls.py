from django.urls import path

from peer_review.views.courses import copying, pages
from peer_review.views.prefixes import COURSE

urlpatterns = [
    path("", pages.index, name="index"),
    path("new-course/", pages.create, name="create_course"),
    path(COURSE, pages.home, name="course"),
    path(COURSE + "copy/", copying.copy, name="copy_course"),
    path(COURSE + "settings/", pages.settings, name="course_settings"),
]
