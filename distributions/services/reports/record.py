"""One result with all that a paper, or its reviewer a year later, needs to know of it."""

from datetime import datetime
from typing import Any

from django.http import Http404

from distributions.models import PredictionSet, Result, Upload
from distributions.services.results.selection import result_in_context
from distributions.services.results.stored import Waiting, answer_from
from predictors.domain.errors import InputError
from predictors.domain.matrix import Matrix
from predictors.models import Event, Predictor, Version
from predictors.services.snapshot import Registry, load_registry

CORRECTION_PAPER = (
    "Marot-Lassauzaie, Bernhofer and Rost (“Correcting mistakes in predicting distributions”, Bioinformatics, 2018)"
)


def result_record(result: Result, *, scheme: str = "", as_of: datetime | None = None) -> dict[str, Any]:
    """The numbers never change. `as_of` decides only whether it counts as in force, and what replaced it."""
    if as_of and result.created > as_of:
        raise Http404("The registry did not hold this result then.")
    if result.problem:
        raise Waiting(result.problem)
    registry = load_registry()
    answer = answer_from([result], registry.schemes[registry.find_scheme(scheme)] if scheme else None, registry)
    if answer is None:
        raise InputError(f"this result does not answer the scheme '{scheme}'")
    row = result_in_context(answer, as_of)
    ended = result.ended_as_of(as_of)
    events = Event.objects.select_related("actor").in_bulk([result.event_id, result.ended_by_id])
    same_place = Result.objects.filter(proteome=result.proteome_id, version=result.version_id, scheme=result.scheme_id)
    successor = same_place.in_force(as_of).values_list("pk", flat=True).first() if ended else None
    raw = row["estimates"]["raw"]
    record = row | {
        "proteome": result.proteome.slug,
        "classes": list(dict.fromkeys([*(name for name in answer.scheme.names if name in raw), *raw])),
        "cause": cause(events[result.event_id]),
        "ended": ended,
        "ended_by": cause(events[result.ended_by_id]) if ended else None,
        "successor": successor,
        "inputs": result.inputs,
        "calls_digest": result.prediction_set.digest,
        "files": _files(result.prediction_set),
    }
    return record | {"methods": _methods(record, result, registry)}


def title_of(version: Version) -> str:
    return version.predictor.name + ("" if version.version == "unversioned" else f" {version.version}")


def cause(event: Event) -> dict[str, Any]:
    author = event.actor.username if event.actor else None
    return {"event": event.pk, "at": event.at, "author": author, "summary": event.summary, "reason": event.reason}


def matrix_in(inputs: dict[str, Any]) -> Matrix | None:
    """As the correction used it, under class names."""
    used = inputs["matrix"]
    return Matrix.of(used["predicted"], used["observed"], used["counts"]) if used else None


def _files(row: PredictionSet) -> list[dict[str, Any]]:
    """The files as they were sent, with those of the sets that this one added to."""
    ids = [row.pk]
    if row.extends_id:
        extended = dict(row.proteome.sets.filter(version=row.version_id).values_list("pk", "extends"))
        while earlier := extended.get(ids[-1]):
            ids.append(earlier)
    uploads = Upload.objects.filter(prediction_sets__in=ids).exclude(step=Upload.Step.DUPLICATE).exclude(file=None)
    found = uploads.order_by("pk").values_list("filename", "file__sha256", "file__size")
    return [{"filename": name, "sha256": sha256, "bytes": size} for name, sha256, size in dict.fromkeys(found)]


def _methods(record: dict[str, Any], result: Result, registry: Registry) -> str:
    """A paragraph for a paper's methods section. It cites only what the registry was told."""
    version, inputs = registry.versions[result.version_id], result.inputs
    tool, used, matrix = version.predictor, record["matrix_used"], matrix_in(inputs)
    details = [text for text in (inputs["mode"] and f"{inputs['mode']} mode", version.cited_as.rstrip(".")) if text]
    named = title_of(version) + (f" ({'; '.join(details)})" if details else "")
    size = inputs["size"]
    proteins = f"{record['proteins']:,}" + (f" of the {size:,}" if size and size > record["proteins"] else "")
    how = "taken from" if tool.kind == Predictor.Kind.EXPERIMENTAL else "predicted with"
    software = f"protcensus {record['software']['protcensus']}"
    sentences = [
        f"Classes for {proteins} proteins of {result.proteome.name} were {how} {named}, "
        "and each protein was counted once, under its main class."
    ]
    if record["partial"]:
        sentences.append("These are only part of the proteome.")
    if record["uncalled"]:
        sentences.append(f"There was no call for {record['uncalled']:,} of them.")
    if not matrix:
        sentences.append(f"Class shares were counted over the called proteins with {software}, and not corrected.")
        return " ".join(sentences)
    other = f" of {used['version']}" if used["version"] != version.ref else ""
    organisms = f"{', '.join(used['organisms'])}; " if used["organisms"] else ""
    independence = {
        True: "The benchmark is independent of the tool's training set.",
        False: "The benchmark overlaps the tool's training set.",
        None: "Whether the benchmark overlaps the tool's training set is not known.",
    }
    sentences += [
        f"Class shares were corrected for the tool's errors with {software}, using a {used['origin']} confusion matrix"
        f"{other} on the benchmark “{used['benchmark']}” ({organisms}{matrix.total:,} proteins; "
        f"source: {' '.join(used['source'].split()).rstrip('.')}).",
        independence[used["independent"]],
        f"We report its '{record['default']}' estimate with 95% intervals. This builds on the confusion-matrix "
        f"correction of {CORRECTION_PAPER}, and also allows for a class mix and error rates that differ from the "
        "benchmark's.",
    ]
    if inputs["groups"] or record["scheme"] != registry.schemes[result.scheme_id].slug:
        sentences.append("Shares were corrected in the matrix's own classes, and then added up.")
    return " ".join(sentences)
