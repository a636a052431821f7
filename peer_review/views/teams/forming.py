"""The instructor's page of teams."""

import re

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from peer_review import permissions
from peer_review.db.names import sort_key
from peer_review.domain.people.sections import people_in
from peer_review.domain.reviewing.arrangements import dissolve_team, set_teams
from peer_review.domain.teams import forming
from peer_review.domain.teams.rating import set_team_rule
from peer_review.models import Assignment
from peer_review.models.teams import TeamRule
from peer_review.views.access import CourseRequest, course_view, page, showing_errors
from peer_review.views.forms import Form, field_of, posted_key
from peer_review.views.listing import Listing
from peer_review.views.numbers import WholeNumberField
from peer_review.views.reviewing.fields import TextArea, plan_or_404


class TeamsForm(Form):
    teams = TextArea(
        label=gettext_lazy("Add teams"),
        help_text=gettext_lazy(
            "One team on each line: its members' ids, email addresses or full names, with commas between them. "
            "To name a team, begin its line with the name and a colon. You can paste rows from a spreadsheet."
        ),
        rows=6,
        longest=2_000_000,
    )

    def clean_teams(self) -> list[tuple[str, list[str]]]:
        teams = []
        for line in self.cleaned_data["teams"].split("\n"):
            named = re.match(r"([^:\t;]*):\s(.*)", line)
            name, line = named.groups() if named else ("", line)
            # Names written "Family, Given" hold commas, so a line with tabs or semicolons is split at those alone.
            members = map(str.strip, re.split(r"[\t;]" if re.search(r"[\t;]", line) else ",", line))
            teams.append((name.strip(), list(filter(None, members))))
        return [team for team in teams if team[1]]


class DrawForm(Form):
    size = WholeNumberField(
        label=gettext_lazy("Students in each team"),
        help_text=gettext_lazy("For everyone who has no team yet. Those left over make some teams larger."),
        initial=4,
        min_value=2,
    )


class SelfFormingForm(Form):
    self_formed_size = field_of(
        TeamRule,
        "self_formed_size",
        help_text=gettext_lazy("Students start, join and leave teams until they hand in. Leave empty to stop that."),
    )


@course_view(permissions.is_instructor)
def teams(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    plan, by, rule, sent = plan_or_404(assignment), request.access.actor, TeamRule.of(assignment), request.POST
    form = TeamsForm(sent if "teams" in sent else None)
    draw = DrawForm(sent if "size" in sent else None)
    by_students = SelfFormingForm(sent if "self_formed_size" in sent else None, initial=forms.model_to_dict(rule))
    with showing_errors(request, next((each for each in (form, draw, by_students) if each.is_bound), None)):
        done = _("Saved.")
        if "remove" in sent:
            dissolve_team(plan, posted_key(request, "remove") or 0, by=by)
        elif "from_roster" in sent:
            forming.use_roster_teams(plan, by=by)
        elif form.is_valid():
            named = form.cleaned_data["teams"]
            set_teams(plan, [members for _name, members in named], by=by, names=[name for name, _members in named])
        elif draw.is_valid():
            count = forming.draw_teams(plan, draw.cleaned_data["size"], by=by)
            done = ngettext("%(count)s team was drawn.", "%(count)s teams were drawn.", count) % {"count": count}
        elif by_students.is_valid():
            set_team_rule(assignment, by=by, **by_students.cleaned_data)
        else:
            done = ""
        if done:
            messages.success(request, done)
            return redirect(request.get_full_path())
    listing, members = Listing(request), assignment.team_members.select_related("student")
    # A team is listed whole if any member is asked for.
    asked = listing.narrow(assignment.team_members.all(), person="student")
    if listing.text:
        named = assignment.team_members.filter(sort_name__contains=sort_key(listing.text))
        asked |= named.filter(people_in(listing.section, "student")) if listing.section else named
    if listing.is_narrowed:
        members = members.filter(team__in=asked.values("team"))
    return page(
        request,
        "teams/teams",
        form=form,
        draw=draw,
        by_students=by_students,
        rule=rule,
        listing=listing,
        rows=listing.show(members.order_by("sort_name", "team", "pk")).page(),
        roster_has_teams=forming.in_roster_teams(assignment.course).exists(),
    )
