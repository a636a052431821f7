from django.urls import path

from peer_review.views.people import inviting, joining, pages, sign_in
from peer_review.views.prefixes import COURSE

urlpatterns = [
    path("enter/<str:token>/", sign_in.enter, name="enter"),
    path("sign-out/", sign_in.sign_out, name="sign_out"),
    path("join/<slug:code>/", joining.join, name="join"),
    path(COURSE + "people/", pages.table, name="people"),
    path(COURSE + "people/new/", pages.add, name="add_person"),
    path(COURSE + "people/links/", pages.sign_in_links, name="sign_in_links"),
    path(COURSE + "people/invite/", inviting.invite, name="invite"),
    path(COURSE + "people/invite/link/", inviting.join_link, name="join_link"),
    path(COURSE + "people/<int:person>/", pages.detail, name="person"),
    path(COURSE + "people/<int:person>/edit/", pages.edit, name="edit_person"),
    path(COURSE + "people/<int:person>/link/", pages.sign_in_link, name="sign_in_link"),
    path(COURSE + "people/<int:person>/record/", pages.record, name="record"),
    path(COURSE + "people/<int:person>/invite/", inviting.invite_person, name="invite_person"),
    path(COURSE + "people/<int:person>/free/", inviting.detach, name="detach_account"),
    path(COURSE + "my/account/", joining.attach, name="attach_account"),
    path(COURSE + "my/address/", joining.resend_confirmation, name="resend_confirmation"),
    path(COURSE + "my/address/<str:token>/", joining.confirm, name="confirm_address"),
]
