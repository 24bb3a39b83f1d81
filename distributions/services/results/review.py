"""What a curator should see before approving or retracting a matrix. Nothing is stored."""

from collections import defaultdict
from dataclasses import replace
from datetime import datetime
from typing import Any

from django.db.models import QuerySet

from distributions.models import Pin, PredictionSet, Result
from distributions.services.results.planning import draft_results
from predictors.domain.choice import Candidate
from predictors.domain.matrix import Matrix
from predictors.history.past import as_it_was, rows_at
from predictors.models import ConfusionMatrix
from predictors.services.matrices import standing_predecessor
from predictors.services.snapshot import Registry, load_registry

Status = ConfusionMatrix.Status
DECISIONS: dict[str, str] = {Status.DRAFT: "approve", Status.APPROVED: "retract", Status.SUPERSEDED: "retract"}
# Each result that moves is corrected afresh, so the sets are checked a few at a time.
SETS_PER_PAGE = 10
# Stands for the id of a matrix that is still in its form.
UNSAVED = -1


def changed_cells(earlier: Matrix, later: Matrix) -> list[dict[str, Any]]:
    """Both are under their scheme's class names."""
    before, after = earlier.cells(), later.cells()
    return [
        {"predicted": cell[0], "observed": cell[1], "before": before.get(cell, 0), "after": after.get(cell, 0)}
        for cell in after | before
        if before.get(cell, 0) != after.get(cell, 0)
    ]


def sets_at_stake(row: ConfusionMatrix, as_of: datetime | None = None) -> QuerySet[PredictionSet]:
    """A draft could come to correct any current set of its version. Another matrix matters where it is in use."""
    current = PredictionSet.objects.current(as_of).select_related("proteome")
    if row.status == Status.DRAFT:
        versions = load_registry(as_of).versions.items()
        return current.filter(version__in=[pk for pk, one in versions if row.version_id in (pk, one.linked_to_id)])
    return current.filter(pk__in=Result.objects.in_force(as_of).filter(matrix=row).values("prediction_set"))


def moves(
    row: ConfusionMatrix, sets: list[PredictionSet], unsaved: Candidate | None = None, as_of: datetime | None = None
) -> list[dict[str, Any]]:
    """The results of these sets that would get another matrix if a draft were approved, or any other retracted.

    `unsaved` is the draft itself, with the key `UNSAVED`, if `row` has not been saved. With `as_of`, `row` is the
    matrix as it was then.
    """
    registry = load_registry(as_of)
    statuses = _statuses_after(row, registry)
    pins: dict[tuple[int, int], list[Candidate]] = defaultdict(list)
    own = Pin.objects.filter(proteome__in=[one.proteome_id for one in sets])
    for pin in rows_at(own, as_of).values() if as_of else own:
        if statuses.get(pin.matrix_id, Status.RETRACTED) != Status.RETRACTED:
            pins[pin.proteome_id, pin.version_id].append(registry.candidates[pin.matrix_id])
    in_force = Result.objects.in_force(as_of).filter(prediction_set__in=sets).defer("inputs")
    standing = {(result.prediction_set_id, result.scheme_id): result for result in in_force}
    found = []
    for one in sets:
        version = registry.versions[one.version_id]
        usable = tuple(
            registry.candidates[pk]
            for pk, matrix in registry.matrices.items()
            if statuses[pk] == Status.APPROVED and matrix.version_id in (version.pk, version.linked_to_id)
        ) + ((unsaved,) if unsaved else ())
        method = registry.methods[version.pk]
        schemes = {scheme.slug: scheme for scheme in (*method.schemes, *(matrix.scheme for matrix in usable))}
        method = replace(method, matrices=usable, schemes=tuple(schemes.values()))
        proteome = as_it_was(one.proteome, as_of)
        for draft in draft_results(one, proteome, registry, pins[one.proteome_id, version.pk], method):
            before = standing.get((one.pk, draft.result.scheme_id))
            if draft.result.matrix_id != (before and before.matrix_id):
                draft.compute()
                place = {"prediction_set": one.pk, "proteome": one.proteome.slug, "version": version.ref}
                found.append(place | _move(before, draft.result, registry))
    return found


def _statuses_after(row: ConfusionMatrix, registry: Registry) -> dict[int, str]:
    statuses = {pk: matrix.status for pk, matrix in registry.matrices.items()}
    statuses[row.pk] = Status.APPROVED if row.status == Status.DRAFT else Status.RETRACTED
    if earlier := standing_predecessor(row, registry.matrices):
        if row.status == Status.DRAFT:
            statuses[earlier.pk] = Status.SUPERSEDED
        elif (row.status, earlier.status) == (Status.APPROVED, Status.SUPERSEDED):
            statuses[earlier.pk] = Status.APPROVED
    return statuses


def _move(before: Result | None, after: Result, registry: Registry) -> dict[str, Any]:
    old, new = _shares(before), _shares(after)
    return {
        "scheme": registry.schemes[after.scheme_id].slug,
        "matrix_before": before and before.matrix_id,
        "matrix_after": after.matrix_id,
        "problem": after.problem,
        "shares": [{"name": name, "before": old.get(name), "after": new.get(name)} for name in new | old],
    }


def _shares(result: Result | None) -> dict[str, float]:
    if not (result and result.summary):
        return {}
    return {name: share["fraction"] for name, share in result.summary["estimates"][result.summary["default"]].items()}
