"""A large, simulated registry, written straight to the database because uploading it would take minutes."""

import numpy as np
from django.utils import timezone
from msgspec.structs import replace

from distributions.analysis.answers import Share
from distributions.models import Batch, Draws, Job, PredictionSet, Proteome, Result, Upload
from predictors.history.change_log import announce
from predictors.models import ConfusionMatrix, Event, Predictor, StatusChange, Version


def copy(row, **changes):
    fields = {field.attname: getattr(row, field.attname) for field in row._meta.concrete_fields}
    return type(row)(**fields | {"id": None} | changes)


def add_versions(result, predictors, each):
    """Copies of the result's version, each with a copy of its matrix."""
    start, model = Predictor.objects.count(), result.version.predictor
    tools = [copy(model, slug=f"crowd-{n}", name=f"Crowd {n}") for n in range(start, start + predictors)]
    versions = Version.objects.bulk_create(
        Version(predictor=tool, version=str(n), ref=f"{tool.slug}@{n}")
        for tool in Predictor.objects.bulk_create(tools)
        for n in range(1, each + 1)
    )
    matrices = ConfusionMatrix.objects.bulk_create(copy(result.matrix, version_id=one.pk) for one in versions)
    StatusChange.objects.bulk_create(
        StatusChange(matrix=one, status=one.status, event=result.event) for one in matrices
    )
    announce(result.event, [])
    return versions


def add_proteomes(count):
    start = Proteome.objects.count()
    return Proteome.objects.bulk_create(
        Proteome(slug=f"crowd-{n}", name=f"Crowd {n}") for n in range(start, start + count)
    )


def add_results(result, proteomes, versions, *, draws=False):
    """A copy of the result and its set for every pair. Without `draws`, each gets robust shares of its own."""
    places = [{"proteome_id": proteome.pk, "version_id": version.pk} for proteome in proteomes for version in versions]
    sets = PredictionSet.objects.bulk_create(copy(result.prediction_set, **place) for place in places)
    random, estimates = np.random.default_rng(len(places)), result.summary.estimates

    def summary():
        drawn = zip(estimates["robust"], random.dirichlet([3] * len(estimates["robust"])).tolist(), strict=True)
        robust = {name: Share(share, share * 0.9, share * 1.1) for name, share in drawn}
        return result.summary if draws else replace(result.summary, estimates=estimates | {"robust": robust})

    results = Result.objects.bulk_create(
        copy(result, **place, prediction_set_id=row.pk, summary=summary(), created=timezone.now())
        for place, row in zip(places, sets, strict=True)
    )
    if draws:
        Draws.objects.bulk_create(Draws(result=one, correction=result.draws.correction) for one in results)
    return sets


def add_uploads(model, sets):
    """A copy of the upload for each set, with its job, in batches of ten."""
    events = Event.objects.bulk_create(copy(model.batch.event) for _ in sets[::10])
    batches = Batch.objects.bulk_create(copy(model.batch, event_id=event.pk) for event in events)
    jobs = Job.objects.bulk_create(copy(model.job, event_id=events[n // 10].pk) for n in range(len(sets)))
    uploads = Upload.objects.bulk_create(
        copy(model, batch_id=batches[n // 10].pk, job_id=job.pk) for n, job in enumerate(jobs)
    )
    link = Upload.prediction_sets.through
    link.objects.bulk_create(link(upload=one, predictionset=row) for one, row in zip(uploads, sets, strict=True))


def busy_proteome(result):
    """The proteome that is run with every version. It starts with copies of the result and of its best estimate.

    On the result's own proteome, the crowd would push the ensembles and the history off the pages, which show only the
    latest methods. Those pages would then do less with a large crowd than with a small one.
    """
    proteome, is_new = Proteome.objects.get_or_create(slug="busy", name="Busy")
    if is_new:
        best = result.proteome.best_estimates.in_force().get(scheme=result.scheme)
        copy(best, proteome_id=proteome.pk).save()
        add_results(result, [proteome], [result.version], draws=True)
    return proteome


def add_lab(result, *, sets, versions):
    """The busy proteome gets every new version, and new proteomes get two sets each, one of the result's version."""
    added = add_versions(result, versions // 2, 2)
    rows = add_results(result, [busy_proteome(result)], added, draws=True)
    rows += add_results(result, add_proteomes((sets - versions) // 2), [result.version, added[0]])
    add_uploads(result.prediction_set.uploads.first(), rows)
