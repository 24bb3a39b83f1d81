"""Work that sets predictions beside an experimental reference."""

from collections.abc import Sequence
from datetime import datetime
from functools import cached_property
from typing import Any

import msgspec
from django.db import models
from django.db.models.functions import Coalesce

from distributions.analysis.ensembles.answers import Survey
from distributions.analysis.reference import Tally
from distributions.analysis.validation import ValidationReport
from distributions.models.files import StoredFile
from distributions.models.jobs import Job, Status
from distributions.models.proteomes import Proteome
from distributions.models.sets import PredictionSet
from predictors.domain.notes import Note
from predictors.models import EVER, ConfusionMatrix, Event, Scheme

# The actions of the events that say when a study came into doubt, and out of it. Their reason is the doubt.
DOUBTED, CLEARED = "doubted", "cleared"
# Those that say when the calls of a withdrawn set, which a study was built from, came back and went again.
CAME_BACK, WENT_AGAIN = "came back", "went again"


class StudyQuerySet(models.QuerySet[Any]):
    def held_at(self, as_of: datetime | None) -> "StudyQuerySet":
        """The ones that had finished by then."""
        return self.filter(job__finished__lte=as_of) if as_of else self

    def with_doubt(self, as_of: datetime | None = None) -> "StudyQuerySet":
        return self.annotate(doubt=_last_event(self.model, (DOUBTED, CLEARED), "reason", as_of))

    def flagged(self, as_of: datetime | None = None) -> "StudyQuerySet":
        withdrawn, retracted = taken_back(as_of), _retracted(as_of)
        doubt = models.Q(sets__in=withdrawn) | models.Q(matrices__in=retracted) | ~models.Q(doubt="")
        return self.detailed(as_of).filter(doubt).distinct()

    def detailed(self, as_of: datetime | None = None) -> "StudyQuerySet":
        """The studies with all that `status` and `flags` need, in a fixed number of queries."""
        withdrawn, retracted = taken_back(as_of), _retracted(as_of)
        jobs = Job.objects.filter(event=models.OuterRef("job__event"))
        return (
            self.held_at(as_of)
            .with_doubt(as_of)
            .annotate(busy=models.Exists(jobs.unfinished(as_of)))
            .select_related("job__event__actor", "proteome", "scheme", "reference__version", "reference__proteome")
            .prefetch_related(
                models.Prefetch("sets", withdrawn.select_related("version", "proteome", "withdrawal"), "withdrawn"),
                models.Prefetch("matrices", retracted.select_related("version"), "retracted"),
            )
        )


def taken_back(as_of: datetime | None = None) -> models.QuerySet[PredictionSet]:
    """The withdrawn sets whose calls have not come back."""
    last = _last_event(PredictionSet, (CAME_BACK, WENT_AGAIN), "action", as_of)
    return PredictionSet.objects.filter(withdrawal__at__lte=as_of or EVER).alias(last=last).exclude(last=CAME_BACK)


def _retracted(as_of: datetime | None) -> models.QuerySet[ConfusionMatrix]:
    return ConfusionMatrix.objects.filter(
        status_changes__status=ConfusionMatrix.Status.RETRACTED, status_changes__event__at__lte=as_of or EVER
    )


def _last_event(model: type[models.Model], actions: Sequence[str], field: str, as_of: datetime | None) -> Coalesce:
    """For each row, a field of its last event with one of these actions. It is blank if there is none."""
    own = Event.objects.filter(subject_type=model._meta.model_name, subject_id=models.OuterRef("pk"))
    last = own.filter(action__in=actions, at__lte=as_of or EVER).values(field)[:1]
    return Coalesce(models.Subquery(last), models.Value(""), output_field=models.TextField())


class Study(models.Model):
    """The row is made with the request. Its job fills in `report`, and what it was built from."""

    job = models.OneToOneField(Job, models.PROTECT, related_name="%(class)s")
    reference = models.ForeignKey(PredictionSet, models.PROTECT, null=True, related_name="+")
    proteome = models.ForeignKey(
        Proteome, models.PROTECT, null=True, related_name="%(class)ss", help_text="The one that has the predictions."
    )
    scheme = models.ForeignKey(Scheme, models.PROTECT, related_name="+")
    excluded = models.ForeignKey(StoredFile, models.PROTECT, null=True, related_name="excluded_from_%(class)ss")
    sets = models.ManyToManyField(PredictionSet, related_name="%(class)ss_built")
    matrices = models.ManyToManyField(ConfusionMatrix, related_name="%(class)ss_built")
    rested_on = models.JSONField(default=dict, help_text="What else it rested on that can be edited.")
    report = models.JSONField(default=dict)

    objects = StudyQuerySet.as_manager()
    remedy = "Run it again."  # for one that is flagged

    class Meta:
        abstract = True
        ordering = ["-id"]

    @property
    def status(self) -> str:
        """That of its job, which is done once all that follows from it can be read."""
        return Status.RUNNING if self.job.status == Status.DONE and getattr(self, "busy", False) else self.job.status

    @property
    def tally(self) -> Tally | None:
        return msgspec.convert(self.report.get("tally"), Tally | None)

    @property
    def notes(self) -> list[Note]:
        return msgspec.convert(self.report.get("notes", []), list[Note])

    @property
    def flags(self) -> list[str]:
        """What it was built from that has been taken back or changed since."""
        row: Any = self if hasattr(self, "withdrawn") else type(self)._default_manager.detailed().get(pk=self.pk)
        return [
            *(
                f"It was built from {one}, which was {'moved' if one.withdrawal.action == 'moved' else 'withdrawn'}"
                + (f": {one.withdrawal.reason.rstrip('.')}." if one.withdrawal.reason else ".")
                for one in row.withdrawn
            ),
            *(f"It was built from {one}, which was retracted." for one in row.retracted),
            *filter(None, [row.doubt]),
        ]


class Measurement(Study):
    """A study that ends in a matrix. `proteins` lists those behind it, which a validation must leave out."""

    independent = models.BooleanField(null=True, blank=True, help_text="Is it free of the tools' training proteins?")
    matrix = models.OneToOneField(ConfusionMatrix, models.PROTECT, null=True, related_name="%(class)s_run")
    proteins = models.ForeignKey(StoredFile, models.PROTECT, null=True, related_name="%(class)ss")

    class Meta(Study.Meta):
        abstract = True


class Benchmark(Measurement):
    name = models.CharField(max_length=200)
    predictions = models.ForeignKey(PredictionSet, models.PROTECT, related_name="+")

    remedy = "Retract its matrix, or supersede it with a new one."

    def __str__(self) -> str:
        return f"benchmark {self.pk} ({self.name})"


class Validation(Study):
    metric = models.CharField(max_length=30, default="euclidean")
    versions = models.JSONField(default=list, help_text="Refs. With none, each predictor's newest version.")

    def __str__(self) -> str:
        return f"validation {self.pk} ({self.proteome})"

    @cached_property
    def findings(self) -> ValidationReport:
        return msgspec.convert(self.report, ValidationReport)


class MemberChoice(Study):
    versions = models.JSONField(default=list, help_text="Refs. With none, each predictor's newest version.")

    def __str__(self) -> str:
        return f"member choice {self.pk} ({self.proteome})"

    @cached_property
    def findings(self) -> Survey:
        return msgspec.convert(self.report, Survey)
