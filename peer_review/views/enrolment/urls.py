from django.urls import include, path

from peer_review.views.enrolment import inviting, joining

course_pages = [
    path("people/invite/", inviting.invite, name="invite"),
    path("people/invite/link/", inviting.join_link, name="join_link"),
    path("people/<int:person>/invite/", inviting.invite_person, name="invite_person"),
    path("people/<int:person>/free/", inviting.detach, name="detach_account"),
    path("my/account/", joining.attach, name="attach_account"),
    path("my/address/", joining.resend_confirmation, name="resend_confirmation"),
    path("my/address/<str:token>/", joining.confirm, name="confirm_address"),
]

urlpatterns = [
    path("join/<slug:code>/", joining.join, name="join"),
    path("courses/<slug:course>/", include(course_pages)),
]
