"""A result as one zip file from which it can be computed again, with no registry."""

import hashlib
import io
import json
import zipfile
from datetime import datetime
from importlib.metadata import version
from math import isclose

from django.http import FileResponse
from django.template.loader import render_to_string
from msgspec import structs

from distributions.charts.matrices import matrix_csv
from distributions.charts.tables import csv_text
from distributions.models import Result
from distributions.services.reports.record import ResultRecord, result_record
from distributions.services.results.calculator import correct_counts
from distributions.stats.correction import estimator_versions
from predictors.domain.errors import InputError
from predictors.domain.matrix import NO_CALL, Matrix


def result_archive(result: Result, as_of: datetime | None = None) -> FileResponse:
    record = result_record(result, as_of=as_of)
    inputs = record.inputs
    counts = inputs.counts | ({NO_CALL: inputs.uncalled} if inputs.uncalled else {})
    matrix, groups = inputs.matrix_value(), inputs.group_of_each_class()
    files = {
        "result.json": json.dumps(record.to_json() | {"groups": groups}, indent=2),
        "counts.csv": csv_text([("class", "count"), *counts.items()]),
        # The script calls the internals of the release that computed the result, so an earlier one keeps its own.
        "reproduce.py": render_to_string(
            [f"reports/reproduce-{record.software.protcensus}.py.txt", "reports/reproduce.py.txt"]
        ),
    }
    if matrix:
        files["matrix.csv"] = matrix_csv(matrix)
        files["request.json"] = json.dumps({"matrix": matrix.to_json(), "counts": counts}, indent=2)
    same = _reproduced(record, counts, matrix, groups) if matrix else []
    today = estimator_versions()
    changed = [name for name in record.estimates if record.software.estimators.get(name) != today.get(name)]
    others = [name for name in record.estimates if name not in (*same, *changed)]
    grouped = any(a != b for a, b in groups.items())
    facts = {"record": record, "same": same, "others": others, "changed": changed, "grouped": grouped}
    facts["release"] = version("protcensus")
    files["README.txt"] = render_to_string("reports/archive.txt", facts)
    files["SHA256SUMS"] = "".join(
        f"{hashlib.sha256(text.encode()).hexdigest()}  {name}\n" for name, text in files.items()
    )
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    content.seek(0)
    name = f"{record.proteome}-{record.name}-result-{record.id}.zip"
    return FileResponse(content, as_attachment=True, filename=name, content_type="application/zip")


def _reproduced(record: ResultRecord, counts: dict[str, int], matrix: Matrix, groups: dict[str, str]) -> list[str]:
    """The estimates that the counts and the matrix alone give again. Some also depend on facts about the benchmark."""
    try:
        again = correct_counts(counts, matrix).correction.regroup(groups, record.classes).to_json()["estimates"]
    except InputError:
        return []
    return [
        method
        for method, shares in record.estimates.items()
        if method in again
        and all(
            isclose(value, again[method][name][part], abs_tol=1e-6)
            for name, share in shares.items()
            for part, value in structs.asdict(share).items()
        )
    ]
