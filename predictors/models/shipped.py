"""What the catalogue has loaded so far."""

from django.db import models


class ShippedEntry(models.Model):
    """An entry as it was last shipped. A row that differs from it was edited by a curator, and is left alone."""

    key = models.TextField(unique=True)
    fields = models.JSONField()
