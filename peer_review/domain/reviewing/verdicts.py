"""The scores and comments of one review."""

from dataclasses import dataclass
from typing import Literal

import msgspec

from peer_review.domain.reader.passages import Passage, in_order, with_true_quotes
from peer_review.models import Comment, Criterion, Review

# What a comment is on: a criterion, the work as a whole, or passages.
Topic = Criterion | Literal["passages"] | None


@dataclass(frozen=True)
class Verdict:
    """The comment under None is on the work as a whole. Blank comments are left out."""

    scores: dict[Criterion, float]
    comments: dict[Criterion | None, str]
    passages: frozenset[Passage] = frozenset()

    @classmethod
    def of(cls, review: Review) -> "Verdict":
        comments = review.comments.select_related("criterion")
        return cls(
            {rating.criterion: rating.score for rating in review.ratings.select_related("criterion")},
            {comment.criterion: comment.text for comment in comments if not comment.place},
            frozenset(Passage(place, comment.text) for comment in comments if (place := comment.where)),
        )

    @property
    def total(self) -> float:
        return sum(line.weight * score for line, score in self.scores.items())

    @property
    def highest(self) -> float:
        return sum(line.weight * line.high for line in self.scores)

    def write_comments(self, review: Review) -> None:
        """Unchanged text keeps its row, and so what staff decided about it. Students' new text is screened."""
        new, passages = dict(self.comments), with_true_quotes(review.submission, self.passages)
        for comment in review.comments.select_related("criterion"):
            if (place := comment.where) and Passage(place, comment.text) in passages:
                passages.remove(Passage(place, comment.text))
            elif not place and new.get(comment.criterion) == comment.text:
                del new[comment.criterion]
            else:
                comment.delete()
        by_staff = review.kind == Review.Kind.SPOT_CHECK
        visibility = Comment.Visibility.SHOWN if by_staff else Comment.Visibility.PENDING
        rows = [Comment(criterion=about, text=text) for about, text in new.items()]
        rows += [Comment(place=msgspec.to_builtins(each.place), text=each.text) for each in in_order(passages)]
        for row in rows:
            row.review, row.for_author, row.visibility = review, True, visibility
        Comment.objects.bulk_create(rows)
