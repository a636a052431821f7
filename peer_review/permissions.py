"""Who may see and do what, on the pages and in the admin. An API token reaches what `domain.api_tokens` says."""

from collections.abc import Callable
from dataclasses import dataclass

from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.http import HttpRequest

from peer_review.models import Actor, Course, Rater, Role

PASSES = "peer_review_passes"


@dataclass(frozen=True)
class Access:
    """Someone's standing in one course. A site operator and an API token have no `rater`."""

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


def is_operator(request: HttpRequest) -> bool:
    return request.user.is_active and bool(getattr(request.user, "is_superuser", False))


def can_create_course(request: HttpRequest) -> bool:
    return request.user.has_perm("peer_review.add_course")


def grant_pass(request: HttpRequest, rater: Rater) -> None:
    """Sign this browser in as one person in one course.

    Sign-in links and LTI launches give a pass and never an account. Whoever controls a course can make a link
    for anyone in it, and that must open nothing in any other course.
    """
    request.session.cycle_key()
    request.session[PASSES] = {**request.session.get(PASSES, {}), str(rater.course_id): [rater.pk, rater.pass_version]}


def memberships(request: HttpRequest) -> QuerySet[Rater]:
    """Every place in a course that this visitor holds, by account or by pass."""
    held = Q(user=request.user) if request.user.is_authenticated else Q(pk__in=[])
    for key, version in request.session.get(PASSES, {}).values():
        held |= Q(pk=key, pass_version=version)
    return Rater.objects.filter(held, active=True).select_related("course")


def access_to(request: HttpRequest, slug: str) -> Access | None:
    if held := list(memberships(request).filter(course__slug=slug)):
        # A pass is the newer and more deliberate choice, so it wins over the account.
        passed, _ = request.session.get(PASSES, {}).get(str(held[0].course_id), (None, None))
        return Access.of(max(held, key=lambda rater: rater.pk == passed))
    if is_operator(request) and (course := Course.objects.filter(slug=slug).first()):
        return Access(course, Role.INSTRUCTOR, Actor("operator", request.user.pk))
    return None
