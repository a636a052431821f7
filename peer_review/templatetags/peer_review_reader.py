"""What the reader's templates need."""

from collections.abc import Iterable
from typing import Any

from django import template
from django.urls import reverse
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _

from peer_review.documents.bundle import Part
from peer_review.domain.reader.files import ShownFile, files_of, neutral_name
from peer_review.domain.reader.passages import Labelled, in_order, labelled
from peer_review.domain.reader.warnings import warnings_for_author
from peer_review.domain.reviewing.verdicts import Verdict
from peer_review.models import Comment, Review, Submission

register = template.Library()
register.filter(neutral_name)


@register.simple_tag(takes_context=True)
def work_files(context: Any, submission: Submission, blind: bool = False) -> list[ShownFile]:
    return files_of(submission, blind=bool(blind), for_staff=context["access"].is_staff)


@register.simple_tag
def author_warnings(submission: Submission, files: list[ShownFile]) -> list[str]:
    return list(warnings_for_author(submission, files))


@register.filter
def any_waiting(files: list[ShownFile]) -> bool:
    return any(file.is_waiting for file in files)


@register.filter
def any_general(comments: Iterable[Comment]) -> bool:
    return any(not comment.place for comment in comments)


@register.simple_tag(takes_context=True)
def file_address(context: Any, page: str, file: ShownFile, *more: int) -> str:
    """`page` is "file", "folder" or "picture". Staff and students each have their own addresses."""
    access, attachment = context["access"], file.attachment
    arguments = [access.course.slug, attachment.submission.assignment_id, attachment.pk, *more]
    if not access.is_staff:
        return reverse(f"peer_review:my_{page}", args=arguments)
    return reverse(f"peer_review:work_{page}", args=arguments) + ("?blind" if file.blind else "")


@register.simple_tag(takes_context=True)
def part_html(context: Any, file: ShownFile, part: Part) -> SafeString:
    """`peer_review.documents` has escaped or cleaned all that came from the file."""
    return mark_safe(part.with_pictures(lambda number: file_address(context, "picture", file, number)))


@register.simple_tag
def passages_by(reviews: Iterable[Any], staff_comments: Iterable[Comment] = ()) -> list[Labelled]:
    """For those who may not know who reviewed. `reviews` have their readable `comments` and a `number`."""
    peers = [(_("Reviewer %(number)s") % {"number": each.number}, each.comments) for each in reviews]
    return labelled([(_("Staff"), staff_comments), *peers])


@register.simple_tag
def own_passages(verdict: Verdict, staff_verdict: Verdict | None = None) -> list[Labelled]:
    """A finished review's for its writer, with staff's where it was practice."""
    writers = [(_("You"), verdict.passages), (_("Staff"), staff_verdict.passages if staff_verdict else frozenset())]
    found = [Labelled(writer, each.place, each.text) for writer, passages in writers for each in in_order(passages)]
    return sorted(found, key=lambda each: each.place.order)


@register.simple_tag
def passages_for_staff(submission: Submission) -> list[Labelled]:
    finished = submission.reviews.filter(state=Review.State.SUBMITTED, comments__place__isnull=False).distinct()
    reviews = finished.select_related("rater").prefetch_related("comments")
    return labelled((str(each.rater or _("Staff")), each.comments.all()) for each in reviews)


@register.simple_tag
def with_file_names(passages: Iterable[Labelled] | None, files: list[ShownFile]) -> list[tuple[Labelled, str]]:
    """A name is given only where there are several to tell apart."""
    names = {key: part.name or file.name for file in files for key, part in file.parts.items()}
    return [(each, names.get(each.place.part, "") if len(names) > 1 else "") for each in passages or ()]
