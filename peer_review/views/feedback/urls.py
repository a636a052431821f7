from django.urls import include, path

from peer_review.views.feedback import requests, reviewing_grades, student

staff_pages = [
    path("settings/after-grading/", reviewing_grades.policy, name="policy"),
    path("appeals/", requests.appeals, name="appeals"),
    path("appeals/<int:appeal>/", requests.answer, name="answer_appeal"),
    path("reported/", requests.reports, name="reports"),
    path("reported/<int:report>/", requests.settle, name="settle_report"),
    path("reviewing-grades/", reviewing_grades.table, name="reviewing_grades"),
    path("reviewing-grades/progress/", reviewing_grades.progress, name="reviewing_grades_progress"),
    path("reviewing-grades/update/", reviewing_grades.update, name="update_reviewing_grades"),
    path("reviewing-grades/<int:person>/", reviewing_grades.by_hand, name="set_reviewing_grade"),
]

student_pages = [
    path("appeal/", student.appeal, name="appeal"),
    path("<slug:handle>/helpful/", student.rate, name="rate_review"),
    path("<slug:handle>/report/", student.report, name="report_review"),
]

urlpatterns = [
    path("courses/<slug:course>/assignments/<int:assignment>/", include(staff_pages)),
    path("courses/<slug:course>/my/<int:assignment>/grade/", include(student_pages)),
]
