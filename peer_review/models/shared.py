"""What all of a site's processes must see alike for a while: throttles' counts, and cached figures."""

from django.db import models


class SharedValue(models.Model):
    """Only `db.shared` reads and writes it. Losing a row costs nothing but a recount."""

    key = models.CharField(max_length=100, primary_key=True)
    hits = models.BigIntegerField(null=True)
    pickled = models.BinaryField(null=True)
    # In seconds since 1970.
    expires = models.FloatField()
