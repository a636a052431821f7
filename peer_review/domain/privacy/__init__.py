"""Exporting and erasing what a course holds on one person."""

from peer_review.domain.privacy.erasure import erase_person
from peer_review.domain.privacy.export import export_person, files_of

__all__ = ["erase_person", "export_person", "files_of"]
