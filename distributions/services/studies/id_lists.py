"""The lists of proteins that a study keeps in storage: those to leave out, and those behind its matrix."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from django.http import StreamingHttpResponse

from distributions.models import Ensemble, StoredFile
from distributions.models.studies import Measurement
from distributions.services.downloads import csv_response
from distributions.stored_files import local_copy, scratch_file, store
from predictors.domain.errors import InputError
from predictors.formats.id_files import read_id_list


def exclusions(ids: Sequence[str] = (), file: Path | None = None, name: str | None = None) -> StoredFile | None:
    """Stores the proteins to leave out: `ids`, and those in a list, table or FASTA file."""
    keys = read_id_list(file, name=name) if file else set()
    if ids:
        # As FASTA headers, each is one id whatever it holds.
        keys |= read_id_list("".join(f">{' '.join(one.lstrip('>').split())}\n" for one in ids).encode(), name="exclude")
    return stored_json(sorted(keys)) if keys else None


def stored_json(rows: list[Any]) -> StoredFile:
    with scratch_file() as path:
        path.write_text(json.dumps(rows))
        return store(path)


def read_json(file: StoredFile | None) -> list[Any]:
    if file is None:
        return []
    with local_copy(file) as path:
        return json.loads(path.read_bytes())


def ids_behind(study: Measurement | None) -> set[str]:
    return {key for row in read_json(study.proteins if study else None) for key in row[:2]}


def trained_on(version: int) -> set[str]:
    """The ids that an ensemble learned from. Scoring it on those would flatter it."""
    return ids_behind(Ensemble.objects.filter(version=version).first())


def proteins_csv(study: Measurement) -> StreamingHttpResponse:
    if study.proteins is None:
        raise InputError(f"the {study} has measured no matrix, so it has no proteins to list")
    rows = [("reference_id", "prediction_id", "predicted", "observed"), *read_json(study.proteins)]
    return csv_response(rows, f"{study._meta.model_name}-{study.pk}-proteins.csv")
