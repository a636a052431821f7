"""Private advice to a student on their own grading. It holds no figure, which could give away a classmate's grade."""

from django.db.models import Avg, Count
from django.utils.translation import gettext as _

from peer_review.models import Assignment, Rater, Review
from peer_review.models.reviewing_grades import Helpfulness, Vote

# With fewer, a reviewer could tell what one author said.
MIN_VOTES = 3
MIN_REVIEWS = 3


def advice_for(assignment: Assignment, student: Rater) -> list[str]:
    """Empty for someone who wrote no review here."""
    result = assignment.rater_results.filter(rater=student).first()
    if result is None:
        return []
    facts, advice = result.details, []
    if result.ratings >= MIN_REVIEWS and facts.get("lowest") == facts.get("highest"):
        advice.append(
            _("You gave every piece of work the same score. Use the rubric to tell stronger work from weaker work.")
        )
    elif facts.get("erratic") or (facts.get("agreement") or 0) < 0:
        advice.append(
            _("Your scores often differed from other reviewers' in both directions. Follow the rubric line by line.")
        )
    elif (facts.get("agreement") or 0) > 0.6:
        advice.append(_("You put stronger work above weaker work, much as other reviewers did."))
    elif facts.get("agreement") is not None:
        advice.append(
            _("You ranked some work differently from others. Compare your reviews with each other at the end.")
        )
    if result.label == "lenient":
        advice.append(_("You tend to score higher than others. Keep top scores for work that meets the whole rubric."))
    elif result.label == "harsh":
        advice.append(_("You tend to score lower than others. Look for what the work does well, too."))
    elif result.ratings < MIN_REVIEWS:
        advice.append(_("It takes more reviews to tell whether you score higher or lower than others."))
    else:
        advice.append(_("There is no clear sign that you score higher or lower than others."))
    return advice + _on_helpfulness(assignment, student)


def _on_helpfulness(assignment: Assignment, student: Rater) -> list[str]:
    own = Review.objects.filter(assignment=assignment, rater=student, state=Review.State.SUBMITTED)
    votes = Vote.objects.filter(review__in=own).aggregate(count=Count("review", distinct=True), mean=Avg("value"))
    if votes["count"] < MIN_VOTES:
        return []
    if votes["mean"] > Helpfulness.SOME:
        return [_("Classmates found your reviews helpful.")]
    return [_("Classmates would have liked more help from your reviews. Point to a passage, and say what to change.")]
