"""Whether pages may promise an email."""

from django import template

from peer_review.domain.mail.outbox import sends_mail
from peer_review.domain.mail.sending import can_send_mail

register = template.Library()
register.simple_tag(can_send_mail)
register.simple_tag(sends_mail)
