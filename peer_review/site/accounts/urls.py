from django.contrib.auth.views import LoginView
from django.urls import path

from peer_review.site.accounts import first_account, views
from peer_review.site.accounts.forms import SignInForm

sign_in = LoginView.as_view(authentication_form=SignInForm, extra_context={"is_unclaimed": first_account.is_offered})

urlpatterns = [
    path("", views.Account.as_view(), name="account"),
    path("first/<str:key>/", views.make_first_account, name="first_account"),
    path("login/", sign_in, name="login"),
    path("sign-up/", views.sign_up, name="sign_up"),
    path("reset/", views.AskForReset.as_view(), name="password_reset"),
    path("reset/<uidb64>/<token>/", views.Reset.as_view(), name="password_reset_confirm"),
]
