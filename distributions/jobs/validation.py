"""Corrects each method's calls on a reference's proteins, and measures the distance to what was observed."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from distributions.analysis.reference import Reference
from distributions.analysis.validation import validate
from distributions.models import Job, PredictionSet, Validation
from distributions.queue.kinds import Commit
from distributions.services.results.planning import draft_result, measurement_of, pinned_candidates
from distributions.services.studies.common import (
    answers,
    finish,
    ids_behind,
    predictions_on,
    reference_of,
    table_of,
    trained_on,
)
from distributions.services.studies.inputs import organism_of
from predictors.domain.choice import Candidate
from predictors.domain.errors import InputError
from predictors.domain.matrix import NO_CALL
from predictors.domain.notes import Note
from predictors.formats.arrays import arrow
from predictors.services.snapshot import Registry, load_registry

UNKNOWN_OVERLAP = Note(
    "unknown-overlap",
    "The proteins behind its matrix are not known, so they could not be left out. If the reference shares some, the "
    "corrected distances are too small.",
)


def run(job: Job) -> Commit:
    validation, registry = Validation.objects.get(job=job), load_registry()
    assert validation.proteome
    reference, pinned = reference_of(validation, registry), pinned_candidates(validation.proteome, registry)
    rows, skipped = {}, []
    for row in predictions_on(validation.proteome, validation.versions, registry):
        try:
            rows[row] = _validated(validation, row, reference, pinned.get(row.version_id, ()), registry)
        except InputError as error:
            skipped.append({"name": row.version.ref, "problem": str(error)})
    if not rows:
        problems = "; ".join(f"{one['name']}: {one['problem']}" for one in skipped[:3])
        raise InputError(f"no method could be validated. {problems}")

    def commit() -> dict[str, Any]:
        validation.report = {"classes": reference.classes, "rows": list(rows.values()), "skipped": skipped}
        finish(validation, rows, registry)
        validation.matrices.set(filter(None, (row["matrix"] for row in rows.values())))
        return {"validation": validation.pk, "metric": validation.metric, **validation.report}

    return commit


def _validated(
    validation: Validation, row: PredictionSet, reference: Reference, pinned: Sequence[Candidate], registry: Registry
) -> dict[str, Any]:
    """With the matrix that the whole set's result uses."""
    scheme, method = registry.schemes[validation.scheme_id], registry.methods[row.version_id]
    if not answers(row, scheme, registry):
        raise InputError(f"it does not answer the scheme '{scheme.slug}' for this proteome")
    draft = draft_result(row, row.proteome, scheme, registry, pinned, method)
    if draft.plan is None:
        raise InputError(draft.result.problem)
    matrix = draft.result.matrix_id
    origin = measurement_of(matrix) if matrix else None
    table = table_of(row)
    seen = {"trained_on": trained_on(row.version_id), "in_matrix": ids_behind(origin)}
    sample = reference.sample(table, method.ref, seen)

    labels = Counter(table["label"].take(arrow(sample.rows)).to_pylist())
    uncalled = labels.pop(None, 0)
    counts = method.label_map(draft.plan.fine, organism_of(row, registry)).count(labels)
    uncalled += counts.pop(NO_CALL, 0)
    correction = replace(draft.plan, counts=dict(sorted(counts.items())), uncalled=uncalled).run()
    notes = [*([UNKNOWN_OVERLAP] if matrix and not origin else []), *correction.notes]
    return {
        "name": method.ref,
        "prediction_set": row.pk,
        "matrix": matrix,
        **validate(correction, sample, validation.metric),
        "notes": [note.to_json() for note in notes if note.code != "partial"],
    }
