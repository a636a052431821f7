from django.urls import path

from peer_review.views.exports import pages, prepared
from peer_review.views.prefixes import ASSIGNMENT, COURSE

urlpatterns = [
    path(ASSIGNMENT + "export/", pages.choose, name="export"),
    path(ASSIGNMENT + "export/grades.csv", pages.grades_csv, name="export_csv"),
    path(ASSIGNMENT + "export/criteria.csv", pages.criteria_csv, name="export_criteria"),
    path(ASSIGNMENT + "export/reviews.csv", pages.reviews_csv, name="export_reviews"),
    path(ASSIGNMENT + "export/results.xlsx", pages.workbook, name="export_workbook"),
    path(ASSIGNMENT + "export/gradebook/<int:upload>/", pages.fill_gradebook, name="export_gradebook"),
    path(COURSE + "exports/<slug:export>/", prepared.status, name="prepared_export"),
    path(COURSE + "exports/<slug:export>/progress/", prepared.progress, name="prepared_export_progress"),
    path(COURSE + "exports/<slug:export>/file/", prepared.file, name="prepared_export_file"),
]
