"""One version's calls on one proteome."""

from copy import copy
from datetime import datetime
from typing import Any, Self

from django.db import models

from distributions.models.files import StoredFile
from distributions.models.proteomes import Proteome
from predictors.domain.errors import InputError
from predictors.domain.schemes import Scheme
from predictors.models import Event, Version

# Joins are done in memory, some of them while a page waits.
MAX_JOINED = 2_000_000


class Counted(models.Model):
    """Calls in a Parquet file, with their counts at hand so that a new matrix needs no file read."""

    version = models.ForeignKey(Version, models.PROTECT, related_name="%(class)ss")
    mode = models.CharField(max_length=50, blank=True)
    format = models.CharField(max_length=50)
    file = models.ForeignKey(StoredFile, models.PROTECT, null=True, related_name="%(class)ss")
    digest = models.CharField(max_length=128, help_text="Rows with the same digest hold the same calls.")
    has_ids = models.BooleanField(help_text="False for a table of counts.")
    proteins = models.BigIntegerField()
    uncalled = models.BigIntegerField()
    label_counts = models.JSONField()
    combination_counts = models.JSONField(default=dict, help_text="By all of a protein's labels. Empty if unknown.")
    further = models.JSONField(default=dict, help_text="The counts for other schemes that the same file answers.")
    placeholders = models.JSONField(default=list, help_text="Words such as NA that were read as no call.")
    notes = models.JSONField(default=list)

    class Meta:
        abstract = True

    def answering(self, scheme: Scheme) -> Self:
        """This row or, where the scheme is a further question of its file, an unsaved copy with that one's counts."""
        if (slug := scheme.source_among(self.further)) is None:
            return self
        row = copy(self)
        row.label_counts, row.combination_counts = (
            self.further[slug][f"{kind}_counts"] for kind in ("label", "combination")
        )
        row.uncalled, row.further, row.placeholders = self.proteins - sum(row.label_counts.values()), {}, []
        return row

    @property
    def is_joinable(self) -> bool:
        """Whether it can be set beside other calls or labels, protein by protein."""
        return self.has_ids and self.proteins <= MAX_JOINED

    def require_joinable(self) -> None:
        if not self.has_ids:
            raise InputError(f"{self} is a table of counts, and proteins are joined by their ids")
        if not self.is_joinable:
            raise InputError(f"{self} has {self.proteins:,} proteins, and the limit for a join is {MAX_JOINED:,}")

    def calls_fields(self) -> dict[str, Any]:
        """What another row needs in order to hold the same calls."""
        return {field.name: getattr(self, field.name) for field in Counted._meta.fields}


class SetQuerySet(models.QuerySet["PredictionSet"]):
    def held_at(self, moment: datetime) -> "SetQuerySet":
        """The sets that there were, each with its `status_then`: the newest that was not withdrawn was current."""
        withdrawn = models.Q(withdrawal__at__lte=moment)
        place = {name: models.OuterRef(name) for name in ("proteome", "version")}
        later = PredictionSet.objects.filter(~withdrawn, **place, pk__gt=models.OuterRef("pk"), created__lte=moment)
        status = models.Case(
            models.When(withdrawn, then=models.Value(PredictionSet.Status.WITHDRAWN)),
            models.When(models.Exists(later), then=models.Value(PredictionSet.Status.SUPERSEDED)),
            default=models.Value(PredictionSet.Status.CURRENT),
        )
        return self.filter(created__lte=moment).annotate(status_then=status)

    def current(self, as_of: datetime | None = None) -> "SetQuerySet":
        status = {"status_then" if as_of else "status": PredictionSet.Status.CURRENT}
        return (self.held_at(as_of) if as_of else self).filter(**status)


class PredictionSet(Counted):
    """A run as it was at one time. Only its status ever changes, and a change to the run makes another set.

    A set of several files has no `file` of its own, so read any set's calls through `calls_held`.
    """

    class Status(models.TextChoices):
        CURRENT = "current"
        SUPERSEDED = "superseded"
        WITHDRAWN = "withdrawn"

    proteome = models.ForeignKey(Proteome, models.PROTECT, related_name="sets")
    status = models.CharField(max_length=20, choices=Status, default=Status.CURRENT)
    part_ids = models.JSONField(default=list, help_text="The parts that it holds. An ensemble's set has none.")
    extends = models.ForeignKey(
        "self", models.CASCADE, null=True, related_name="extensions", help_text="The set that more calls were added to."
    )
    revises = models.BooleanField(default=False, help_text="It contradicts the set whose place it took.")
    event = models.ForeignKey(Event, models.PROTECT, related_name="+")
    withdrawal = models.ForeignKey(Event, models.PROTECT, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    objects = SetQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]
        indexes = [models.Index(fields=["proteome", "version"])]
        constraints = [
            models.UniqueConstraint(
                fields=["proteome", "version"], condition=models.Q(status="current"), name="one_current_set"
            )
        ]

    def __str__(self) -> str:
        return f"set {self.pk} ({self.version} on {self.proteome})"
