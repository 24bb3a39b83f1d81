"""Confusion matrices and their review."""

from datetime import datetime

from django.db import models

from predictors.domain.matrix import Matrix
from predictors.models.events import Event
from predictors.models.predictors import Version
from predictors.models.schemes import Organism, Scheme


class MatrixQuerySet(models.QuerySet["ConfusionMatrix"]):
    def held_at(self, moment: datetime) -> "MatrixQuerySet":
        """The matrices that there were, each with its `status_then`."""
        changes = StatusChange.objects.filter(matrix=models.OuterRef("pk"), event__at__lte=moment).reverse()
        dated = self.annotate(status_then=models.Subquery(changes.values("status")[:1]))
        return dated.filter(created__lte=moment, status_then__isnull=False)


class ConfusionMatrix(models.Model):
    """A matrix under the names that it was entered with. It never changes: a correction is a new matrix."""

    class Status(models.TextChoices):
        DRAFT = "draft"
        APPROVED = "approved"
        SUPERSEDED = "superseded"
        RETRACTED = "retracted"

    class Origin(models.TextChoices):
        PUBLISHED = "published"
        DERIVED = "derived", "Derived from predictions and labels"
        RECONSTRUCTED = "reconstructed", "Reconstructed from published figures"

    version = models.ForeignKey(Version, models.PROTECT, related_name="matrices")
    scheme = models.ForeignKey(Scheme, models.PROTECT, related_name="matrices")
    benchmark = models.CharField(max_length=200, help_text="The name of the test set.")
    source = models.TextField(help_text="A citation for these counts.")
    origin = models.CharField(max_length=20, choices=Origin, blank=True, help_text="Leave empty if you do not know.")
    organisms = models.ManyToManyField(Organism, blank=True, help_text="Of the benchmark. Leave empty for any.")
    mode = models.CharField(max_length=50, blank=True, help_text="Such as fast or gram-positive. Leave empty for any.")
    independent = models.BooleanField(null=True, blank=True, help_text="Is it free of the tool's training proteins?")
    measured = models.DateField(null=True, blank=True)
    on_request = models.BooleanField(default=False, help_text="Use it only where it is named or pinned.")
    note = models.TextField(blank=True)
    predicted = models.JSONField()
    observed = models.JSONField()
    counts = models.JSONField()
    several = models.JSONField(default=dict, blank=True)
    surely_counts = models.BooleanField(default=False, editable=False, help_text="Percentages were ruled out.")
    status = models.CharField(max_length=20, choices=Status, default=Status.DRAFT, editable=False)
    supersedes = models.ForeignKey("self", models.PROTECT, null=True, blank=True, related_name="successors")
    catalogue_name = models.CharField(max_length=200, blank=True, editable=False)
    created = models.DateTimeField(auto_now_add=True)

    objects = MatrixQuerySet.as_manager()

    class Meta:
        ordering = ["id"]
        verbose_name_plural = "confusion matrices"

    def __str__(self) -> str:
        return f"matrix {self.pk} ({self.version} on {self.benchmark})"

    def set_value(self, matrix: Matrix) -> None:
        for name, value in matrix.to_json().items():
            setattr(self, name, value)
        self.surely_counts = matrix.surely_counts

    def value(self) -> Matrix:
        return Matrix.of(self.predicted, self.observed, self.counts, self.several, self.surely_counts)


class StatusChange(models.Model):
    """A step in a matrix's review, from which its status at any past moment is known."""

    matrix = models.ForeignKey(ConfusionMatrix, models.CASCADE, related_name="status_changes")
    status = models.CharField(max_length=20, choices=ConfusionMatrix.Status)
    event = models.ForeignKey(Event, models.PROTECT, related_name="+")

    class Meta:
        ordering = ["id"]
