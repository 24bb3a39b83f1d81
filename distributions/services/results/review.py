"""What a curator should see before approving or retracting a matrix, and why it is used or not. Nothing is stored."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from django.core.paginator import Paginator
from django.db.models import QuerySet
from msgspec import Struct

from distributions.analysis.census import Plan
from distributions.models import Pin, PredictionSet, Result
from distributions.services.results.planning import Draft, draft_results, pins_that_apply
from predictors.domain.choice import PINNED, Candidate
from predictors.domain.errors import NotFound
from predictors.domain.grouping import by_key
from predictors.domain.matrix import ChangedCell
from predictors.history.past import as_it_was, rows_then
from predictors.models import ConfusionMatrix
from predictors.services.matrices import statuses_after
from predictors.services.snapshot import Snapshot, load_registry

Status = ConfusionMatrix.Status
DECISIONS: dict[str, str] = {Status.DRAFT: "approve", Status.APPROVED: "retract", Status.SUPERSEDED: "retract"}
# Each result that moves is corrected afresh, so the sets are checked a few at a time.
SETS_PER_PAGE = 10
# Stands for the id of a matrix that is still in its form.
UNSAVED = -1


class MovedShare(Struct):
    name: str
    before: float | None
    after: float | None

    @property
    def change(self) -> float | None:
        return None if self.before is None or self.after is None else self.after - self.before


class MovedResult(Struct):
    """A result that would get another matrix. `problem` says why it would have no numbers."""

    prediction_set: int
    proteome: str
    version: str
    scheme: str
    matrix_before: int | None
    matrix_after: int | None
    problem: str
    shares: list[MovedShare]


class Review(Struct):
    """One page of the `moves` that follow from a `decision`, approve or retract. `sets` could be affected in all."""

    decision: str | None
    supersedes: int | None
    changed_cells: list[ChangedCell]
    sets: int
    page: int
    pages: int
    moves: list[MovedResult]


class Verdict(Struct, frozen=True):
    """Whether a matrix is used, and why. Where it is not, `why` is about the `rival` that is, if there is one."""

    used: bool
    rival: int | None
    why: str


def review(matrix: ConfusionMatrix, page: int, as_of: datetime | None = None) -> Review:
    registry = load_registry(as_of)
    if not (row := registry.matrices.get(matrix.pk)):
        raise NotFound("the registry did not hold this matrix then")
    sets, earlier = Paginator(sets_at_stake(row, as_of), SETS_PER_PAGE).get_page(page), row.supersedes_id
    return Review(
        decision=DECISIONS.get(row.status),
        supersedes=earlier,
        changed_cells=registry.in_classes(row.pk).changed_from(registry.in_classes(earlier)) if earlier else [],
        sets=sets.paginator.count,
        page=sets.number,
        pages=sets.paginator.num_pages,
        moves=moves(row, list(sets), as_of=as_of),
    )


def sets_in_reach(row: ConfusionMatrix, as_of: datetime | None = None) -> QuerySet[PredictionSet]:
    """The current sets of the matrix's version, and of those that are linked to it."""
    versions = [pk for pk, one in load_registry(as_of).versions.items() if row.version_id in (pk, one.linked_to_id)]
    return PredictionSet.objects.current(as_of).select_related("proteome").filter(version__in=versions)


def sets_at_stake(row: ConfusionMatrix, as_of: datetime | None = None) -> QuerySet[PredictionSet]:
    """The sets that a decision could move: for a draft any in its reach, and for another matrix those that use it."""
    if row.status == Status.DRAFT:
        return sets_in_reach(row, as_of)
    using = Result.objects.in_force(as_of).filter(matrix=row).values("prediction_set")
    return PredictionSet.objects.current(as_of).select_related("proteome").filter(pk__in=using)


