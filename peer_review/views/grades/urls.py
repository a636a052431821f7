from django.urls import path

from peer_review.views.grades import by_student, pages, student
from peer_review.views.prefixes import ASSIGNMENT, MY_ASSIGNMENT

urlpatterns = [
    path(ASSIGNMENT + "grades/", pages.table, name="grades"),
    path(ASSIGNMENT + "grades/students/", by_student.table, name="student_grades"),
    path(ASSIGNMENT + "grades/students/missing/", by_student.decide_all_missing, name="decide_missing"),
    path(ASSIGNMENT + "grades/students/<int:person>/", by_student.decide, name="decide_grade"),
    path(ASSIGNMENT + "settings/late/", by_student.late_rule, name="late_rule"),
    path(ASSIGNMENT + "release/", pages.release, name="release"),
    path(MY_ASSIGNMENT + "grade/", student.grade, name="my_grade"),
]
