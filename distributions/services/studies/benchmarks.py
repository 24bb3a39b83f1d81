"""Asking for a confusion matrix to be measured, and submitting one that a benchmark or a training has measured."""

from typing import Any

from distributions.analysis.reference import Tally, explained
from distributions.models import Benchmark, PredictionSet
from distributions.models.studies import Measurement
from distributions.services.studies.common import Kind, check_joinable, check_reference, label_map, scheme_for, start
from predictors.accounts.access import require
from predictors.domain.errors import InputError
from predictors.domain.matrix import Matrix
from predictors.models import ConfusionMatrix, Role, User, Version
from predictors.services.matrices import submit_matrix
from predictors.services.snapshot import load_registry


def request_benchmark(
    *, predictions: PredictionSet, reference: PredictionSet, scheme: str = "", actor: User | None, **fields: Any
) -> Benchmark:
    """Queues a benchmark with these `fields`. With `as_draft` its matrix waits for review, even if a curator asks."""
    require(actor, Role.CONTRIBUTOR, "run a benchmark")
    check_reference(reference)
    check_joinable(predictions)
    if predictions.version.predictor.kind == Kind.EXPERIMENTAL:
        raise InputError(f"{predictions} is experimental, so it can be the reference but not the predictions")
    registry, as_draft = load_registry(), fields.pop("as_draft", False)
    benchmark = Benchmark(predictions=predictions, reference=reference, proteome=predictions.proteome, **fields)
    benchmark.scheme_id = scheme_for(reference, [predictions], scheme, registry)
    label_map(predictions, registry.schemes[benchmark.scheme_id], registry)
    summary = f"Started the benchmark {benchmark.name} of {predictions.version}"
    return start(benchmark, "benchmark", summary, actor, as_draft=as_draft)


def submit_measured(
    study: Measurement, version: Version, matrix: Matrix, tally: Tally, *, name: str, how: str, mode: str = ""
) -> None:
    """Submits a study's matrix, and keeps its list of `proteins`.

    It is from whoever asked for the study, so a contributor's is a draft. Call it under the write lock.
    """
    assert study.reference and study.proteome and study.proteins
    study.proteins.save()
    event, reference = study.job.event, study.reference
    organism = study.proteome.organism or reference.proteome.organism
    row = ConfusionMatrix(
        version=version,
        scheme=study.scheme,
        benchmark=name,
        source=f"Measured with protcensus: {how} against {reference.version} on {reference.proteome}.",
        origin=ConfusionMatrix.Origin.DERIVED,
        mode=mode,
        independent=study.independent,
        measured=event.at.date(),
        note=f"Of the reference's {tally.reference:,} proteins, {tally.used:,} were used."
        + (f" Left out: {reasons}." if (reasons := explained(tally.left_out)) else ""),
    )
    organisms, as_draft = filter(None, [organism]), study.job.arguments.get("as_draft", False)
    study.matrix = submit_matrix(row, matrix, organisms=organisms, actor=event.actor, event=event, as_draft=as_draft)
