"""A student's team: choosing it, and rating its members."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from peer_review import permissions
from peer_review.domain.teams import forming
from peer_review.domain.teams.rating import rate_teammates
from peer_review.domain.teams.standing import MyTeam
from peer_review.errors import Refused
from peer_review.models import Assignment
from peer_review.models.reviewing import TeamMember
from peer_review.models.teams import Contribution, TeamRule
from peer_review.views.access import CourseRequest, course_view, page, showing_errors
from peer_review.views.forms import Form, field_of, long_text, posted_key
from peer_review.views.paging import PAGE_SIZE
from peer_review.views.reviewing.fields import plan_or_404


class NameForm(Form):
    name = field_of(TeamMember, "team_name", label=gettext_lazy("Name of a new team"), required=True)


class RatingForm(Form):
    def __init__(self, data: Any, mine: MyTeam) -> None:
        super().__init__(data)
        self.members = sorted(mine.members, key=lambda member: member == mine.student)
        for member in self.members:
            is_own = member == mine.student
            self.fields[f"member-{member.pk}"] = forms.TypedChoiceField(
                label=_("You") if is_own else str(member),
                help_text=_("Staff see this. It does not count towards your grade.") if is_own else "",
                choices=Contribution.choices,
                coerce=int,
                widget=forms.RadioSelect(attrs={"class": "levels"}),
                initial=mine.given.get(member.pk),
            )
        note = self.fields["note"] = long_text(_("Note for staff"), _("Your team-mates never see it."))
        earlier = mine.work.team_notes.filter(student=mine.student).first() if mine.work else None
        note.required, note.initial = False, earlier.text if earlier else ""

    def scores(self) -> dict[int, int]:
        return {member.pk: self.cleaned_data[f"member-{member.pk}"] for member in self.members}


@course_view(permissions.is_student)
def team(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    student, sent = request.access.member, request.POST
    mine = MyTeam(TeamRule.of(assignment), student)
    is_rating = request.method == "POST" and sent.keys().isdisjoint({"join", "leave", "start"})
    form, naming = RatingForm(sent if is_rating else None, mine), NameForm(sent if "start" in sent else None)
    with showing_errors(request):
        done = _("Your team has changed.")
        if "join" in sent:
            forming.join_team(plan_or_404(assignment), student, posted_key(request, "join") or 0, sent.get("name", ""))
        elif "leave" in sent:
            forming.leave_team(plan_or_404(assignment), student)
        elif naming.is_valid():
            forming.start_team(plan_or_404(assignment), student, naming.cleaned_data["name"])
        elif is_rating and mine.why_not_rating:
            raise Refused(mine.why_not_rating)
        elif mine.work and form.is_valid():
            rate_teammates(mine.work, student, form.scores(), form.cleaned_data["note"])
            done = _("Your ratings are saved.")
        else:
            done = ""
        if done:
            messages.success(request, done)
            return redirect(request.path)
    return page(request, "teams/my_team", mine=mine, form=form, naming=naming, **_to_join(request, mine))


def _to_join(request: CourseRequest, mine: MyTeam) -> dict[str, Any]:
    if not mine.can_choose:
        return {}
    numbers = forming.teams_with_room(plan_or_404(mine.assignment), mine.rule, mine.student)
    rows = Paginator(numbers, PAGE_SIZE).get_page(request.GET.get("page"))
    members = mine.assignment.team_members.filter(team__in=list(rows), student__active=True)
    return {"rows": rows, "joinable": members.select_related("student").order_by("team", "pk")}
