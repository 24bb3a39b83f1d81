"""Corrects each method's calls on a reference's proteins, and measures the distance to what was observed."""

from collections import Counter
from collections.abc import Sequence, Set
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np

from distributions.analysis.reference import Reference, Sample, called_classes
from distributions.analysis.validation import (
    CIRCULAR,
    OTHER_PROTEINS,
    UNKNOWN_OVERLAP,
    Skipped,
    ValidationRow,
    measure,
    repeats_matrix,
    same_database,
    shared_proteins,
)
from distributions.models import Job, PredictionSet, Validation
from distributions.queue.kinds import Commit
from distributions.services.results.planning import draft_result, measurement_of, pinned_candidates
from distributions.services.studies.common import answers, finish, predictions_on, reference_of, report_of, table_of
from distributions.services.studies.id_lists import ids_behind, trained_on
from distributions.services.studies.inputs import organism_of
from predictors.domain.choice import Candidate
from predictors.domain.errors import InputError
from predictors.domain.matrix import NO_CALL
from predictors.formats.arrays import arrow
from predictors.services.snapshot import Snapshot, load_registry


def run(job: Job) -> Commit:
    validation, registry = Validation.objects.get(job=job), load_registry()
    assert validation.proteome
    reference, pinned = reference_of(validation, registry), pinned_candidates([validation.proteome], registry)
    methods, rows, problems = [], {}, {}
    for row in predictions_on(validation.proteome, validation.versions, registry):
        try:
            methods.append(_ValidatedSet(validation, row, reference, pinned[row.proteome_id, row.version_id], registry))
        except InputError as error:
            problems[row.version.ref] = str(error)
    shared = shared_proteins([method.usable for method in methods]) if methods else set()
    # Whoever gave proteins to leave out may have left out a benchmark's, so then only the counts can tell.
    assert validation.reference
    source = "" if validation.excluded else f"{validation.reference.version.title} {validation.reference.version}"
    circular = {method.benchmark for method in methods if method.overlap_unknown and method.is_circular(source)}
    for method in methods:
        try:
            rows[method.row] = method.scored(shared, method.benchmark in circular, validation.metric)
        except InputError as error:
            problems[method.tool.ref] = str(error)
    if not rows:
        causes = "; ".join(f"{name}: {problem}" for name, problem in list(problems.items())[:3])
        raise InputError(f"no method could be validated. {causes}")

    def commit() -> dict[str, Any]:
        skipped = [Skipped(name, problem) for name, problem in problems.items()]
        validation.report = report_of(classes=reference.classes, rows=list(rows.values()), skipped=skipped)
        finish(validation, rows, registry)
        validation.matrices.set(filter(None, (row.matrix for row in rows.values())))
        return {"validation": validation.pk, "metric": validation.metric, **validation.report}

    return commit


class _ValidatedSet:
    """One set's calls on the reference's proteins, with the matrix that the whole set's result uses."""

    def __init__(
        self, study: Validation, row: PredictionSet, reference: Reference, pins: Sequence[Candidate], registry: Snapshot
    ) -> None:
        scheme, self.tool = registry.schemes[study.scheme_id], registry.tools[row.version_id]
        if not answers(row, scheme, registry):
            raise InputError(f"it does not answer the scheme '{scheme.slug}' for this proteome")
        draft = draft_result(row, row.proteome, scheme, registry, pins, self.tool)
        if draft.plan is None:
            raise InputError(draft.result.problem)
        self.row, self.reference, self.plan, self.matrix = row, reference, draft.plan, draft.result.matrix_id
        self.organism, self.table = organism_of(row, registry), table_of(row, scheme)
        origin, chosen = self.matrix and measurement_of(registry.matrices[self.matrix]), draft.plan.candidate
        self.overlap_unknown = bool(self.matrix and not origin)
        # Matrices of one benchmark are of the same proteins, so what shows for one holds for all.
        self.benchmark = chosen and (chosen.benchmark, chosen.organisms)
        self.left_out = {"trained_on": trained_on(row.version_id), "in_matrix": ids_behind(origin or None)}
        self.sample = reference.sample(self.table, self.tool.ref, self.left_out)
        self.usable = {key for key, _ in self.sample.keys}

    def called(self, sample: Sample) -> np.ndarray:
        labels = self.tool.label_map(self.plan.scheme, self.organism)
        return called_classes(self.table["label"].take(arrow(sample.rows)), labels)

    def is_circular(self, source: str) -> bool:
        return same_database(self.plan, source) or repeats_matrix(self.plan, self.sample, self.called(self.sample))

    def scored(self, shared: Set[str], circular: bool, metric: str) -> ValidationRow:
        """Its row: on the `shared` proteins if it has them all, and else on its own."""
        sample, ranked = self.sample, shared <= self.usable
        if ranked and (others := self.usable - shared):
            left_out = self.left_out | {"not_shared": others}
            sample = self.reference.sample(self.table, self.tool.ref, left_out)
        labels = Counter(self.table[self.plan.column].take(arrow(sample.rows)).to_pylist())
        uncalled = labels.pop(None, 0)
        counts = self.plan.count(labels)
        uncalled += counts.pop(NO_CALL, 0)
        correction = replace(self.plan, counts=dict(sorted(counts.items())), uncalled=uncalled).run()
        notes = [CIRCULAR if circular else UNKNOWN_OVERLAP] * self.overlap_unknown + [OTHER_PROTEINS] * (not ranked)
        notes += [note for note in correction.notes if note.code != "partial"]
        fields = {"name": self.tool.ref, "prediction_set": self.row.pk, "matrix": self.matrix, "notes": notes}
        fields |= measure(correction, sample, self.called(sample), metric)
        return msgspec.convert(msgspec.to_builtins(fields), ValidationRow)
