"""What a worker has made of a handed-in file."""

from django.db import models

from peer_review.models.reviewing import Attachment


class Rendition(models.Model):
    attachment = models.OneToOneField(Attachment, models.CASCADE, related_name="rendition")
    ready = models.BooleanField(default=False)
    # What the reader shows, as `peer_review.documents.bundle` packs it. Empty if the worker gave up.
    bundle = models.FileField(blank=True)
    # What reviewers download. Empty if the file has no properties to remove, or cannot be opened.
    anonymous_copy = models.FileField(blank=True)
