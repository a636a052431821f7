"""What pages show of a person's ways into a course."""

from django import template

from peer_review.domain.lti.identity import has_subject
from peer_review.domain.people import places
from peer_review.models import Rater

register = template.Library()
register.filter(places.claimed_address)


@register.simple_tag
def could_use_account(person: Rater | None) -> bool:
    """Someone who comes from an LMS has a way in already."""
    return person is not None and not person.user_id and Rater.objects.filter(~has_subject(), pk=person.pk).exists()
