"""What the forms for uploads, sets, matrices and pins let people choose from."""

from collections.abc import Collection

from distributions.models import Proteome
from predictors.services.snapshot import Registry

ROWS = {"": "As its headings say", "predicted": "Predicted classes", "observed": "Observed (true) classes"}


def proteome_choices() -> list[tuple[str, str]]:
    """Names need not be unique, so one that is not its slug shows that too."""
    rows = Proteome.objects.values_list("slug", "name")
    return [(slug, name if name.lower() == slug else f"{name} ({slug})") for slug, name in rows]


def matrix_choices(known: Registry, statuses: Collection[str]) -> list[tuple[int, str]]:
    found = sorted((known.candidates[pk].version, pk) for pk, row in known.matrices.items() if row.status in statuses)
    return [(pk, f"{ref}: matrix {pk}, on {known.matrices[pk].benchmark}") for ref, pk in found]
