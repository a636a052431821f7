from django.urls import path

from peer_review.views.grades import by_student, gradebook, pages, student
from peer_review.views.prefixes import ASSIGNMENT, COURSE, MY_ASSIGNMENT

urlpatterns = [
    path(ASSIGNMENT + "grades/", pages.table, name="grades"),
    path(ASSIGNMENT + "grades/students/", by_student.table, name="student_grades"),
    path(ASSIGNMENT + "grades/students/missing/", by_student.decide_all_missing, name="decide_missing"),
    path(ASSIGNMENT + "grades/students/<int:person>/", by_student.decide, name="decide_grade"),
    path(ASSIGNMENT + "release/", pages.release, name="release"),
    path(MY_ASSIGNMENT + "grade/", student.grade, name="my_grade"),
    path(COURSE + "gradebook/", gradebook.table, name="gradebook"),
    path(COURSE + "gradebook/weights/", gradebook.weights, name="gradebook_weights"),
    path(COURSE + "gradebook/export/", gradebook.export, name="gradebook_export"),
    path(COURSE + "gradebook/export/gradebook.csv", gradebook.records, name="gradebook_csv"),
    path(COURSE + "gradebook/export/<int:upload>/", gradebook.fill, name="gradebook_fill"),
    path(COURSE + "my/grades/", gradebook.own_row, name="my_gradebook"),
]
