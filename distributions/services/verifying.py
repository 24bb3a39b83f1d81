"""Checking the stored files against their checksums."""

from collections.abc import Iterator

from distributions.models import StoredFile
from distributions.stored_files import local_copy, relations_to_files
from predictors.domain.errors import InputError


def faulty_files() -> Iterator[str]:
    """What is wrong with each, and what needs it. A file that nothing needs is about to be swept away."""
    for file in list(StoredFile.objects.order_by("pk")):
        try:
            with local_copy(file):
                pass
        except InputError as error:
            rows = (use.related_model._base_manager.filter(**{use.field.name: file}) for use in relations_to_files())
            if users := [f"{row._meta.verbose_name} {row.pk}, {row}" for some in rows for row in some]:
                yield f"{error.cause}. It belongs to {' and '.join(users)}"
