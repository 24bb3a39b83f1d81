"""One result with all that a paper, or its reviewer a year later, needs to know of it."""

from datetime import datetime

from msgspec import Struct, structs

from distributions.analysis.answers import Comparison, StoredResult
from distributions.analysis.methods_text import comparison_methods
from distributions.analysis.result_inputs import StoredInputs
from distributions.models import PredictionSet, Result, Upload
from distributions.services.results.selection import result_among_its_sets
from distributions.services.results.stored import Waiting, answer_from
from predictors.domain.errors import InputError, NotFound
from predictors.models import Event
from predictors.services.snapshot import load_registry


class Cause(Struct):
    """The event behind a change. `author` is null for protcensus itself."""

    event: int
    at: datetime
    author: str | None
    summary: str
    reason: str

    @classmethod
    def of(cls, event: Event) -> "Cause":
        return cls(event.pk, event.at, event.actor.username if event.actor else None, event.summary, event.reason)


class UploadedFile(Struct):
    filename: str
    sha256: str
    bytes: int


class ResultRecord(StoredResult, kw_only=True):
    """A result with its history, its `inputs` (all that the numbers depend on) and text for a paper's `methods`.

    `ended` is null while it is in force, and `successor` is the result that is in force in its place.
    """

    proteome: str
    classes: list[str]
    cause: Cause
    ended: datetime | None
    ended_by: Cause | None
    successor: int | None
    inputs: StoredInputs
    calls_digest: str
    files: list[UploadedFile]
    methods: str


def result_record(result: Result, *, scheme: str = "", as_of: datetime | None = None) -> ResultRecord:
    """A result's record. `as_of` decides only whether it counts as in force, and what replaced it."""
    if as_of and result.created > as_of:
        raise NotFound("The registry did not hold this result then.")
    if result.problem:
        raise Waiting(result.problem)
    registry = load_registry()
    answer = answer_from([result], registry.scheme(scheme) if scheme else None, registry)
    if answer is None:
        raise InputError(f"this result does not answer the scheme '{scheme}'")
    stored, ended = result_among_its_sets(answer, as_of), result.ended_as_of(as_of)
    events = Event.objects.select_related("actor").in_bulk([result.event_id, result.ended_by_id])
    same_place = Result.objects.filter(proteome=result.proteome_id, version=result.version_id, scheme=result.scheme_id)
    return ResultRecord(
        **structs.asdict(stored),
        proteome=result.proteome.slug,
        classes=list(stored.estimates["raw"]),
        cause=Cause.of(events[result.event_id]),
        ended=ended,
        ended_by=Cause.of(events[result.ended_by_id]) if ended else None,
        successor=same_place.in_force(as_of).values_list("pk", flat=True).first() if ended else None,
        inputs=answer.inputs,
        calls_digest=result.prediction_set.digest,
        files=_files(result.prediction_set),
        methods=comparison_methods(Comparison(results=[stored]), proteome=result.proteome.name),
    )


def _files(row: PredictionSet) -> list[UploadedFile]:
    """The files as they were sent, with those of the sets that this one added to."""
    ids = [row.pk]
    if row.extends_id:
        extended = dict(row.proteome.sets.filter(version=row.version_id).values_list("pk", "extends"))
        while earlier := extended.get(ids[-1]):
            ids.append(earlier)
    uploads = Upload.objects.filter(prediction_sets__in=ids).exclude(step=Upload.Step.DUPLICATE).exclude(file=None)
    found = uploads.order_by("pk").values_list("filename", "file__sha256", "file__size")
    return [UploadedFile(*file) for file in dict.fromkeys(found)]
