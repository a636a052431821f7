from django.urls import URLPattern, URLResolver, include, path

from peer_review.views.files import exports, pulls, ratings, rosters

assignment_pages = [
    path("upload/", ratings.upload, name="upload_to"),
    path("export/", exports.choose, name="export"),
    path("export/grades.csv", exports.grades_csv, name="export_csv"),
    path("export/results.xlsx", exports.workbook, name="export_workbook"),
    path("export/gradebook/<int:upload>/", exports.fill_gradebook, name="fill_gradebook"),
]

course_pages: list[URLPattern | URLResolver] = [
    path("upload/", ratings.upload, name="upload"),
    path("upload/<int:upload>/", ratings.preview, name="preview_upload"),
    path("pull/", pulls.start, name="start_pull"),
    path("pull/<int:pull>/", pulls.outcome, name="pull"),
    path("pull/<int:pull>/progress/", pulls.progress, name="pull_progress"),
    path("people/roster/", rosters.upload, name="upload_roster"),
    path("people/roster/<int:upload>/", rosters.preview, name="preview_roster"),
    path("assignments/<int:assignment>/", include(assignment_pages)),
]

urlpatterns = [path("courses/<slug:course>/", include(course_pages))]
