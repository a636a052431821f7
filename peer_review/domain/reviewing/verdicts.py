"""The scores and comments of one review."""

from dataclasses import dataclass

from peer_review.models import Comment, Criterion, Review


@dataclass(frozen=True)
class Verdict:
    """The comment under None is on the work as a whole. Blank comments are left out."""

    scores: dict[Criterion, float]
    comments: dict[Criterion | None, str]

    @classmethod
    def of(cls, review: Review) -> "Verdict":
        return cls(
            {rating.criterion: rating.score for rating in review.ratings.select_related("criterion")},
            {comment.criterion: comment.text for comment in review.comments.select_related("criterion")},
        )

    @property
    def total(self) -> float:
        return sum(line.weight * score for line, score in self.scores.items())

    @property
    def highest(self) -> float:
        return sum(line.weight * line.high for line in self.scores)

    def write_comments(self, review: Review) -> None:
        """Unchanged text keeps its row, and so what staff decided about it. New text is screened afresh."""
        new = dict(self.comments)
        for comment in review.comments.select_related("criterion"):
            if new.get(comment.criterion) == comment.text:
                del new[comment.criterion]
            else:
                comment.delete()
        Comment.objects.bulk_create(
            Comment(review=review, criterion=about, text=text, for_author=True) for about, text in new.items()
        )