def moves(
    row: ConfusionMatrix, sets: list[PredictionSet], unsaved: Candidate | None = None, as_of: datetime | None = None
) -> list[MovedResult]:
    """The results of these sets that would get another matrix if a draft were approved, or any other retracted.

    `unsaved` is the draft itself, with the key `UNSAVED`, if `row` has not been saved. With `as_of`, `row` is the
    matrix as it was then.
    """
    registry = load_registry(as_of)
    in_force = Result.objects.in_force(as_of).filter(prediction_set__in=sets).defer("inputs")
    standing = {(result.prediction_set_id, result.scheme_id): result for result in in_force}
    found = []
    for one, draft in _drafts(sets, _statuses_after(row, registry), unsaved, as_of):
        before, after = standing.get((one.pk, draft.result.scheme_id)), draft.result
        if after.matrix_id != (before and before.matrix_id):
            draft.compute()
            old, new = _shares(before), _shares(after)
            found.append(
                MovedResult(
                    prediction_set=one.pk,
                    proteome=one.proteome.slug,
                    version=registry.versions[one.version_id].ref,
                    scheme=registry.schemes[after.scheme_id].slug,
                    matrix_before=before.matrix_id if before else None,
                    matrix_after=after.matrix_id,
                    problem=after.problem,
                    shares=[MovedShare(name, old.get(name), new.get(name)) for name in new | old],
                )
            )
    return found


def verdicts(
    row: ConfusionMatrix, sets: list[PredictionSet], unsaved: Candidate | None = None
) -> dict[Verdict, list[PredictionSet]]:
    """These sets, by whether an approved matrix corrects them and why. A draft is taken as approved."""
    registry = load_registry()
    statuses = _statuses_after(row, registry) if row.status == Status.DRAFT else registry.statuses
    candidate = unsaved or registry.candidates[row.pk]
    plans = ((one, draft.plan) for one, draft in _drafts(sets, statuses, unsaved) if draft.plan)
    found = ((_verdict(plan, candidate), one) for one, plan in plans if plan.scheme.covers(candidate.scheme))
    return by_key(dict.fromkeys(found))


def pins_left_behind(row: ConfusionMatrix) -> QuerySet[Pin]:
    """The pins of the matrices that this one corrects, which go on using those."""
    matrices, earlier = load_registry().matrices, []
    while row.supersedes_id:
        row = matrices[row.supersedes_id]
        earlier += [row.pk] * (row.status != Status.RETRACTED)
    return Pin.objects.filter(matrix__in=earlier).select_related("proteome", "version")


def _verdict(plan: Plan, candidate: Candidate) -> Verdict:
    if plan.candidate is None:
        return Verdict(False, None, "it does not fit the run's mode or the organism, as far as they are stated")
    if plan.candidate.key == candidate.key:
        return Verdict(True, None, plan.reason)
    unranked = plan.reason if plan.reason == PINNED else "this one does not fit the run's mode or the organism"
    return Verdict(False, int(plan.candidate.key), plan.passed_over.get(candidate.key, unranked))


def _drafts(
    sets: Sequence[PredictionSet], statuses: dict[int, str], unsaved: Candidate | None, as_of: datetime | None = None
) -> Iterator[tuple[PredictionSet, Draft]]:
    """The results that these sets would have if the matrices had these statuses."""
    registry = load_registry(as_of)
    own = Pin.objects.filter(proteome__in=[one.proteome_id for one in sets])
    pins = pins_that_apply(rows_then(own, as_of), statuses, registry)
    supposed = registry.supposing(statuses, unsaved)
    for one in sets:
        version = registry.versions[one.version_id]
        proteome, tool = as_it_was(one.proteome, as_of), supposed.tool(version.ref)
        for draft in draft_results(one, proteome, registry, pins[one.proteome_id, version.pk], tool):
            yield one, draft


def _statuses_after(row: ConfusionMatrix, registry: Snapshot) -> dict[int, str]:
    decided = Status.APPROVED if row.status == Status.DRAFT else Status.RETRACTED
    return registry.statuses | statuses_after(row, decided, registry.matrices)


def _shares(result: Result | None) -> dict[str, float]:
    if not (result and result.summary):
        return {}
    return {name: share.fraction for name, share in result.summary.estimates[result.summary.default].items()}
