"""Brings one proteome's stale results up to date. It reads no file."""

from django.db.models import Exists, F, OuterRef, Q
from django.utils import timezone

from distributions.models import Draws, Job, PredictionSet, Proteome, Result, Series
from distributions.queue.enqueuing import enqueue
from distributions.queue.kinds import Commit, Outdated
from distributions.services.results.planning import draft_results, pinned_candidates
from predictors.services.snapshot import load_registry

Status = PredictionSet.Status
IDENTITY = ("prediction_set", "scheme", "fingerprint")
Computed = list[tuple[Result, bytes | None]]


def run(job: Job) -> Commit:
    # The revisions are read first, so whatever is read after them is at least as new.
    stale = list(Series.objects.filter(proteome=job.arguments["proteome"], wanted__gt=F("refreshed")))
    if not stale:
        return lambda: None
    proteome = Proteome.with_removed.get(pk=job.arguments["proteome"])
    registry = load_registry()
    pinned = pinned_candidates(proteome, registry)
    wanted: dict[Series, Computed] = {series: [] for series in stale}
    standing = set(proteome.results.in_force().values_list(*IDENTITY))
    own_results = Result.objects.filter(prediction_set=OuterRef("pk"))
    # A set that was superseded before its first refresh still owes its uploader a result.
    owed = proteome.sets.filter(Q(status=Status.CURRENT) | Q(status=Status.SUPERSEDED) & ~Exists(own_results))
    sets = list(owed.order_by("pk"))
    for series in stale:
        for row in (row for row in sets if row.version_id == series.version_id):
            for draft in draft_results(row, proteome, registry, pinned.get(row.version_id, ())):
                draft.result.prediction_set, draft.result.proteome = row, proteome
                correction = None if _identity(draft.result) in standing else draft.compute()
                wanted[series].append((draft.result, correction.to_bytes() if correction else None))

    def commit() -> None:
        for series, results in wanted.items():
            # Another worker may have stored a newer revision meanwhile.
            if Series.objects.filter(pk=series.pk, refreshed__lt=series.wanted).update(refreshed=series.wanted):
                _replace(series, results)
        # A lone method's result is its own best estimate, so thousands of such proteomes need no more work.
        if sum(row.status == Status.CURRENT for row in sets) > 1 or proteome.best_estimates.exists():
            enqueue("compare", job.event, proteome=proteome.pk)

    return commit


def _replace(series: Series, results: Computed) -> None:
    """Appends the results that are new, and ends those that are no longer wanted."""
    now = timezone.now()
    in_force = Result.objects.in_force().filter(proteome=series.proteome_id, version=series.version_id)
    standing = {tuple(identity): pk for pk, *identity in in_force.values_list("pk", *IDENTITY)}
    # Another worker may have put a result in force for a set that has been superseded since. That one ends too.
    current = [_identity(result) for result, _ in results if result.prediction_set.status == Status.CURRENT]
    kept = [standing[identity] for identity in current if identity in standing]
    in_force.exclude(pk__in=kept).update(ended=now, ended_by=series.cause_id)
    for result, correction in results:
        if _identity(result) in standing:
            continue
        if correction is None and not result.problem:
            raise Outdated  # it was in force, and so not computed, until another worker ended it
        result.created, result.event_id = now, series.cause_id
        if result.prediction_set.status == Status.SUPERSEDED:
            result.event_id, result.ended, result.ended_by_id = result.prediction_set.event_id, now, series.cause_id
        result.save()
        if correction:
            Draws.objects.create(result=result, correction=correction)


def _identity(result: Result) -> tuple[int, int, str]:
    return result.prediction_set_id, result.scheme_id, result.fingerprint
