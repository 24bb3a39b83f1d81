"""Corrects each method's calls on a reference's proteins, and measures the distance to what was observed."""

from collections.abc import Sequence

from distributions.analysis.reference import Reference
from distributions.analysis.validation import Skipped, ValidatedSet, validate
from distributions.models import Job, PredictionSet, Validation
from distributions.queue.kinds import Commit
from distributions.services.results.planning import draft_result, measurement_of, pinned_candidates
from distributions.services.studies.common import answers, finish, label_map, predictions_on, reference_of, table_of
from distributions.services.studies.id_lists import ids_behind, trained_on
from predictors.domain.choice import Candidate
from predictors.domain.errors import InputError
from predictors.domain.schemes import Scheme
from predictors.services.snapshot import Snapshot, load_registry


def run(job: Job) -> Commit:
    validation, registry = Validation.objects.get(job=job), load_registry()
    assert validation.proteome and validation.reference
    reference, pinned = reference_of(validation, registry), pinned_candidates([validation.proteome], registry)
    sets = {row.pk: row for row in predictions_on(validation.proteome, validation.versions, registry)}
    scheme, methods, skipped = registry.schemes[validation.scheme_id], [], []
    for row in sets.values():
        try:
            methods.append(_beside(reference, row, scheme, pinned[row.proteome_id, row.version_id], registry))
        except InputError as error:
            skipped.append(Skipped(row.version.ref, str(error)))
    # Whoever gave proteins to leave out may have left out a benchmark's, so then only the counts can tell.
    source = "" if validation.excluded else f"{validation.reference.version.title} {validation.reference.version}"
    report = validate(methods, skipped, source, validation.metric)

    def commit() -> object:
        validation.matrices.set(row.matrix for row in report.rows if row.matrix)
        built_from = [sets[row.prediction_set] for row in report.rows]
        return finish(validation, report, built_from, registry) | {"metric": validation.metric}

    return commit


def _beside(
    reference: Reference, row: PredictionSet, scheme: Scheme, pins: Sequence[Candidate], registry: Snapshot
) -> ValidatedSet:
    if not answers(row, scheme, registry):
        raise InputError(f"it does not answer the scheme '{scheme.slug}' for this proteome")
    draft = draft_result(row, row.proteome, scheme, registry, pins, registry.tools[row.version_id])
    if draft.plan is None:
        raise InputError(draft.result.problem)
    left_out, matrix = {"trained_on": trained_on(row.version_id)}, draft.result.matrix_id
    if matrix and (origin := measurement_of(registry.matrices[matrix])):
        left_out["in_matrix"] = ids_behind(origin)
    labels = label_map(row, scheme, registry)
    return ValidatedSet(row.version.ref, row.pk, draft.plan, labels, table_of(row, scheme), reference, left_out)
