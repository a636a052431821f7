"""How an assignment's teams are formed, and what team-mates say of each other's part in their work."""

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from peer_review.models.assignments import Assignment, OptionalSettings
from peer_review.models.base import between, check, unique
from peer_review.models.courses import Rater
from peer_review.models.ratings import Submission


class Contribution(models.IntegerChoices):
    FAR_LESS = 1, _("Far less than a fair share")
    LESS = 2, _("Less than a fair share")
    FAIR = 3, _("A fair share")
    MORE = 4, _("More than a fair share")
    FAR_MORE = 5, _("Far more than a fair share")


class TeamRule(OptionalSettings):
    """An assignment without a row has the defaults, so its teams share one grade."""

    assignment = models.OneToOneField(Assignment, models.CASCADE, related_name="team_rule")
    # Null where staff make the teams.
    self_formed_size = models.PositiveSmallIntegerField(
        _("most students in a team"), null=True, blank=True, validators=between(2, 20)
    )
    rates_teammates = models.BooleanField(_("team-mates rate each other's part in the work"), default=False)
    strength = models.PositiveSmallIntegerField(
        _("how much the ratings count, in percent"), default=50, validators=between(0, 100)
    )
    # In percent of the team's grade.
    max_loss = models.PositiveSmallIntegerField(
        _("most that a student can lose, in percent"), default=30, validators=between(0, 100)
    )
    max_gain = models.PositiveSmallIntegerField(
        _("most that a student can gain, in percent"), default=10, validators=between(0, 50)
    )

    class Meta:
        constraints = [check("team_rule", Q(strength__lte=100, max_loss__lte=100, max_gain__lte=50))]

    @property
    def moves_grades(self) -> bool:
        return self.rates_teammates and bool(self.strength and (self.max_loss or self.max_gain))


class TeamRating(models.Model):
    """What one author of a piece of work says that another, or they themselves, did of it.

    It outlasts a change of authors, so that a student cannot tell from a change in their grade what the leaver gave.
    """

    submission = models.ForeignKey(Submission, models.CASCADE, related_name="team_ratings", db_index=False)
    rater = models.ForeignKey(Rater, models.CASCADE, related_name="team_ratings")
    teammate = models.ForeignKey(Rater, models.CASCADE, related_name="+")
    score = models.PositiveSmallIntegerField(choices=Contribution)
    # False once an instructor has left this rater's ratings out.
    counted = models.BooleanField(default=True)

    class Meta:
        constraints = [
            unique("team_rating_once", "submission", "rater", "teammate"),
            check("team_rating_score", Q(score__range=(1, 5))),
        ]


class TeamNote(models.Model):
    """For staff alone."""

    submission = models.ForeignKey(Submission, models.CASCADE, related_name="team_notes", db_index=False)
    student = models.ForeignKey(Rater, models.CASCADE, related_name="+")
    text = models.TextField()

    class Meta:
        constraints = [unique("team_note_once", "submission", "student")]
