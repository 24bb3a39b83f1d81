"""Files in Django's storage."""

from django.db import models


class StoredFile(models.Model):
    """A file never changes, and its row is committed only once it is whole."""

    name = models.CharField(max_length=100, unique=True)
    sha256 = models.CharField(max_length=64)
    size = models.BigIntegerField()
