from django.contrib import admin
from django.urls import include, path  # noqa: F401
from members import views

urlpatterns = [
    path("admin/", admin.site.urls),
    path("grade/", views.grade),
    path("release/", views.release),
    path("be/<str:number>/", views.be),
    path("globals/", views.own_globals),
]
