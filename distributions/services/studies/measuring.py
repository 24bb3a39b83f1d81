"""The matrix that a benchmark or a training has measured, and the proteins behind it."""

from django.http import StreamingHttpResponse

from distributions.analysis.reference import Sample, explained
from distributions.models.studies import Measurement
from distributions.services.downloads import csv_response
from distributions.services.studies.id_lists import read_json
from predictors.domain.errors import InputError
from predictors.domain.matrix import Matrix
from predictors.models import ConfusionMatrix, Version
from predictors.services.matrices import submit_matrix


def submit_measured(
    study: Measurement, version: Version, matrix: Matrix, sample: Sample, *, name: str, how: str, mode: str = ""
) -> None:
    """Submits a study's matrix.

    It is from whoever asked for the study, so a contributor's is a draft. Call it under the write lock.
    """
    assert study.reference and study.proteome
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
        note=f"Of the reference's {sample.tally.reference:,} proteins, {sample.tally.used:,} were used."
        + (f" Left out: {reasons}." if (reasons := explained(sample.tally.left_out)) else ""),
    )
    organisms, as_draft = filter(None, [organism]), "as_draft" in study.job.arguments
    study.matrix = submit_matrix(row, matrix, organisms=organisms, actor=event.actor, event=event, as_draft=as_draft)


def proteins_csv(study: Measurement) -> StreamingHttpResponse:
    if study.proteins is None:
        raise InputError(f"the {study} has measured no matrix, so it has no proteins to list")
    rows = [("reference_id", "prediction_id", "predicted", "observed"), *read_json(study.proteins)]
    return csv_response(rows, f"{study._meta.model_name}-{study.pk}-proteins.csv")
