from django.urls import include, path

from peer_review.views.prefixes import ASSIGNMENT, MY_ASSIGNMENT
from peer_review.views.reader import downloads

staff_pages = [
    path("files/<int:attachment>/", downloads.for_staff(downloads.file), name="work_file"),
    path("files/<int:attachment>/all/", downloads.for_staff(downloads.folder), name="work_folder"),
    path("files/<int:attachment>/pictures/<int:number>/", downloads.for_staff(downloads.picture), name="work_picture"),
]

student_pages = [
    path("files/<int:attachment>/", downloads.for_student(downloads.file), name="my_file"),
    path("files/<int:attachment>/all/", downloads.for_student(downloads.folder), name="my_folder"),
    path("files/<int:attachment>/pictures/<int:number>/", downloads.for_student(downloads.picture), name="my_picture"),
]

urlpatterns = [
    path(ASSIGNMENT, include(staff_pages)),
    path(MY_ASSIGNMENT, include(student_pages)),
]
