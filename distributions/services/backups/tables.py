"""Tables as lines of JSON that mean the same on SQLite and PostgreSQL."""

import base64
import json
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, TypedDict

from django.db import connection
from django.db.migrations.loader import MigrationLoader

FORMAT = 1
MANIFEST = "manifest.json"
STORED_FILE = "distributions.storedfile"
Models = dict[str, Any]  # by label, as they were at some migrations


class Manifest(TypedDict):
    """`lost_files` are the ids of the stored files that could not be read."""

    format: int
    protcensus: str
    made: str
    migrations: list[tuple[str, str]]
    lost_files: list[int]


def models_at(loader: MigrationLoader, applied: Iterable[tuple[str, str]]) -> Models:
    """The models at these migrations, by label, with the tables behind many-to-many fields."""
    state = loader.project_state([key for key in applied if key in loader.graph.nodes])
    found = state.apps.get_models(include_auto_created=True)
    return {model._meta.label_lower: model for model in found if model._meta.managed and not model._meta.proxy}


def lasting(models: Models) -> Models:
    """The models to back up: not logins, failed logins and living workers, which belong to a running service."""
    passing = ("sessions.session", "predictors.sentform", "distributions.worker")
    return {label: model for label, model in models.items() if label not in passing and not label.startswith("axes.")}


def dump(model: Any) -> Iterator[bytes]:
    """A table's lines. It avoids Django's serializers, which cut times to milliseconds."""
    columns = [field.attname for field in model._meta.local_concrete_fields]
    yield _line(columns)
    yield from map(_line, model._base_manager.order_by("pk").values_list(*columns).iterator(200))


def load(model: Any, lines: Iterator[bytes]) -> None:
    """Inserts a table's lines in plain SQL, since saving a model would stamp it with the present time."""
    fields = [model._meta.get_field(name) for name in json.loads(next(lines))]
    quote = connection.ops.quote_name
    columns, places = ", ".join(quote(field.column) for field in fields), ", ".join("%s" for _ in fields)
    rows = ([_stored(field, value) for field, value in zip(fields, json.loads(line), strict=True)] for line in lines)
    with connection.cursor() as cursor:
        while some := list(islice(rows, 200)):
            cursor.executemany(f"INSERT INTO {quote(model._meta.db_table)} ({columns}) VALUES ({places})", some)


def _line(values: Iterable[Any]) -> bytes:
    def text(value: Any) -> str:
        return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)

    return json.dumps(values, default=text, separators=(",", ":")).encode() + b"\n"


def _stored(field: Any, value: Any) -> Any:
    return None if value is None and field.null else field.get_db_prep_value(field.to_python(value), connection)
