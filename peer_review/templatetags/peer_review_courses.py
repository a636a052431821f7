"""What a course's home shows to its staff."""

from django import template

from peer_review.domain.courses.attention import attention_for
from peer_review.domain.courses.board import board

register = template.Library()
register.simple_tag(attention_for)
register.simple_tag(board)
