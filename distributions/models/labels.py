"""True labels of a proteome's own proteins, and the best estimates that are stored for it."""

from django.db import models

from distributions.models.proteomes import Proteome
from distributions.models.results import Computed, InForce
from predictors.models import Event, KeepsHistory, Scheme, User, Version


class Sheet(KeepsHistory):
    """Proteins that were drawn at random, to be checked. The labels of a withdrawn sheet stay, and do not count."""

    proteome = models.ForeignKey(Proteome, models.CASCADE, related_name="sheets")
    scheme = models.ForeignKey(Scheme, models.PROTECT, related_name="sheets")
    ids = models.JSONField(help_text="The proteins, in the order in which to check them.")
    withdrawn = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"sheet {self.pk} of {self.proteome}"


class SheetLabel(models.Model):
    """What was written in a row of a sheet. None ever changes: a row's latest counts, and a blank one clears it."""

    sheet = models.ForeignKey(Sheet, models.CASCADE, related_name="labels")
    row = models.IntegerField(help_text="From 0.")
    label = models.TextField(blank=True)
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", help_text="Who found this class.")
    event = models.ForeignKey(Event, models.PROTECT, related_name="+")
    created = models.DateTimeField()

    class Meta:
        ordering = ["id"]


class KnownReference(KeepsHistory):
    """A curator's choice to count a reference's labels as known, in one proteome's best estimate."""

    proteome = models.ForeignKey(Proteome, models.CASCADE, related_name="known_references")
    version = models.ForeignKey(Version, models.CASCADE, related_name="+")

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["proteome", "version"], name="one_known_reference")]

    def __str__(self) -> str:
        return f"{self.version} as known on {self.proteome}"


class BestEstimate(Computed):
    """A proteome's best estimate in one scheme. Only `ended` is ever set afterwards.

    Without labels there is none for a lone method, whose result it is, or for a scheme that only adds up others.
    """

    proteome = models.ForeignKey(Proteome, models.CASCADE, related_name="best_estimates")
    scheme = models.ForeignKey(Scheme, models.PROTECT, related_name="+")
    event = models.ForeignKey(Event, models.PROTECT, related_name="+")
    # As text, because PostgreSQL would sort the classes.
    numbers = models.TextField(help_text="The shares and what they are from, as JSON.")

    objects = InForce["BestEstimate"].as_manager()

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["proteome", "scheme"], condition=models.Q(ended=None), name="one_best")
        ]

    def __str__(self) -> str:
        return f"best estimate {self.pk} of {self.proteome}"
