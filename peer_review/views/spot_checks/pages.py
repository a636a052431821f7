"""Staff grade some of the work themselves, without seeing what the peers gave it."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from peer_review import permissions
from peer_review.domain.assignments.gaps import staff_criteria
from peer_review.domain.long_actions.handing_over import finish_import_into
from peer_review.domain.ratings.reviews import is_whole
from peer_review.domain.reviewing.drafts import Drafts
from peer_review.domain.reviewing.verdicts import Verdict
from peer_review.domain.spot_checks import checks, effects
from peer_review.domain.spot_checks.guidance import guidance
from peer_review.domain.spot_checks.queue import Suggestion, queue, share_of
from peer_review.models import Assignment, Criterion, GradingRun, Review, Submission
from peer_review.views.access import CourseRequest, course_view, page, showing_errors, submitted
from peer_review.views.listing import Listing, back_to, chosen_section
from peer_review.views.reviewing.drafting import Drafting
from peer_review.views.reviewing.writing_forms import ReviewForm, score_field, score_name


class CheckForm(ReviewForm):
    """The scored criteria, and feedback. Where staff mark some criteria, those of the peers may be left blank."""

    replaces = forms.IntegerField(widget=forms.HiddenInput, required=False)

    @staticmethod
    def asks_for(line: Criterion) -> bool:
        return line.takes_score and not line.assignment.feedback_only

    def __init__(self, *args: Any, assignment: Assignment, earlier: Review | None) -> None:
        initial = self.values_of(Verdict.of(earlier)) | {"replaces": str(earlier.pk)} if earlier else {}
        super().__init__(*args, assignment=assignment, initial=initial)
        self.by_staff, fine = staff_criteria(assignment), checks.finely_scored(assignment)
        for line in self.rubric:
            if line.pk in fine:
                self.fields[score_name(line)] = score_field(line, typed=True)
        for line, (score, _comment) in zip(self.rubric, self.lines, strict=True):
            if score is not None and self.by_staff and line not in self.by_staff:
                score.field.required = False
                # A plain field's label says so by itself.
                if score.use_fieldset:
                    score.label = _("%(name)s (optional)") % {"name": score.label}
        self.fields["comment"].label = _("Feedback")
        self.fields["comment"].help_text = _(
            "The authors read your comments along with their reviews, marked as staff's."
        )

    def clean(self) -> None:
        if self.rubric and not self.errors and not is_whole(self.verdict().scores, self.rubric, self.by_staff):
            raise forms.ValidationError(_("Score all of the criteria that peers score, or leave them all blank."))


def _staff_grade(submission: Submission) -> Review | None:
    if submission.is_sample:
        raise Http404
    reviews = checks.staff_grades(submission.assignment).filter(submission=submission)
    return checks.with_totals(reviews).select_related("rater", "submission").first()


@course_view(permissions.is_staff)
def overview(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    listing = Listing(request, searchable=False)
    done = listing.narrow(checks.staff_grades(assignment), work="submission")
    rows = checks.with_totals(done).select_related("rater", "submission__grade").defer("submission__text")
    share = share_of(assignment, request.access, listing.section)
    return page(
        request,
        "spot_checks/overview",
        queue=queue(assignment, share=share),
        share=share,
        guide=guidance(assignment),
        listing=listing,
        rows=listing.show(rows.order_by("submission__sort_name", "pk")).page(),
    )


def _following(request: CourseRequest, assignment: Assignment) -> Suggestion | None:
    return next(iter(queue(assignment, 1, share_of(assignment, request.access, chosen_section(request)))), None)


@course_view(permissions.is_staff)
def start(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    if following := _following(request, assignment):
        return back_to(request, "spot_check", assignment.pk, following.submission.pk)
    return back_to(request, "spot_checks", assignment.pk)


@course_view(permissions.is_staff)
def check(request: CourseRequest, assignment: Assignment, submission: Submission) -> HttpResponse:
    earlier, access = _staff_grade(submission), request.access
    after = "submission" if assignment.feedback_only else "spot_check_effect"
    done = back_to(request, after, assignment.pk, submission.pk)
    form = CheckForm(*submitted(request), assignment=assignment, earlier=earlier)
    # An operator is no person in the course, and so has no drafts.
    drafts = Drafts(assignment, access.rater, assessed=submission) if access.rater else None
    drafting = drafts and Drafting(request, drafts, form, dict(form.initial), earlier.submitted_at if earlier else None)
    if drafting and (answer := drafting.answer_to_saving()):
        return answer
    if form.is_valid():
        with showing_errors(request, form):
            finish_import_into(assignment)
            checks.save_check(submission, form.verdict(), access, replaces=form.cleaned_data["replaces"])
            if drafts:
                # Those of other tabs too, which would otherwise come back in place of what was saved.
                drafts.newest_first().delete()
            return done
        earlier = _staff_grade(submission)
    may_save = not earlier or checks.may_change(access, earlier)
    shown: dict[str, Any] = {"submission": submission, "blind": checks.is_graded_blind(submission)}
    # A form that was sent always comes back, since it holds what its writer typed.
    if not form.is_bound and checks.can_still_change(submission) and not earlier:
        return page(request, "spot_checks/check", too_early=True, **shown)
    if not (form.is_bound or may_save):
        return done
    shown |= {"form": form, "earlier": earlier, "may_save": may_save, "drafting": drafting}
    if form.is_bound and earlier and earlier.rater != access.rater:
        # The page shows the colleague's, so the next press replaces it knowingly.
        form.data = request.POST.copy()
        form.data["replaces"] = str(earlier.pk)
        shown["colleagues"] = {"scores": Verdict.of(earlier).scores.items(), "comments": earlier.comments.all()}
    return page(request, "spot_checks/check", **shown)


@course_view(permissions.is_staff)
def effect(request: CourseRequest, assignment: Assignment, submission: Submission) -> HttpResponse:
    review = _staff_grade(submission)
    if review is None:
        return back_to(request, "spot_check", assignment.pk, submission.pk)
    if not checks.is_check(review):
        shown: dict[str, Any] = {"review": review, "may_change": checks.may_change(request.access, review)}
        scores, following = Verdict.of(review).scores.items(), _following(request, assignment)
        return page(request, "spot_checks/marks", submission=submission, scores=scores, following=following, **shown)
    # Read before the effect, so that a run which ends in between leaves a page that reloads itself.
    run = assignment.runs.filter(state__in=GradingRun.UNFINISHED).order_by("number").last()
    guide, following = guidance(assignment), _following(request, assignment)
    # Work that is held or disputed needs a grade, however well the class is known.
    finished = assignment.state == Assignment.State.GRADED and guide.enough and not (following and following.reason)
    return page(
        request,
        "spot_checks/effect",
        submission=submission,
        review=review,
        run=run,
        far_off=effects.is_far_off(review),
        guide=guide,
        finished=finished and request.access.is_instructor,
        effect=effects.effect_of(review),
        overridden=assignment.grades.filter(submission=submission, override__isnull=False).exists(),
        may_change=checks.may_change(request.access, review),
        following=following,
    )


@course_view(permissions.is_staff)
@require_POST
def withdraw(request: CourseRequest, assignment: Assignment, submission: Submission) -> HttpResponse:
    if review := _staff_grade(submission):
        with showing_errors(request):
            checks.withdraw_check(review, request.access)
            messages.success(request, _("The staff grade was withdrawn."))
    return back_to(request, "spot_checks", assignment.pk)
