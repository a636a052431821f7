"""Who may see and do what, on the pages, in the admin and through the API."""

import hashlib
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from django.contrib.auth import get_user_model, logout
from django.core.exceptions import PermissionDenied
from django.db.models import F, Q, QuerySet, Subquery
from django.db.models.functions import MD5
from django.http import HttpRequest

from peer_review.models import Actor, Course, Rater, Role
from peer_review.models.api_tokens import ApiToken
from peer_review.models.lti import LtiMergedPass

# In the session: a pass for each course, the LMS user who holds them, and a pass on its way into an account.
PASSES, VISITOR, TO_KEEP = "peer_review_passes", "peer_review_lti_visitor", "peer_review_to_keep"
SECONDS_TO_KEEP = 15 * 60


@dataclass(frozen=True)
class Access:
    """Someone's standing in one course. A site operator has no `rater`."""

    course: Course
    role: str
    actor: Actor
    rater: Rater | None = None

    @classmethod
    def of(cls, rater: Rater) -> "Access":
        return cls(rater.course, rater.role, Actor.of(rater), rater)

    @property
    def member(self) -> Rater:
        """`rater`, for actions that only a person in the course can take."""
        if self.rater is None:
            raise PermissionDenied
        return self.rater

    @property
    def is_student(self) -> bool:
        return self.role == Role.STUDENT

    @property
    def is_staff(self) -> bool:
        return self.role in (Role.INSTRUCTOR, Role.ASSISTANT)

    @property
    def is_instructor(self) -> bool:
        return self.role == Role.INSTRUCTOR


Rule = Callable[[Access], bool]


def is_member(access: Access) -> bool:
    return access.is_student or access.is_staff


def is_student(access: Access) -> bool:
    return access.is_student


def is_staff(access: Access) -> bool:
    """Reads the course's results, imports ratings, handles flags and grades spot checks."""
    return access.is_staff


def is_instructor(access: Access) -> bool:
    """Also closes grading, releases and overrides grades, and manages people, settings and connections."""
    return access.is_instructor


def _operates(account: Any) -> bool:
    return bool(getattr(account, "is_superuser", False) and account.is_active)


def is_operator(request: HttpRequest) -> bool:
    return _operates(request.user)


def can_create_course(request: HttpRequest) -> bool:
    return request.user.has_perm("peer_review.add_course")


def courses_reached(token: ApiToken) -> QuerySet[Course]:
    """A token acts as an instructor of its own course, or of those that its platform made."""
    if token.course_id:
        return Course.objects.filter(pk=token.course_id)
    return Course.objects.filter(api_place__platform=token.platform_id)


def can_write(token: ApiToken) -> bool:
    return not token.read_only


def address_mark(address: str) -> str:
    """Stands for an address in a link or a session. It only has to differ when the address does."""
    return hashlib.md5(address.encode(), usedforsecurity=False).hexdigest()[:10]


def _active() -> QuerySet[Rater]:
    return Rater.objects.filter(active=True).select_related("course")


def _holders(passes: Iterable[Sequence[Any]]) -> QuerySet[Rater]:
    held = Q(pk__in=[])
    for key, version, *mark in passes:
        merged = LtiMergedPass.objects.filter(key=key, version=version, rater_version=F("rater__pass_version"))
        own = Q(pk=key, pass_version=version) | Q(pk=Subquery(merged.values("rater")[:1]))
        held |= own & (Q(address__startswith=mark[0]) if mark else Q())
    return _active().alias(address=MD5("email")).filter(held)


def pass_for(rater: Rater, *, mailed: bool = False) -> list[Any]:
    """A pass that was mailed ends when the address is corrected, since it may have reached someone else."""
    return [rater.pk, rater.pass_version, *([address_mark(rater.email)] if mailed else [])]


def holder_of(pass_: Sequence[Any]) -> Rater | None:
    return _holders([pass_]).first()


def grant_pass(request: HttpRequest, rater: Rater, pass_: list[Any] | None = None, *, visitor: str = "") -> None:
    """Sign this browser in as one person in one course, and sign out whoever else had used it.

    Sign-in links and LTI launches give a pass and never an account. Whoever controls a course can make a link
    for anyone in it, and that must open nothing in any other course. `visitor` names the user of an LMS.
    """
    if request.user.is_authenticated and request.user.pk != rater.user_id:
        logout(request)
    passes = request.session.get(PASSES, {})
    if visitor:
        kept = passes if request.session.get(VISITOR) == visitor else {}
    else:
        own = [each for each in _holders(passes.values()) if _is_same_person(each, rater)]
        kept = {str(each.course_id): passes[str(each.course_id)] for each in own}
    request.session.cycle_key()
    request.session.pop(TO_KEEP, None)
    request.session.update({PASSES: kept | {str(rater.course_id): pass_ or pass_for(rater)}, VISITOR: visitor})


def _is_same_person(one: Rater, other: Rater) -> bool:
    return any(getattr(one, name) and getattr(one, name) == getattr(other, name) for name in ("email", "user_id"))


def drop_passes(request: HttpRequest) -> None:
    for name in (PASSES, VISITOR):
        request.session.pop(name, None)


def set_aside_to_keep(request: HttpRequest, rater: Rater) -> None:
    """Signing in to an account ends every pass. For a few minutes this one can still be added to that account."""
    request.session[TO_KEEP] = [time.time(), request.session[PASSES][str(rater.course_id)]]


def place_to_keep(request: HttpRequest) -> Rater | None:
    since, pass_ = request.session.get(TO_KEEP, (0, None))
    return holder_of(pass_) if time.time() - since < SECONDS_TO_KEEP else None


def memberships(request: HttpRequest) -> QuerySet[Rater]:
    """Every place in a course that this visitor holds: by their account if they are signed in, or else by pass."""
    if request.user.is_authenticated:
        return _active().filter(user=request.user)
    return _holders(request.session.get(PASSES, {}).values())


def courses_taught(request: HttpRequest) -> QuerySet[Course]:
    return Course.objects.filter(pk__in=memberships(request).filter(role=Role.INSTRUCTOR).values("course"))


def access_to(request: HttpRequest, slug: str) -> Access | None:
    if held := memberships(request).filter(course__slug=slug)[:1]:
        return Access.of(held[0])
    if is_operator(request) and (course := Course.objects.filter(slug=slug).first()):
        return Access(course, Role.INSTRUCTOR, Actor("operator", request.user.pk))
    return None


def access_of(actor: Actor, course: Course) -> Access | None:
    """The present standing of someone who asked for something on a page earlier."""
    if actor.kind == "person" and (held := _active().filter(course=course, pk=actor.key or 0).first()):
        return Access.of(held)
    if actor.kind == "operator" and _operates(get_user_model()._default_manager.filter(pk=actor.key or 0).first()):
        return Access(course, Role.INSTRUCTOR, actor)
    return None
