"""What the forms for uploads, sets, matrices and pins let people choose from."""

from collections.abc import Collection

from distributions.models import Proteome
from predictors.services.retired import RETIRED, retired_refs
from predictors.services.snapshot import Snapshot

ROWS = {"": "As its headings say", "predicted": "Predicted classes", "observed": "Observed (true) classes"}


def proteome_choices() -> list[tuple[str, str]]:
    """A menu's proteomes. Names need not be unique, so one that is not its slug shows that too."""
    rows = Proteome.objects.values_list("slug", "name")
    return [(slug, name if name.lower() == slug else f"{name} ({slug})") for slug, name in rows]


def matrix_choices(registry: Snapshot, statuses: Collection[str]) -> list[tuple[int, str]]:
    found = sorted(
        (registry.candidates[pk].version, pk) for pk, row in registry.matrices.items() if row.status in statuses
    )
    retired = retired_refs()
    return [
        (pk, f"{ref}{RETIRED * (ref in retired)}: matrix {pk}, on {registry.matrices[pk].benchmark}")
        for ref, pk in found
    ]
