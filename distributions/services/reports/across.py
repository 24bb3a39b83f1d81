"""One version's distributions on every proteome that it was run on."""

from datetime import datetime
from functools import lru_cache
from typing import Any

import msgspec
import numpy as np
from django.db.models import Count
from msgspec import Struct

from distributions.analysis import answers
from distributions.analysis.answers import Distribution
from distributions.analysis.comparison import check_method
from distributions.analysis.parts import beside, is_part
from distributions.models import Result
from distributions.services.reports.shown import Shown
from distributions.services.results.selection import whole_sizes
from distributions.stats.clustering import Branch, clustered
from predictors.domain.errors import InputError, NotFound
from predictors.domain.grouping import sums
from predictors.models import Event, Version
from predictors.services.snapshot import Snapshot, load_registry


class VersionInUse(Struct):
    version: str
    proteomes: int


class ProteomeShares(Shown, kw_only=True):
    proteome: str
    name: str
    organism: str | None
    result: int
    matrix: int | None
    shares: Distribution


class Cluster(Struct):
    """Similar proteomes, the most typical first."""

    proteomes: list[str]
    mean: dict[str, float]


class AcrossProteomes(Struct):
    """One version's shares on every proteome.

    `groups` are of the whole sets that have this estimate, in the order of the tree that `branches` make.
    """

    version: str
    scheme: str
    schemes: list[str]
    method: str
    classes: list[str]
    proteomes: list[ProteomeShares]
    groups: list[Cluster]
    branches: list[Branch]


def versions_in_use(as_of: datetime | None = None) -> list[VersionInUse]:
    """The versions that have results, each with the number of its proteomes, the most used first."""
    registry = load_registry()
    counts = Result.objects.in_force(as_of).filter(position=0).values_list("version").annotate(Count("pk")).order_by()
    if as_of and not counts:
        raise NotFound("The registry held no result then.")
    found = [VersionInUse(registry.versions[pk].ref, count) for pk, count in counts if pk in registry.versions]
    return sorted(found, key=lambda one: (-one.proteomes, one.version))


def across_proteomes(
    version: Version, *, scheme: str = "", method: str = "robust", as_of: datetime | None = None
) -> AcrossProteomes:
    """A version's shares, by default in its commonest scheme. The answer is shared: do not change it."""
    check_method(method)
    registry = load_registry()
    results = Result.objects.in_force(as_of).filter(version=version, problem="")
    tallies = list(results.values_list("scheme", "position").annotate(Count("pk")).order_by("position"))
    if not tallies:
        raise NotFound(f"{version} has no result on any proteome{' at that date' if as_of else ''}.")
    sizes = sums((pk, count) for pk, _, count in tallies)
    chosen = registry.find_scheme(scheme) if scheme else sizes.most_common(1)[0][0]
    schemes = [registry.schemes[pk].slug for pk in sizes]
    if chosen not in sizes:
        raise InputError(f"{version} has no result in the scheme '{scheme}'; choose from {', '.join(schemes)}")
    # Results only begin and end. Any other change, such as of a proteome's name, is an event.
    latest = Result.objects.values_list("created", flat=True).first()
    state = latest, Result.objects.in_force().count(), Event.objects.values_list("at", flat=True).first()
    return msgspec.structs.replace(_across(registry, version, chosen, method, as_of, state), schemes=schemes)


@lru_cache(maxsize=4)
def _across(
    registry: Snapshot, version: Version, scheme: int, method: str, as_of: datetime | None, state: object
) -> AcrossProteomes:
    results = Result.objects.in_force(as_of).filter(version=version, scheme=scheme, problem="")
    stored: Any = results.order_by("proteome__slug").values_list(
        "pk", "matrix", "proteome", "proteome__slug", "proteome__name", "inputs", "summary"
    )
    wholes, kind, rows = whole_sizes(as_of), str(version.predictor.kind), []
    for pk, matrix, proteome, slug, name, inputs, summary in stored.iterator():
        fields: dict[str, Any] = {"name": slug, "kind": kind, "partial": is_part(summary.proteins, inputs.size or 0)}
        numbers = answers.Result(**msgspec.structs.asdict(summary) | fields, matrix_used=inputs.matrix_used(""))
        numbers = numbers if inputs.size else beside(numbers, wholes.get(proteome, 0))
        shares = numbers.shares_under(method)
        facts = {"proteome": slug, "name": name, "organism": inputs.organism, "result": pk, "matrix": matrix}
        rows.append(ProteomeShares.of(numbers, method, shares=shares, **facts))
    classes = list(registry.schemes[scheme].names)
    # Parts beside wholes, or raw beside corrected shares, would cluster by that and not by biology.
    alike = [row for row in rows if not row.partial and row.method == method]
    table = np.array([[row.shares[name].fraction if name in row.shares else 0 for name in classes] for row in alike])
    groups, branches = clustered(table)
    clusters = [
        Cluster(
            [alike[place].proteome for place in group],
            dict(zip(classes, table[group].mean(axis=0).tolist(), strict=True)),
        )
        for group in groups
    ]
    return AcrossProteomes(version.ref, registry.schemes[scheme].slug, [], method, classes, rows, clusters, branches)
