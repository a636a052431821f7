"""Making an account, and looking after its password."""

from typing import Any

from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth import views as auth_views
from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse, reverse_lazy
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters

from peer_review import permissions
from peer_review.domain.mail.sending import can_send_mail
from peer_review.domain.people import places
from peer_review.domain.people.invitations import request_confirmation
from peer_review.errors import Refused
from peer_review.site.accounts import first_account
from peer_review.site.accounts.forms import ChangePasswordForm, FirstAccountForm, NewPasswordForm, ResetForm, SignUpForm
from peer_review.views.access import page, submitted
from peer_review.views.people.joining import JoinForm


class JoiningForm(SignUpForm, JoinForm):
    field_order = ["name"]


@never_cache
@sensitive_post_parameters("password")
def sign_up(request: HttpRequest) -> HttpResponse:
    """Open to someone with a course's join link (`?join=`), or who is in a course by their own link (`?course=`)."""
    code, slug = request.GET.get("join", ""), request.GET.get("course", "")
    place = next((each for each in permissions.memberships(request) if each.course.slug == slug), None)
    course = place.course if place else places.course_to_join(code)
    if course is None:
        return page(request, "people/enter", status=404)
    if request.user.is_authenticated or (place and place.user_id):
        return redirect(
            reverse("peer_review:attach_account", args=[slug]) if place else reverse("peer_review:join", args=[code])
        )
    form = (
        SignUpForm(*submitted(request), initial={"email": place.email}) if place else JoiningForm(*submitted(request))
    )
    if form.is_valid():
        email = form.cleaned_data["email"]
        account = User(username=email, email=email)
        account.set_password(form.cleaned_data["password"])
        try:
            with transaction.atomic():
                account.save()
                if place:
                    places.attach_account(place, account)
                else:
                    request_confirmation(places.join_course(course, account, form.cleaned_data["name"]))
        except Refused as refusal:
            form.add_error(None, str(refusal))
        except IntegrityError:
            form.add_error(None, _("There is an account with this address already. Sign in instead."))
        else:
            _welcome(request, account)
            return redirect(course)
    heading = _("Create an account")
    return page(request, "form", form=form, heading=heading, lead=course.title, button=_("Create the account"))


@never_cache
@sensitive_post_parameters("password")
def make_first_account(request: HttpRequest, key: str) -> HttpResponse:
    if first_account.opens(key):
        form = FirstAccountForm(*submitted(request))
        if not form.is_valid():
            return render(request, "registration/first_account.html", {"form": form})
        if account := first_account.claim_site(key, **form.cleaned_data):
            _welcome(request, account)
            return redirect("peer_review:create_course")
    return render(request, "registration/first_account.html", status=404)


def _welcome(request: HttpRequest, account: User) -> None:
    login(request, account, "django.contrib.auth.backends.ModelBackend")
    messages.success(request, _("Your account is ready. Next time, sign in with your email and password."))


class Account(auth_views.PasswordChangeView):
    form_class = ChangePasswordForm
    template_name = "registration/account.html"
    success_url = reverse_lazy("account")

    def form_valid(self, form: Any) -> HttpResponse:
        messages.success(self.request, _("Your password was changed."))
        return super().form_valid(form)


class AskForReset(auth_views.PasswordResetView):
    form_class = ResetForm
    template_name = "registration/ask_for_reset.html"
    success_url = reverse_lazy("login")

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if not can_send_mail():
            return render(request, "registration/no_mail.html")
        return super().dispatch(request, *args, **kwargs)

    def form_valid(self, form: Any) -> HttpResponse:
        messages.success(
            self.request, _("If we know this address, a link is on its way. Look in your spam folder too.")
        )
        return super().form_valid(form)


class Reset(auth_views.PasswordResetConfirmView):
    form_class = NewPasswordForm
    template_name = "registration/reset.html"
    success_url = reverse_lazy("peer_review:index")
    post_reset_login = True
    post_reset_login_backend = "django.contrib.auth.backends.ModelBackend"
