"""Staff's pages for team-mates' ratings."""

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from peer_review import permissions
from peer_review.domain.teams.rating import count_ratings, set_team_rule
from peer_review.domain.teams.reports import overview, team_reports
from peer_review.models import Assignment, Rater, Submission
from peer_review.models.teams import TeamRule
from peer_review.views.access import CourseRequest, course_view, page, showing_errors, submitted
from peer_review.views.forms import Form, field_of
from peer_review.views.listing import Listing, place_in

TEAMS_ON_A_PAGE = 20


class RuleForm(Form):
    rates_teammates = field_of(TeamRule, "rates_teammates")
    strength = field_of(
        TeamRule,
        "strength",
        help_text=gettext_lazy(
            "At 50, a student who did a fifth less than an equal share loses a tenth of the team's grade. "
            "At 0, you see the ratings and no grade moves."
        ),
    )
    max_loss = field_of(TeamRule, "max_loss", help_text=gettext_lazy("Of the team's grade."))
    max_gain = field_of(TeamRule, "max_gain", help_text=gettext_lazy("No grade goes above full marks."))


@course_view(permissions.is_instructor)
def rule(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    form = RuleForm(*submitted(request), initial=forms.model_to_dict(TeamRule.of(assignment)))
    if form.is_valid():
        with showing_errors(request, form):
            set_team_rule(assignment, by=request.access.actor, **form.cleaned_data)
            messages.success(request, _("Saved."))
            return redirect("peer_review:team_ratings", assignment.course.slug, assignment.pk)
    lead = _(
        "Students rate their team-mates after their team has handed in, until grading closes. "
        "An automatic release waits for them, for at most the longest hold, or a week if you set none. "
        "A released grade changes only at your next release."
    )
    return page(request, "form", form=form, heading=_("Team-mate ratings"), lead=lead, button=_("Save"))


class TeamListing(Listing):
    """Its order rests on the ratings, so it is a list of keys and no query."""

    def __init__(self, request: CourseRequest, assignment: Assignment) -> None:
        super().__init__(request, "team_ratings", size=TEAMS_ON_A_PAGE)
        self.counts, asked = overview(assignment), self.narrow(assignment.submissions.all(), work="pk")
        self.works = self.counts.works
        if self.is_narrowed:
            wanted = set(asked.values_list("pk", flat=True))
            self.works = [key for key in self.works if key in wanted]
        self.total = len(self.works)

    def keys(self, start: int, stop: int) -> list[int]:
        return self.works[start:stop]


@course_view(permissions.is_staff)
def table(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    listing = TeamListing(request, assignment)
    rows = Paginator(listing.works, listing.size).get_page(request.GET.get("page"))
    teams = [
        (team, place_in(request, listing.name, position))
        for position, team in enumerate(team_reports(assignment, list(rows)), rows.start_index() - 1)
    ]
    rule = TeamRule.of(assignment)
    return page(request, "teams/ratings", rule=rule, counts=listing.counts, listing=listing, rows=rows, teams=teams)


@course_view(permissions.is_instructor)
@require_POST
def count(request: CourseRequest, assignment: Assignment, submission: Submission, person: Rater) -> HttpResponse:
    counted = "counted" in request.POST
    count_ratings(submission, person, counted, by=request.access.actor)
    said = _("The ratings that %(name)s gave count.") if counted else _("The ratings that %(name)s gave are left out.")
    messages.success(request, said % {"name": person})
    # Leaving a rater out can end a conflict, which moves the team down the list.
    works, query = TeamListing(request, assignment).works, request.GET.copy()
    query["page"] = str(works.index(submission.pk) // TEAMS_ON_A_PAGE + 1 if submission.pk in works else 1)
    address = reverse("peer_review:team_ratings", args=[assignment.course.slug, assignment.pk])
    return redirect(f"{address}?{query.urlencode()}#team-{submission.pk}")
