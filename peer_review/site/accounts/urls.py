from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.views import LoginView
from django.urls import path

from peer_review.views.forms import Form


class SignInForm(AuthenticationForm, Form):
    pass


urlpatterns = [path("login/", LoginView.as_view(authentication_form=SignInForm), name="login")]
