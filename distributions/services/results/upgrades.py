"""Results follow an upgrade as they follow any other change: by new results, with that as their cause."""

from django.db.models import Exists, OuterRef, Q, QuerySet

from distributions.models import Job, Part, Series
from distributions.queue.enqueuing import enqueue_many
from distributions.services.results.best import model_versions
from distributions.services.results.staleness import mark_stale
from predictors.domain.registry import Registry
from predictors.formats.changes import READERS_VERSION, reads_differently
from predictors.history.change_log import record
from predictors.history.locking import writing
from predictors.models import Event
from predictors.services.loading import load_catalogue

ACTION = "upgraded"


def follow_release(catalogue: Registry) -> None:
    """Takes up the installed catalogue and estimators, in one step, so that each result is computed again once."""
    with writing():
        loaded = load_catalogue(catalogue)
        before, now = recorded_estimators(), model_versions()
        if now != before:
            changed = [f"{name} {version}" for name, version in now.items() if before.get(name) != version]
            changed += [f"no {name}" for name in before if name not in now]
            summary = f"Began to use the estimators {', '.join(changed)}{', and a new catalogue' if loaded else ''}"
            event = record(ACTION, None, summary, actor=None, changes={"estimators": [before, now]})
            mark_stale(Series.objects.all(), event)
        proteomes = parts_to_read_again().order_by("proteome").values_list("proteome", flat=True).distinct()
        if proteomes and not Job.objects.unfinished().filter(kind="reread").exists():
            event = record("reread", None, "Began to read the files that this release reads better", actor=None)
            enqueue_many("reread", event, [{"proteome": proteome} for proteome in proteomes])


def parts_to_read_again() -> QuerySet[Part]:
    """The parts whose reader has changed, unless their run has a refused file, and those 0.1.0 kept only merged."""
    older = Part.objects.filter(read_with__lt=READERS_VERSION).order_by().values_list("format", "read_with").distinct()
    changed = Q(pk__in=[])
    for format, read_with in older:
        if reads_differently(format, read_with):
            changed |= Q(format=format, read_with=read_with)
    same_run = {name: OuterRef(name) for name in ("proteome", "version", "run")}
    refused = Exists(Part.objects.standing().filter(**same_run).exclude(refusal=""))
    return Part.objects.placed().filter(Q(file=None) | changed & Q(withdrawal=None) & ~refused, refusal="")


def recorded_estimators() -> dict[str, str]:
    """The version of each estimator that the results in force are, or are about to be, computed with."""
    last = Event.objects.filter(subject_type="", subject_id=None, action=ACTION).first()
    return last.changes["estimators"][1] if last else {}


def estimators_differ() -> bool:
    """A worker for which they do must not work: it would take an upgrade's stale results for up to date."""
    return recorded_estimators() != model_versions()
