from django.urls import path

from peer_review.views.grades import pages, student
from peer_review.views.prefixes import ASSIGNMENT, MY_ASSIGNMENT

urlpatterns = [
    path(ASSIGNMENT + "grades/", pages.table, name="grades"),
    path(ASSIGNMENT + "release/", pages.release, name="release"),
    path(MY_ASSIGNMENT + "grade/", student.grade, name="my_grade"),
]
