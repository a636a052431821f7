"""Staff's pages for team-mates' ratings."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from peer_review import permissions
from peer_review.domain.teams.rating import count_ratings
from peer_review.domain.teams.reports import overview, team_reports
from peer_review.models import Assignment, Rater, Submission
from peer_review.models.teams import TeamRule
from peer_review.views.access import CourseRequest, course_view, page
from peer_review.views.listing import Listing, place_in

TEAMS_ON_A_PAGE = 20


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
