from django.contrib import admin
from django.urls import include, path
from django.views.i18n import set_language

from peer_review.once import each_once
from peer_review.site.health import healthz

urlpatterns = [
    path("healthz", healthz, name="healthz"),
    path("language/", set_language, name="set_language"),
    *each_once([path("accounts/", include("peer_review.site.accounts.urls")), path("admin/", admin.site.urls)]),
    path("", include("peer_review.urls")),
]
