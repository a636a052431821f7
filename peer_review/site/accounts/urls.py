from django.contrib.auth.views import LoginView
from django.urls import path

from peer_review.site.accounts import views
from peer_review.site.accounts.forms import SignInForm

urlpatterns = [
    path("", views.Account.as_view(), name="account"),
    path("login/", LoginView.as_view(authentication_form=SignInForm), name="login"),
    path("sign-up/", views.sign_up, name="sign_up"),
    path("reset/", views.AskForReset.as_view(), name="password_reset"),
    path("reset/<uidb64>/<token>/", views.Reset.as_view(), name="password_reset_confirm"),
]
