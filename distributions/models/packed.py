"""A column for large typed values that no query looks into."""

import zlib
from typing import Any

import msgspec
from django.db import models


class PackedField(models.BinaryField):
    """A value of one `kind`, as compressed JSON. Unlike PostgreSQL's JSON, it keeps the order of a mapping."""

    def __init__(self, kind: Any = None, **options: Any) -> None:
        super().__init__(**options)
        self.kind = kind

    def from_db_value(self, stored: bytes | None, expression: object, connection: object) -> Any:
        return None if stored is None else msgspec.json.decode(zlib.decompress(stored), type=self.kind)

    def get_prep_value(self, value: object) -> bytes | None:
        return None if value is None else zlib.compress(msgspec.json.encode(value), level=3)

    def deconstruct(self) -> Any:
        """Migrations and backups see plain bytes, so that they do not depend on a later release's types."""
        name, _, arguments, options = super().deconstruct()
        return name, "django.db.models.BinaryField", arguments, options
