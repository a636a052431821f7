from django.urls import URLPattern, URLResolver, include, path

from peer_review.views import assignments, courses, grades, people, sign_in, students, submissions

FEATURES = (
    "raters",
    "checks",
    "flags",
    "essays",
    "files",
    "integrations",
    "reviewing",
    "feedback",
    "enrolment",
    "gradebook",
    "privacy",
)

assignment_pages = [
    path("", assignments.overview, name="assignment"),
    path("settings/", assignments.settings, name="assignment_settings"),
    path("close/", assignments.close, name="close"),
    path("reopen/", assignments.reopen, name="reopen"),
    path("regrade/", assignments.run_again, name="regrade"),
    path("progress/", assignments.progress, name="progress"),
    path("comments/share/", assignments.comment_sharing, name="share_comments"),
    path("delete/", assignments.delete, name="delete_assignment"),
    path("grades/", grades.table, name="grades"),
    path("release/", grades.release, name="release"),
    path("authors/", submissions.authors, name="authors"),
    path("submissions/<int:submission>/", submissions.detail, name="submission"),
    path("submissions/<int:submission>/override/", submissions.override, name="override"),
    path("submissions/<int:submission>/authors/", submissions.edit_authors, name="submission_authors"),
]

course_pages: list[URLPattern | URLResolver] = [
    path("", courses.home, name="course"),
    path("settings/", courses.settings, name="course_settings"),
    path("assignments/new/", assignments.create, name="create_assignment"),
    path("assignments/<int:assignment>/", include(assignment_pages)),
    path("people/", people.table, name="people"),
    path("people/new/", people.add, name="add_person"),
    path("people/links/", people.sign_in_links, name="sign_in_links"),
    path("people/<int:person>/", people.detail, name="person"),
    path("people/<int:person>/edit/", people.edit, name="edit_person"),
    path("people/<int:person>/link/", people.sign_in_link, name="sign_in_link"),
    path("people/<int:person>/record/", people.record, name="record"),
    path("my/<int:assignment>/grade/", students.grade, name="my_grade"),
]

urlpatterns = [
    path("", courses.index, name="index"),
    path("enter/<str:token>/", sign_in.enter, name="enter"),
    path("sign-out/", sign_in.sign_out, name="sign_out"),
    path("new-course/", courses.create, name="create_course"),
    path("courses/<slug:course>/", include(course_pages)),
    *(path("", include(f"peer_review.views.{feature}.urls")) for feature in FEATURES),
]
