from django.urls import path

from peer_review.views.prefixes import COURSE
from peer_review.views.privacy import pages

urlpatterns = [
    path(COURSE + "people/<int:person>/export/", pages.export, name="export_person"),
    path(COURSE + "people/<int:person>/erase/", pages.erase, name="erase_person"),
    path(COURSE + "delete/", pages.delete, name="delete_course"),
]
