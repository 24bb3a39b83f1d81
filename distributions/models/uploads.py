"""Files as they were sent."""

from datetime import datetime

from django.db import models
from django.utils import timezone

from distributions.models.files import StoredFile
from distributions.models.jobs import Job, work_remains
from distributions.models.sets import Calls, PredictionSet
from predictors.models import Event


class BatchQuerySet(models.QuerySet["Batch"]):
    def with_busy(self) -> "BatchQuerySet":
        """`busy` says that a file, or something that follows from one, is not finished. One query sees both."""
        pending = Upload.objects.filter(batch=models.OuterRef("pk"), step__in=Upload.PENDING)
        return self.annotate(busy=work_remains() | models.Exists(pending))

    def held_at(self, moment: datetime) -> "BatchQuerySet":
        """Those that there were, each `busy` as it was then."""
        pending = Upload.objects.filter(batch=models.OuterRef("pk")).exclude(ended__lte=moment)
        return self.filter(event__at__lte=moment).annotate(busy=work_remains(moment) | models.Exists(pending))


class UploadQuerySet(models.QuerySet["Upload"]):
    def held_at(self, moment: datetime) -> "UploadQuerySet":
        """Those that there were. `status_then` is the step that each had ended with, or else `UNREAD`."""
        step = models.Case(models.When(ended__lte=moment, then="step"), default=models.Value(Upload.Step.UNREAD))
        return self.filter(batch__event__at__lte=moment).annotate(status_then=step)


class Batch(models.Model):
    """Files sent together. Those for the same proteome and version are chunks of one run."""

    class Existing(models.TextChoices):
        ADD = "add", "Add to the calls that are there"
        REPLACE = "replace", "Replace the calls that are there"

    event = models.OneToOneField(Event, models.PROTECT, related_name="batch")
    existing = models.CharField(max_length=10, choices=Existing, blank=True)
    format = models.CharField(max_length=50, blank=True)
    options = models.JSONField(default=dict, help_text="For the reader, such as which evidence counts.")
    columns = models.JSONField(default=dict, help_text="Each method column's version.")
    routing = models.JSONField(help_text="What says where each file belongs.")

    objects = BatchQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]
        verbose_name_plural = "batches"

    def __str__(self) -> str:
        return f"batch {self.pk}"


class Upload(models.Model):
    """Its proteome is a slug, because one that does not exist yet is made only for a file that can be read."""

    class Step(models.TextChoices):
        UNREAD = "unread"
        READ = "read", "Read, and waiting for the files before it"
        FILING = "filing"
        DONE = "done"
        DUPLICATE = "duplicate"
        FAILED = "failed"
        UNPACKED = "unpacked"

    PENDING = (Step.UNREAD, Step.READ, Step.FILING)

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="uploads")
    filename = models.TextField()
    file = models.ForeignKey(StoredFile, models.PROTECT, null=True, related_name="uploads")
    is_archive = models.BooleanField(default=False)
    archive = models.ForeignKey("self", models.CASCADE, null=True, related_name="members")
    proteome = models.CharField(max_length=100, blank=True)
    proteome_name = models.CharField(max_length=200, blank=True)
    organism = models.CharField(max_length=200, blank=True)
    version = models.CharField(max_length=200, blank=True)
    mode = models.CharField(max_length=50, blank=True)
    step = models.CharField(max_length=10, choices=Step, default=Step.UNREAD)
    error = models.TextField(blank=True)
    ended = models.DateTimeField(null=True)
    format = models.CharField(max_length=50, blank=True, help_text="As detected.")
    detected = models.JSONField(default=list, help_text="The version, mode and number of proteins of each method.")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    retried_in = models.ForeignKey(Batch, models.SET_NULL, null=True, related_name="+")
    prediction_sets = models.ManyToManyField(PredictionSet, related_name="uploads")

    objects = UploadQuerySet.as_manager()

    class Meta:
        ordering = ["id"]
        indexes = [models.Index(fields=["step", "proteome"]), models.Index(fields=["batch", "proteome"])]

    def __str__(self) -> str:
        return self.filename

    def end(self, step: str, error: str = "") -> None:
        """Gives it its last step, and saves that if it has been saved before."""
        self.step, self.error, self.ended = step, error, timezone.now()
        if self.pk:
            self.save(update_fields=["step", "error", "ended"])

    @property
    def status(self) -> str:
        """As users see it: queued, running, done, duplicate or failed."""
        if self.step == self.Step.UNREAD and self.job and self.job.status == "queued":
            return "queued"
        if self.step in self.PENDING:
            return "running"
        return "done" if self.step == self.Step.UNPACKED else self.step

    @property
    def progress(self) -> float:
        return self.job.progress if self.step == self.Step.UNREAD and self.job else 1.0


class Part(Calls):
    """One method's calls from one upload, kept until the rest of its batch has been read."""

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="parts")

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.version} in {self.upload}"
