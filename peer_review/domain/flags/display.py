"""A flag as staff read it: the evidence in words, and the comment with its telling words marked."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, F, Min, Q, QuerySet, Window, prefetch_related_objects
from django.db.models.functions import RowNumber
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from consensus_grading.comments.reasons import Facts, Reason, explain, split_at, telling_spans
from consensus_grading.errors import InputError
from peer_review.domain.flags.queue import reader_for
from peer_review.models import Comment, Course, Rating, Review, Submission
from peer_review.models.flags import Flag, Flags, Report

LONG = 1_200  # characters
CONTEXT = 80  # characters kept around a marked word in a long comment
MAX_PASTED_LISTED = 12
# The evidence for these only says their label again.
SELF_EVIDENT = (Reason.INSULTING, Reason.EMPTY)

Pieces = list[tuple[str, bool]]


@dataclass(frozen=True)
class ShownFlag:
    """`flag` comes from `with_details`. Only a reported review has `reports` and `ratings`."""

    flag: Any
    evidence: list[tuple[Reason, str]]
    comments: list[tuple[Comment, Pieces]]
    typical: Pieces
    reports: Sequence[Report]
    ratings: Sequence[Rating]

    @property
    def reasons(self) -> list[Reason]:
        return [reason for reason, _sentence in self.evidence]

    @property
    def findings(self) -> list[tuple[str, str]]:
        """Each reason's label and evidence, less what the card's heading says already."""
        lines = [
            (reason.label if place else "", "" if reason in SELF_EVIDENT else sentence)
            for place, (reason, sentence) in enumerate(self.evidence)
        ]
        return list(filter(any, lines))

    @property
    def state_label(self) -> str:
        return str(Flag.State(self.flag.state).label)

    @property
    def choices(self) -> list[tuple[str, str]]:
        """Only what would change something."""
        state, count = self.flag.state, len(self.comments)
        seen = {comment.visibility for comment, _pieces in self.comments}
        held = self.flag.comment is not None and Comment.Visibility.HELD in seen
        dismiss = _("Dismiss and show it") if held and self.flag.comment.for_author else _("Dismiss")
        hide = _("Keep it hidden") if held else ngettext("Hide the comment", "Hide the comments", count)
        show = ngettext("Show the comment to the student", "Show the comments to the student", count)
        left_out = state == Flag.State.EXCLUDED
        can_leave_out = (self.flag.review.kind, self.flag.review.state) == (Review.Kind.PEER, Review.State.SUBMITTED)
        offers = [
            ("dismiss", _("Let it stand") if self.reports else dismiss, state == Flag.State.OPEN),
            ("count_again", _("Count the review again"), left_out),
            ("hide", hide, bool(seen - {Comment.Visibility.HIDDEN})),
            ("show", show, Comment.Visibility.HIDDEN in seen and not left_out),
            ("reopen", _("Undo"), state in (Flag.State.DISMISSED, Flag.State.HIDDEN)),
            ("leave_out", _("Leave the review out and regrade"), can_leave_out),
        ]
        return [(choice, label) for choice, label, offered in offers if offered]


@dataclass(frozen=True)
class Pasted:
    """One reviewer's pasted comments: each text, with the work that got it."""

    flag: Flag
    count: int
    texts: list[tuple[Pieces, list[Submission]]]
    reasons = (Reason.PASTED,)

    @property
    def unlisted(self) -> int:
        return self.count - sum(len(works) for _pieces, works in self.texts)


def with_details(flags: Flags) -> QuerySet[Any]:
    related = flags.with_state().select_related("review__submission", "review__rater", "comment__criterion")
    return related.defer("review__submission__text")


def one_pasted_per_reviewer(flags: Flags) -> Flags:
    first = flags.filter(reason=Reason.PASTED).values("review__rater").annotate(first=Min("pk")).values("first")
    return flags.filter(~Q(reason=Reason.PASTED) | Q(pk__in=first))


def with_pasted_grouped(cards: Sequence[ShownFlag], flags: Flags) -> list[ShownFlag | Pasted]:
    """A card for a pasted comment comes to stand for all of its reviewer's among `flags`."""
    raters = [card.flag.review.rater_id for card in cards if card.flag.reason == Reason.PASTED]
    pasted = with_details(flags.filter(reason=Reason.PASTED, review__rater__in=raters)).annotate(
        count=Window(Count("pk"), F("review__rater")), place=Window(RowNumber(), F("review__rater"), "pk")
    )
    counts: dict[int, int] = {}
    texts: dict[int, dict[str, list[Submission]]] = {}
    for flag in pasted.filter(place__lte=MAX_PASTED_LISTED).order_by("pk"):
        rater = flag.review.rater_id
        counts[rater] = flag.count
        texts.setdefault(rater, {}).setdefault(flag.comment.text, []).append(flag.review.submission)

    def grouped(card: ShownFlag) -> ShownFlag | Pasted:
        rater = card.flag.review.rater_id
        if card.flag.reason != Reason.PASTED or counts.get(rater, 0) < 2:
            return card
        return Pasted(card.flag, counts[rater], [(_excerpt([(t, False)]), works) for t, works in texts[rater].items()])

    return list(map(grouped, cards))


def shown(course: Course, flags: Iterable[Flag]) -> list[ShownFlag]:
    flags = list(flags)
    reported = [flag.review for flag in flags if flag.reason == Reason.REPORTED]
    prefetch_related_objects(reported, "reports__student", "ratings__criterion", "comments__criterion")
    keys = [flag.evidence[0].get("typical") for flag in flags]
    examples = Comment.objects.filter(pk__in=[key for key in keys if key], review__assignment__course=course)
    typical = dict(examples.values_list("pk", "text"))
    return [_shown(course, flag, typical.get(key)) for flag, key in zip(flags, keys, strict=True)]


def _shown(course: Course, flag: Flag, typical: str | None) -> ShownFlag:
    review, reported = flag.review, flag.reason == Reason.REPORTED
    comments = review.comments.all() if reported else filter(None, [flag.comment])
    return ShownFlag(
        flag,
        [(Reason(facts["reason"]), explain(facts["reason"], facts)) for facts in flag.evidence],
        [(comment, _pieces(course, flag.evidence, comment.text)) for comment in comments],
        _pieces(course, flag.evidence[:1], typical) if typical else [],
        list(review.reports.all()) if reported else (),
        list(review.ratings.all()) if reported else (),
    )


def _pieces(course: Course, evidence: Sequence[Facts], text: str) -> Pieces:
    """Only the most important reason that has words marks them, so that a mark means one thing."""
    try:
        reader = reader_for(course)
        spans = next(filter(None, (telling_spans(reader, text, facts["reason"], facts) for facts in evidence)), [])
    except InputError:
        # The analysis reports broken word lists. The queue must work without them.
        spans = []
    return _excerpt(split_at(text, spans))


def _excerpt(pieces: Pieces) -> Pieces:
    """A long comment keeps the surroundings of its first marked words. The submission's page has all of it."""
    if sum(len(text) for text, _marked in pieces) <= LONG:
        return pieces
    kept, room = [], LONG
    for text, marked in pieces:
        if len(text) > 2 * CONTEXT and len(pieces) > 1:
            text = f"{text[:CONTEXT]} […] {text[-CONTEXT:]}"
        kept.append((text[:room], marked))
        room -= len(text)
        if room <= 0:
            return [*kept, (" […]", False)]
    return kept
