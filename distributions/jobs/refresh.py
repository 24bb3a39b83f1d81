"""Brings some proteomes' stale results up to date. It reads no file."""

from collections import Counter, defaultdict

from django.db.models import Exists, F, OuterRef, Q
from django.utils import timezone

from distributions.models import Draws, Job, PredictionSet, Proteome, Result, Series
from distributions.queue.enqueuing import enqueue_many
from distributions.queue.kinds import Commit, Outdated
from distributions.services.results.planning import draft_results, pinned_candidates
from distributions.stats.stored import to_bytes
from predictors.services.snapshot import load_registry

Status = PredictionSet.Status
IDENTITY = ("prediction_set", "scheme", "fingerprint")
# Each series' results, with the draws of those that were computed.
Wanted = dict[Series, list[tuple[Result, bytes | None]]]


def run(job: Job) -> Commit:
    # The revisions are read first, so whatever is read after them is at least as new.
    stale = list(Series.objects.filter(proteome__in=job.proteomes, wanted__gt=F("refreshed")))
    if not stale:
        return lambda: None
    proteomes = Proteome.with_removed.in_bulk([series.proteome_id for series in stale])
    registry = load_registry()
    pinned = pinned_candidates(proteomes.values(), registry)
    standing = set(Result.objects.in_force().filter(proteome__in=proteomes).values_list(*IDENTITY))
    own_results = Result.objects.filter(prediction_set=OuterRef("pk"))
    # A set that was superseded before its first refresh still owes its uploader a result.
    owed = Q(status=Status.CURRENT) | Q(status=Status.SUPERSEDED) & ~Exists(own_results)
    sets = list(PredictionSet.objects.filter(owed, proteome__in=proteomes).order_by("pk"))
    by_place = {(series.proteome_id, series.version_id): series for series in stale}
    wanted: Wanted = {series: [] for series in stale}
    for row in sets:
        if series := by_place.get((row.proteome_id, row.version_id)):
            proteome = proteomes[row.proteome_id]
            for draft in draft_results(row, proteome, registry, pinned[proteome.pk, row.version_id]):
                draft.result.prediction_set, draft.result.proteome = row, proteome
                correction = None if _identity(draft.result) in standing else draft.compute()
                wanted[series].append((draft.result, to_bytes(correction) if correction else None))
    methods = Counter(row.proteome_id for row in sets if row.status == Status.CURRENT)

    def commit() -> None:
        # Another worker may have stored a newer revision meanwhile.
        stored = dict(Series.objects.filter(pk__in=[one.pk for one in stale]).values_list("pk", "refreshed"))
        _store({one: results for one, results in wanted.items() if stored.get(one.pk, one.wanted) < one.wanted})
        # A lone method's result is its own best estimate, so thousands of such proteomes need no more work.
        combined = Q(pk__in=[pk for pk, count in methods.items() if count > 1]) | Q(best_estimates__isnull=False)
        compared = Proteome.with_removed.filter(combined, pk__in=proteomes).values_list("pk", flat=True).distinct()
        enqueue_many("compare", job.event, [{"proteome": pk} for pk in compared])

    return commit


def _store(wanted: Wanted) -> None:
    """Appends the results that are new, and ends those that are no longer wanted."""
    now = timezone.now()
    in_force: dict[tuple[int, int], dict[tuple[int, int, str], int]] = defaultdict(dict)
    rows = Result.objects.in_force().filter(proteome__in={series.proteome_id for series in wanted})
    for pk, proteome, version, calls, scheme, fingerprint in rows.values_list("pk", "proteome", "version", *IDENTITY):
        in_force[proteome, version][calls, scheme, fingerprint] = pk
    ended: dict[int, list[int]] = defaultdict(list)
    refreshed: dict[int, list[int]] = defaultdict(list)
    new = []
    for series, results in wanted.items():
        standing = in_force[series.proteome_id, series.version_id]
        # Another worker may have put a result in force for a set that has been superseded since. That one ends too.
        kept = {_identity(result) for result, _ in results if result.prediction_set.status == Status.CURRENT}
        ended[series.cause_id] += [pk for identity, pk in standing.items() if identity not in kept]
        refreshed[series.wanted].append(series.pk)
        for result, correction in results:
            if _identity(result) in standing:
                continue
            if correction is None and not result.problem:
                raise Outdated  # it was in force, and so not computed, until another worker ended it
            result.created, result.event_id = now, series.cause_id
            if result.prediction_set.status == Status.SUPERSEDED:
                result.event_id, result.ended, result.ended_by_id = result.prediction_set.event_id, now, series.cause_id
            new.append((result, correction))
    for revision, ids in refreshed.items():
        Series.objects.filter(pk__in=ids).update(refreshed=revision)
    for cause, ids in ended.items():
        Result.objects.filter(pk__in=ids).update(ended=now, ended_by=cause)
    Result.objects.bulk_create(result for result, _ in new)
    Draws.objects.bulk_create(Draws(result=result, correction=correction) for result, correction in new if correction)


def _identity(result: Result) -> tuple[int, int, str]:
    return result.prediction_set_id, result.scheme_id, result.fingerprint
