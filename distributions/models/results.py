"""Numbers, and what tells whether they are up to date."""

from datetime import datetime
from typing import Self, TypeVar

from django.db import models

from distributions.analysis import answers
from distributions.analysis.result_inputs import StoredInputs
from distributions.models.packed import PackedField
from distributions.models.proteomes import Proteome
from distributions.models.sets import PredictionSet
from predictors.models import EVER, ConfusionMatrix, Event, Scheme, Version

Row = TypeVar("Row", bound=models.Model)


class Series(models.Model):
    """One version on one proteome over time. A change raises `wanted`, and a refresh brings `refreshed` up to it."""

    proteome = models.ForeignKey(Proteome, models.CASCADE, related_name="series")
    version = models.ForeignKey(Version, models.CASCADE, related_name="series")
    wanted = models.BigIntegerField(default=0)
    refreshed = models.BigIntegerField(default=0)
    cause = models.ForeignKey(Event, models.PROTECT, related_name="+")

    class Meta:
        verbose_name_plural = "series"
        constraints = [models.UniqueConstraint(fields=["proteome", "version"], name="one_series")]

    def __str__(self) -> str:
        return f"{self.version} on {self.proteome}"


class InForce(models.QuerySet[Row]):
    """Queries on rows that are in force from `created` until `ended`."""

    def in_force(self, at: datetime | None = None) -> Self:
        if at is None:
            return self.filter(ended=None)
        return self.filter(models.Q(ended=None) | models.Q(ended__gt=at), created__lte=at)


class Computed(models.Model):
    """Numbers that are in force from `created` until `ended`."""

    created = models.DateTimeField()
    ended = models.DateTimeField(null=True)
    ended_by = models.ForeignKey(Event, models.PROTECT, null=True, related_name="+")
    software = models.JSONField(help_text="The versions of protcensus and of each estimator.")

    class Meta:
        abstract = True

    def ended_as_of(self, as_of: datetime | None) -> datetime | None:
        """When it ended, or None if it was still in force then."""
        return self.ended if self.ended and self.ended <= (as_of or EVER) else None


class Result(Computed):
    """One set's shares in one scheme, with a copy of all they came from. Only `ended` is ever set afterwards.

    Where there can be no numbers yet, as with an unmapped label, `problem` says why and `summary` is null.
    """

    prediction_set = models.ForeignKey(PredictionSet, models.PROTECT, related_name="results")
    proteome = models.ForeignKey(Proteome, models.PROTECT, related_name="results")
    version = models.ForeignKey(Version, models.PROTECT, related_name="results")
    scheme = models.ForeignKey(Scheme, models.PROTECT, related_name="results")
    matrix = models.ForeignKey(ConfusionMatrix, models.PROTECT, null=True, related_name="results")
    event = models.ForeignKey(Event, models.PROTECT, related_name="results")
    position = models.IntegerField(help_text="0 for the main scheme of its version.")
    fingerprint = models.CharField(max_length=64)
    problem = models.TextField(blank=True)
    unmapped = models.JSONField(default=list)
    reason = models.TextField(blank=True, help_text="Why this matrix.")
    needs_organism = models.BooleanField(default=False)
    inputs: StoredInputs | None = PackedField(StoredInputs, null=True)  # type: ignore[assignment]
    summary: answers.Numbers | None = PackedField(answers.Numbers, null=True)  # type: ignore[assignment]

    objects = InForce["Result"].as_manager()

    class Meta:
        ordering = ["-id"]
        indexes = [
            models.Index(fields=["proteome", "ended"]),
            models.Index(fields=["ended"], condition=~models.Q(problem=""), name="waiting_results"),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["proteome", "version", "scheme"], condition=models.Q(ended=None), name="one_result_in_force"
            )
        ]

    def __str__(self) -> str:
        return f"result {self.pk} ({self.version} on {self.proteome})"


class Draws(models.Model):
    """A result's draws, from which distances and coarser schemes follow. Apart, because they are large."""

    result = models.OneToOneField(Result, models.CASCADE, primary_key=True, related_name="draws")
    correction = models.BinaryField()

    class Meta:
        verbose_name_plural = "draws"


class Comparison(models.Model):
    """Pooled shares and distances, cached under a hash of the results and choices that they follow from."""

    proteome = models.ForeignKey(Proteome, models.CASCADE, related_name="+")
    key = models.CharField(max_length=64, unique=True)
    figures: answers.Comparison = PackedField(answers.Comparison)  # type: ignore[assignment]


class Overlap(models.Model):
    """How often each pair of labels occurs on the proteins that two sets share: rows of [first, second, count]."""

    first = models.ForeignKey(PredictionSet, models.CASCADE, related_name="+")
    second = models.ForeignKey(PredictionSet, models.CASCADE, related_name="+")
    id_map = models.CharField(max_length=64, blank=True, help_text="The checksum of the id map that joined them.")
    pairs = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["first", "second", "id_map"], name="one_overlap")]
