"""What benchmarks, validations, ensembles and member choices share: checking a request, and reading its inputs."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

import msgspec
import pyarrow as pa
from django.db.models import Q

from distributions.analysis.reference import Reference
from distributions.models import PredictionSet, Proteome
from distributions.models.studies import Study
from distributions.queue.enqueuing import enqueue
from distributions.queue.kinds import Outdated
from distributions.services.proteomes import id_map_of
from distributions.services.results.planning import check_placeholders
from distributions.services.results.selection import newest
from distributions.services.results.staleness import recheck_studies
from distributions.services.studies.id_lists import read_json
from distributions.services.studies.inputs import organism_of, what_it_rests_on
from distributions.services.uploads.sets import calls_to_join, current_sets
from predictors.domain.errors import InputError
from predictors.domain.labels import LabelMap, UnmappedLabels
from predictors.domain.schemes import Scheme
from predictors.history.change_log import name_subject, record
from predictors.history.locking import writing
from predictors.models import Predictor, User
from predictors.services.snapshot import Snapshot, load_registry

AnyStudy = TypeVar("AnyStudy", bound=Study)
Kind = Predictor.Kind


def start(study: AnyStudy, kind: str, summary: str, actor: User | None, **arguments: object) -> AnyStudy:
    """Saves a checked request with its job, which gets the `arguments`."""
    _check_organisms(study)
    with writing():
        event = record("started", None, summary, actor=actor)
        if study.excluded:
            study.excluded.save()
        study.job = enqueue(kind, event, **arguments)
        study.save()
        name_subject(event, study)
    return study


def _check_organisms(study: Study) -> None:
    """Refuses two kinds of organism, whose proteins only an id map, as of orthologues, can join."""
    if study.reference and study.proteome and not (study.proteome.id_map_id or study.reference.proteome.id_map_id):
        ours, theirs = (load_registry().organism(one.organism_id) for one in (study.proteome, study.reference.proteome))
        if ours and theirs and not ours.overlaps(theirs):
            raise InputError(
                f"the predictions are for {ours.name} and the reference for {theirs.name}; is each proteome's "
                "organism right?"
            )


def finish(study: Study, report: object, sets: Iterable[PredictionSet], registry: Snapshot) -> dict[str, object]:
    """Saves what its job found, and from which sets and `registry`. Needs the write lock. Returns the job's result."""
    built_from = [row for row in (study.reference, *sets) if row]
    study.report, study.rested_on = msgspec.to_builtins(report), what_it_rests_on(study, built_from, registry)
    now = PredictionSet.objects.filter(pk__in=[row.pk for row in built_from], withdrawal=None)
    if study.rested_on != what_it_rests_on(type(study)._default_manager.get(pk=study.pk), now, load_registry()):
        raise Outdated
    study.save()
    study.sets.set(built_from)
    recheck_studies(Q(job=study.job_id), study.job.event)  # A set may have been replaced while it ran.
    return {study.job.kind.replace("-", "_"): study.pk, **study.report}


def check_joinable(row: PredictionSet) -> None:
    if row.status == PredictionSet.Status.WITHDRAWN:
        raise InputError(f"{row} is withdrawn")
    row.require_joinable()


def check_reference(row: PredictionSet) -> None:
    check_joinable(row)
    if row.version.predictor.kind != Kind.EXPERIMENTAL:
        raise InputError(f"the reference must be from an experimental source, and {row} holds predictions")


def label_map(row: PredictionSet, scheme: Scheme, registry: Snapshot) -> LabelMap:
    """Refuses a set with a label that it does not cover."""
    tool = registry.tools[row.version_id]
    labels = tool.label_map(scheme, organism_of(row, registry))
    check_placeholders(row, tool, labels)
    try:
        labels.count(row.answering(scheme).label_counts)
    except UnmappedLabels as error:
        raise InputError(f"{tool.ref}: {error}; add a label rule") from error
    return labels


def answers(row: PredictionSet, scheme: Scheme, registry: Snapshot) -> bool:
    tool, organism = registry.tools[row.version_id], organism_of(row, registry)
    return tool.answers(scheme, organism) and tool.is_answered_by(row.answering(scheme).label_counts, scheme, organism)


def schemes_in_order(version: int, registry: Snapshot) -> list[Scheme]:
    """The version's own schemes first, and then the others from the finest down."""
    own = registry.tools[version].schemes
    return [
        *own,
        *sorted((one for one in registry.schemes.values() if one not in own), key=lambda one: -len(one.names)),
    ]


def predictions_on(proteome: Proteome, refs: Sequence[str], registry: Snapshot) -> list[PredictionSet]:
    """The current sets of these versions or, with none named, of each predictor's newest one, references aside."""
    current = {registry.versions[pk]: row for pk, row in current_sets(proteome.slug).items() if pk in registry.versions}
    named = [registry.find_version(ref) for ref in refs]
    for version in named:
        if version.predictor.kind == Kind.EXPERIMENTAL:
            raise InputError(f"{version} is experimental, not a predictor")
        if version not in current:
            raise InputError(f"{version} has no calls on the proteome {proteome}")
    sizes = {version: row.proteins for version, row in current.items() if version.predictor.kind != Kind.EXPERIMENTAL}
    chosen = named or newest(sizes, sizes)
    if not chosen:
        raise InputError(f"the proteome {proteome} has no predictions; upload some, or name the proteome that has them")
    return [current[version] for version in chosen]


def scheme_for(reference: PredictionSet, sets: Sequence[PredictionSet], slug: str, registry: Snapshot) -> int:
    """The one named, or else the finest of those that the reference and the most sets answer."""
    options = [registry.scheme(slug)] if slug else schemes_in_order(reference.version_id, registry)
    speakers = [
        sum(answers(row, scheme, registry) for row in sets) if answers(reference, scheme, registry) else 0
        for scheme in options
    ]
    if not any(speakers):
        names = ", ".join(registry.versions[row.version_id].ref for row in sets)
        question = f"do not both answer the scheme '{slug}'" if slug else "answer no scheme in common"
        raise InputError(f"the reference ({reference.version}) and the predictions ({names}) {question}")
    scheme = options[speakers.index(max(speakers))]
    label_map(reference, scheme, registry)
    return registry.scheme_ids[scheme.slug]


def table_of(row: PredictionSet, scheme: Scheme | None = None) -> pa.Table:
    """A set's calls: those that answer the scheme or, without one, all."""
    check_joinable(row)
    return calls_to_join(row, scheme).table()


def reference_of(study: Study, registry: Snapshot) -> Reference:
    """A study's reference, joined through the id maps of its own proteome and of the predictions'."""
    assert study.reference and study.proteome
    id_map = id_map_of(study.reference.proteome, study.proteome)
    labels = label_map(study.reference, registry.schemes[study.scheme_id], registry)
    try:
        return Reference(table_of(study.reference), labels, id_map, set(read_json(study.excluded)))
    except UnmappedLabels as error:
        raise InputError(f"{study.reference.version}: {error}; add a label rule") from error
