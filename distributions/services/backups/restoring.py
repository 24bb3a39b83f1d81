"""Restoring a backup, all or none."""

import json
import shutil
import zipfile
import zlib
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from django.core.exceptions import FieldDoesNotExist, ValidationError
from django.core.files.storage import default_storage
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, OperationalError, connection, transaction
from django.db.migrations.executor import MigrationExecutor

from distributions.models import Proteome
from distributions.queue.sweeper import living_workers
from distributions.services.backups import tables
from distributions.stored_files import scratch_file, store
from predictors.domain.errors import InputError
from predictors.models import Event, User
from predictors.services import importing
from predictors.services.database import migrations, require_migrated

DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, StopIteration),
    *(KeyError, TypeError, ValueError, FieldDoesNotExist, ValidationError, IntegrityError, DataError),
)


def restore(path: Path, name: str) -> tables.Manifest:
    """Leaves the database at the archive's migrations, for `setup` to bring up to date. Returns the manifest."""
    _require_unused()
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = json.loads(archive.read(tables.MANIFEST))
            # SQLite can change tables in a transaction only if its checks were turned off before that began.
            with connection.constraint_checks_disabled(), transaction.atomic():
                models = _make_tables(manifest)
                for label, model in tables.lasting(models).items():
                    with archive.open(f"tables/{label}.jsonl") as lines:
                        tables.load(model, iter(lines))
                connection.check_constraints()
                _execute(connection.ops.sequence_reset_sql(no_style(), list(models.values())))
                _store_files(archive, models[tables.STORED_FILE].objects.exclude(pk__in=manifest["lost_files"]))
    except InputError as error:
        raise InputError(f"nothing was restored: {error.cause}", file=name) from error
    except (OSError, OperationalError) as error:
        raise InputError(f"nothing was restored: {getattr(error, 'strerror', None) or error}", file=name) from error
    except DAMAGE as error:
        raise InputError(f"nothing was restored: it is damaged, or not a backup ({error})", file=name) from error
    return manifest


def _require_unused() -> None:
    """A registry that holds only what its first start made may be replaced."""
    if not migrations().loader.applied_migrations:
        return
    require_migrated()
    if (
        Event.objects.exclude(actor=None).exists()
        or Event.objects.filter(action=importing.ACTION).exists()
        or Proteome.objects.filter(example=False).exists()
        or User.objects.count() > 1
    ):
        raise InputError(
            "this registry holds data, which a restore would replace; restore into a new PROTCENSUS_HOME or database"
        )
    if living_workers().exists():
        raise InputError("the service is running; stop it, restore, and start it again")


def _make_tables(manifest: tables.Manifest) -> tables.Models:
    """Makes the tables anew: empty, and as they were when the backup was made."""
    executor = migrations()
    loader = executor.loader
    # The tables of an app that protcensus no longer uses are of no use either.
    wanted = [(app, name) for app, name in manifest["migrations"] if app in loader.migrated_apps]
    if manifest["format"] != tables.FORMAT or not all(key in loader.graph.nodes for key in wanted):
        raise InputError(f"it is from a later release, protcensus {manifest['protcensus']}; upgrade first")
    drop = connection.SchemaEditorClass.sql_delete_table
    there = tables.models_at(loader, loader.applied_migrations).values()
    _execute([drop % {"table": connection.ops.quote_name(model._meta.db_table)} for model in there])
    executor.recorder.ensure_schema()
    executor.recorder.flush()
    executor = MigrationExecutor(connection)
    # Only those that nothing follows: to name a migration that an earlier target has applied would undo those after it.
    followed = {parent.key for key in wanted for parent in loader.graph.node_map[key].parents}
    executor.migrate([key for key in wanted if key not in followed])
    models = tables.models_at(loader, wanted)
    _execute(connection.ops.sql_flush(no_style(), [model._meta.db_table for model in models.values()]))
    connection.check_constraints()  # on PostgreSQL, this defers again the checks that migrations made immediate
    return models


def _store_files(archive: zipfile.ZipFile, rows: Any) -> None:
    """Stores the archive's files.

    They get new names, so that the registry that they came from can share the folder or bucket and keep its own.
    """
    with scratch_file() as path, ExitStack() as undo:
        for row in rows:
            with archive.open(f"files/{row.pk}") as source, path.open("wb") as target:
                shutil.copyfileobj(source, target)
            stored = store(path)
            undo.callback(default_storage.delete, stored.name)
            if stored.sha256 != row.sha256:
                raise ValueError(f"{row.name} does not match its checksum")
            row.name = stored.name
            row.save(update_fields=["name"])
        undo.pop_all()


def _execute(statements: list[str]) -> None:
    with connection.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement)
