"""Signing up and in. An account's address is unconfirmed, so no course ever takes it on trust."""

from typing import Any

from django import forms
from django.contrib.auth import forms as auth_forms
from django.contrib.auth import password_validation
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db.models import Q
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from peer_review.db import shared
from peer_review.domain.mail.resets import request_reset
from peer_review.domain.people.invitations import resend_links
from peer_review.views.forms import Form

SECONDS_BETWEEN_RESETS = 300
PASSWORD_ADVICE = gettext_lazy("At least 8 characters, and not a common password.")


class SignInForm(auth_forms.AuthenticationForm, Form):
    error_messages = auth_forms.AuthenticationForm.error_messages | {
        "invalid_login": gettext_lazy("That email address or username and that password do not match.")
    }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["username"].label = _("Email or username")

    def clean_username(self) -> str:
        typed: str = self.cleaned_data["username"]
        if User.objects.filter(username=typed).exists():
            return typed
        found = User.objects.filter(Q(email__iexact=typed) | Q(username__iexact=typed))[:2]
        return found[0].username if len(found) == 1 else typed


class SignUpForm(Form):
    email = forms.EmailField(
        label=gettext_lazy("Email"),
        help_text=gettext_lazy("Use the address that your instructor knows."),
        max_length=150,
        widget=forms.EmailInput(attrs={"autocomplete": "email"}),
    )
    password = forms.CharField(
        label=gettext_lazy("Choose a password"),
        help_text=PASSWORD_ADVICE,
        strip=False,
        max_length=1000,
        widget=forms.PasswordInput(attrs={"autocomplete": "new-password"}),
    )

    def clean_email(self) -> str:
        email: str = self.cleaned_data["email"].lower()
        if User.objects.filter(Q(email__iexact=email) | Q(username__iexact=email)).exists():
            raise ValidationError(_("There is an account with this address already. Sign in instead."))
        return email

    def clean_password(self) -> str:
        password: str = self.cleaned_data["password"]
        password_validation.validate_password(password, User(email=self.cleaned_data.get("email", "")))
        return password


class FirstAccountForm(SignUpForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["email"].help_text = ""
        self.fields["email"].widget.attrs["autofocus"] = True


class NewPasswordForm(auth_forms.SetPasswordForm, Form):  # type: ignore[type-arg]
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["new_password1"].help_text = PASSWORD_ADVICE


class ChangePasswordForm(auth_forms.PasswordChangeForm, NewPasswordForm):
    pass


class ResetForm(auth_forms.PasswordResetForm, Form):
    def save(self, **options: Any) -> None:  # type: ignore[override]
        """A worker sends the mail, and tries again. Someone without an account gets their sign-in link."""
        email = self.cleaned_data["email"].lower()
        digest = salted_hmac("peer_review.reset", email, algorithm="sha256").hexdigest()
        if shared.take_turn(f"reset.{digest}", 1, SECONDS_BETWEEN_RESETS):
            for account in self.get_users(email):
                request_reset(account.pk)
            resend_links(email)
