"""What a course's home shows to its staff."""

from django import template

from peer_review.domain.courses.attention import attention_for

register = template.Library()
register.simple_tag(attention_for)
