"""What the forms for uploads, sets, matrices and pins let people choose from."""

from typing import Any

from django import forms

from distributions.models import Proteome
from predictors.admin.fields import Choices, menu, menu_names
from predictors.services.retired import RETIRED, retired_refs
from predictors.services.snapshot import load_registry

ROWS = {"": "As its headings say", "predicted": "Predicted classes", "observed": "Observed (true) classes"}


def proteome_choices() -> list[tuple[str, str]]:
    """A menu's proteomes. Names need not be unique, so one that is not its slug shows that too."""
    rows = Proteome.objects.values_list("slug", "name")
    return [(slug, name if name.lower() == slug else f"{name} ({slug})") for slug, name in rows]


def matrix_choices() -> Choices:
    """The approved matrices, by their versions."""
    approved, retired = load_registry().by_name.matrices, retired_refs()
    return [
        (pk, f"{one.version}{RETIRED * (one.version in retired)}: matrix {pk}, on {one.benchmark}")
        for pk, one in sorted(approved.items(), key=lambda pair: (pair[1].version, pair[0]))
    ]


def scheme_choices() -> Choices:
    return menu_names(load_registry().schemes.values()).items()


def row_menu(model: Any, key: str, *shown: Any, **options: Any) -> forms.Field:
    """A `menu` whose value is the row with the chosen `key`, or None."""
    return menu(*shown, coerce=lambda value: model.objects.filter(**{key: value}).first(), empty_value=None, **options)
