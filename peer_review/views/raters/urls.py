from django.urls import path

from peer_review.views.raters import methods, report

ASSIGNMENT = "courses/<slug:course>/assignments/<int:assignment>/"

urlpatterns = [
    path(ASSIGNMENT + "raters/", report.overview, name="raters"),
    path(ASSIGNMENT + "raters/download/", report.download, name="raters_download"),
    path(ASSIGNMENT + "raters/<int:person>/", report.detail, name="rater"),
    path(ASSIGNMENT + "models/", methods.compare, name="models"),
    path(ASSIGNMENT + "models/progress/", methods.progress, name="models_progress"),
    path(ASSIGNMENT + "models/choose/", methods.choose, name="choose_method"),
]
