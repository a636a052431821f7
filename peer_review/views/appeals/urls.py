from django.urls import path

from peer_review.views.appeals import staff, student
from peer_review.views.prefixes import ASSIGNMENT, MY_ASSIGNMENT

urlpatterns = [
    path(ASSIGNMENT + "appeals/", staff.appeals, name="appeals"),
    path(ASSIGNMENT + "appeals/<int:appeal>/", staff.answer, name="answer_appeal"),
    path(MY_ASSIGNMENT + "grade/appeal/", student.appeal, name="appeal"),
]
