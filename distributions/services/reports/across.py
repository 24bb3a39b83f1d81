"""One version's distributions on every proteome that it was run on."""

from collections import Counter
from datetime import datetime
from functools import lru_cache
from typing import Any

import numpy as np
from django.db.models import Case, Count, When
from django.db.models.fields.json import KeyTransform
from django.http import Http404

from distributions.analysis.parts import is_part
from distributions.models import Result
from distributions.services.reports.clustering import clustered
from distributions.services.results.selection import whole_sizes
from distributions.services.results.stored import check_method
from predictors.domain.errors import InputError
from predictors.models import Event
from predictors.services.snapshot import Registry, load_registry


def versions_in_use(as_of: datetime | None = None) -> list[dict[str, Any]]:
    """Each with the number of its proteomes, the most used first."""
    registry = load_registry()
    counts = Result.objects.in_force(as_of).filter(position=0).values_list("version").annotate(Count("pk")).order_by()
    if as_of and not counts:
        raise Http404("The registry held no result then.")
    found = [
        {"version": registry.versions[pk].ref, "proteomes": count} for pk, count in counts if pk in registry.versions
    ]
    return sorted(found, key=lambda one: (-one["proteomes"], one["version"]))


def across_proteomes(
    version: str, *, scheme: str = "", method: str = "robust", as_of: datetime | None = None
) -> dict[str, Any]:
    """By default in the scheme that it answers for the most proteomes. The answer is shared: do not change it."""
    check_method(method)
    registry = load_registry()
    results = Result.objects.in_force(as_of).filter(version=registry.find_version(version), problem="")
    tallies = list(results.values_list("scheme", "position").annotate(Count("pk")).order_by("position"))
    if not tallies:
        raise Http404(f"{version} has no result on any proteome{' at that date' if as_of else ''}.")
    sizes: Counter[int] = Counter()
    for pk, _, count in tallies:
        sizes[pk] += count
    chosen = registry.find_scheme(scheme) if scheme else sizes.most_common(1)[0][0]
    schemes = [registry.schemes[pk].slug for pk in sizes]
    if chosen not in sizes:
        raise InputError(f"{version} has no result in the scheme '{scheme}'; choose from {', '.join(schemes)}")
    # Results only begin and end. Any other change, such as of a proteome's name, is an event.
    latest = Result.objects.values_list("created", flat=True).first()
    state = latest, Result.objects.in_force().count(), Event.objects.values_list("at", flat=True).first()
    return _across(registry, version, chosen, method, as_of, state) | {"schemes": schemes}


@lru_cache(maxsize=4)
def _across(
    registry: Registry, version: str, scheme: int, method: str, as_of: datetime | None, state: object
) -> dict[str, Any]:
    results = Result.objects.in_force(as_of).filter(version=registry.find_version(version), scheme=scheme, problem="")
    # The database picks these out of each result's JSON, which is quicker than parsing it all here.
    stored = results.order_by("proteome__slug").values_list(
        *("pk", "matrix", "proteome", "proteome__slug", "proteome__name"),
        *("inputs__organism", "inputs__size", "summary__proteins"),
        Case(When(matrix=None, then=KeyTransform("raw", "summary__estimates"))),
        KeyTransform(method, "summary__estimates"),
    )
    largest = whole_sizes(as_of)
    rows = [
        {
            "proteome": slug,
            "name": name,
            "organism": None if organism is None else str(organism),  # SQLite gives a name of digits as a number
            "result": pk,
            "matrix": matrix,
            "proteins": proteins,
            "partial": is_part(proteins, size or largest.get(proteome, 0)),
            "method": method if shares else "raw",
            "shares": shares or raw,
        }
        for pk, matrix, proteome, slug, name, organism, size, proteins, raw, shares in stored
    ]
    classes = list(registry.schemes[scheme].names)
    # Parts beside wholes, or raw beside corrected shares, would cluster by that and not by biology.
    alike = [row for row in rows if not row["partial"] and row["method"] == method]
    shares = np.array([[row["shares"].get(name, {"fraction": 0})["fraction"] for name in classes] for row in alike])
    groups, branches = clustered(shares)
    return {
        "version": version,
        "scheme": registry.schemes[scheme].slug,
        "method": method,
        "classes": classes,
        "proteomes": rows,
        "groups": [
            {
                "proteomes": [alike[place]["proteome"] for place in group],
                "mean": dict(zip(classes, shares[group].mean(axis=0).tolist(), strict=True)),
            }
            for group in groups
        ],
        "branches": branches,
    }
