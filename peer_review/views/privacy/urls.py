from django.urls import path

from peer_review.views.privacy import pages

urlpatterns = [
    path("courses/<slug:course>/people/<int:person>/export/", pages.export, name="export_person"),
    path("courses/<slug:course>/people/<int:person>/erase/", pages.erase, name="erase_person"),
    path("courses/<slug:course>/delete/", pages.delete, name="delete_course"),
]
