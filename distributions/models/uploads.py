"""Files as they were sent."""

from datetime import datetime

from django.db import models
from django.db.models.functions import Coalesce
from django.utils import timezone

from distributions.models.files import StoredFile
from distributions.models.jobs import Job, work_remains
from distributions.models.proteomes import Proteome
from distributions.models.sets import Counted, PredictionSet
from predictors.domain.notes import ASSUMED_VERSION
from predictors.models import EVER, Event, User, Version


class BatchQuerySet(models.QuerySet["Batch"]):
    def with_busy(self, as_of: datetime | None = None) -> "BatchQuerySet":
        """The batches that there were, each with `busy`: a file, or something that follows from one, is not finished.

        One query sees both.
        """
        pending = ~models.Q(ended__lte=as_of) if as_of else models.Q(step__in=Upload.PENDING)
        files = Upload.objects.filter(pending, batch=models.OuterRef("pk"))
        return self.filter(event__at__lte=as_of or EVER).annotate(busy=work_remains(as_of) | models.Exists(files))

    def with_counts(self, **kinds: models.Q) -> "BatchQuerySet":
        """Under each of these names, counts the files of that kind. An archive that was unpacked is no file."""
        files = Upload.objects.filter(batch=models.OuterRef("pk")).exclude(step=Upload.Step.UNPACKED).order_by()

        def count(kind: models.Q) -> Coalesce:
            counts = files.filter(kind).values("batch").annotate(count=models.Count("pk")).values("count")
            return Coalesce(models.Subquery(counts), 0)

        return self.annotate(**{name: count(kind) for name, kind in kinds.items()})


class UploadQuerySet(models.QuerySet["Upload"]):
    def held_at(self, moment: datetime) -> "UploadQuerySet":
        """The uploads that there were. `status_then` is the step that each had ended with, or else `UNREAD`."""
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
    proteins = models.BigIntegerField(null=True, help_text="How many were run, for files that list only hits.")
    fasta = models.ForeignKey(StoredFile, models.PROTECT, null=True, related_name="+", help_text="Or which were.")
    routing = models.JSONField(help_text="What says where each file belongs.")
    previews = models.ForeignKey(
        "Upload", models.CASCADE, null=True, related_name="+", help_text="The file whose mend it only tries out."
    )
    holdings = models.JSONField(default=list, help_text="For a preview: what each proteome would hold.")

    objects = BatchQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]
        verbose_name_plural = "batches"

    def __str__(self) -> str:
        return f"batch {self.pk}"


class Upload(models.Model):
    """One file. `proteome` is the slug that it was sent for, which is made only once a file for it can be read."""

    class Step(models.TextChoices):
        UNREAD = "unread"
        READ = "read", "Read, and waiting for the files before it"
        FILING = "filing"
        DONE = "done"
        DUPLICATE = "duplicate"
        FAILED = "failed"
        UNPACKED = "unpacked"
        PREVIEWED = "previewed"

    class Asks(models.TextChoices):
        """What a failed file waits for. With none of these, the file itself is at fault."""

        VERSION = "version", "Say what made it"
        COLUMNS = "columns", "Say which is which"
        SHEET = "sheet", "Name the sheet"
        PROTEINS = "proteins", "Say which proteins were run"
        EXISTING = "existing", "Add or replace"
        CURATOR = "curator", "Send it on"
        MENDS = "mends", "Say if it mends a file"
        CHUNK = "chunk", "Store without the failed file"

    PENDING = (Step.UNREAD, Step.READ, Step.FILING)

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="uploads")
    owner = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", help_text="Who first sent it.")
    filename = models.TextField()
    file = models.ForeignKey(StoredFile, models.PROTECT, null=True, related_name="uploads")
    is_archive = models.BooleanField(default=False)
    archive = models.ForeignKey("self", models.CASCADE, null=True, related_name="members")
    proteome = models.CharField(max_length=100, blank=True)
    proteome_name = models.CharField(max_length=200, blank=True)
    organism = models.CharField(max_length=200, blank=True)
    version = models.CharField(max_length=200, blank=True)
    mode = models.CharField(max_length=50, blank=True)
    group = models.CharField(max_length=100, blank=True)
    step = models.CharField(max_length=10, choices=Step, default=Step.UNREAD)
    error = models.TextField(blank=True)
    asks = models.CharField(max_length=20, choices=Asks, blank=True)
    notice = models.TextField(blank=True, help_text="What its sender should know, such as what it replaced.")
    ended = models.DateTimeField(null=True)
    format = models.CharField(max_length=50, blank=True, help_text="As detected.")
    detected = models.JSONField(default=list, help_text="The version, mode and number of proteins of each method.")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    retried_in = models.ForeignKey(Batch, models.SET_NULL, null=True, related_name="+")
    mends = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+", help_text="The file it stands for.")
    prediction_sets = models.ManyToManyField(PredictionSet, related_name="uploads")

    objects = UploadQuerySet.as_manager()

    class Meta:
        ordering = ["id"]
        indexes = [models.Index(fields=["step", "proteome"]), models.Index(fields=["batch", "proteome"])]

    def __str__(self) -> str:
        return self.filename

    def end(self, step: str, error: str = "", asks: str = "") -> None:
        """Gives it its last step, and saves that if it has been saved before."""
        self.step, self.error, self.asks, self.ended = step, error, asks, timezone.now()
        if self.pk:
            self.save(update_fields=["step", "error", "asks", "notice", "ended"])

    def destination(self) -> dict[str, str]:
        """The fields that say where it goes, and as what."""
        names = ("proteome", "proteome_name", "organism", "group", "version", "mode")
        return {name: getattr(self, name) for name in names}

    @property
    def detected_versions(self) -> set[str]:
        """The refs of the versions in it, once it has been read."""
        return {method["version"] for method in self.detected}

    @property
    def replaces(self) -> "Upload | None":
        """The file that it mends, if that was stored."""
        return self.mends if self.mends and self.mends.step != self.Step.FAILED else None

    @property
    def status(self) -> str:
        """Its state as users see it: queued, running, done, duplicate, failed or previewed."""
        if self.step == self.Step.UNREAD and self.job and self.job.status == "queued":
            return "queued"
        if self.step in self.PENDING:
            return "running"
        return "done" if self.step == self.Step.UNPACKED else self.step

    @property
    def progress(self) -> float:
        return self.job.progress if self.step == self.Step.UNREAD and self.job else 1.0


class PartQuerySet(models.QuerySet["Part"]):
    def placed(self) -> "PartQuerySet":
        """The parts that belong to a run, or did until they were withdrawn."""
        return self.filter(proteome__isnull=False)

    def standing(self) -> "PartQuerySet":
        return self.placed().filter(withdrawal=None)


class Part(Counted):
    """One method's calls from one file, and the run that they belong to.

    A run is the parts with one proteome, version and `run` that are not withdrawn, and the highest run is current.
    Once a run has only `added` parts left, those count with the run before it, as if it had never been replaced.
    A part that 0.1.0 kept only in a merged set has no `file` until its upload has been read again.
    """

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="parts")
    proteome = models.ForeignKey(Proteome, models.CASCADE, null=True, related_name="parts")
    run = models.BigIntegerField(default=0)
    added = models.BooleanField(default=False, help_text="It joined its run later, and fits the one before as well.")
    arrival = models.ForeignKey(Event, models.PROTECT, null=True, related_name="+", help_text="If by a repair.")
    withdrawal = models.ForeignKey(Event, models.PROTECT, null=True, related_name="+")
    read_with = models.IntegerField(default=1, help_text="The version of the readers.")
    refusal = models.TextField(blank=True, help_text="Why later readers refuse its file.")

    objects = PartQuerySet.as_manager()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.version} in {self.upload}"

    @property
    def is_lost(self) -> bool:
        """Whether its calls are only in a set that 0.1.0 merged, and its file is now refused."""
        return bool(self.refusal) and self.file is None

    @property
    def is_assumed(self) -> bool:
        """Whether neither its file nor anyone else has stated its version."""
        return any(note["code"] == ASSUMED_VERSION for note in self.notes)

    def state_version(self, version: Version) -> None:
        self.version, self.notes = version, [note for note in self.notes if note["code"] != ASSUMED_VERSION]

    @property
    def identity(self) -> tuple[str, str]:
        """The same for a file that was sent twice. Two chunks may have the same totals, so there the bytes decide."""
        return self.digest, "" if self.has_ids or not self.upload.file else self.upload.file.sha256
