"""Whether the database is ready for this version of protcensus."""

from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder

from predictors.domain.errors import InputError


def migrations() -> MigrationExecutor:
    """Refuses a database that a later release has migrated, whose rows this one could misread."""
    try:
        executor = MigrationExecutor(connection)
    except OperationalError as error:
        raise InputError(f"the database cannot be reached: {error}") from error
    loader = executor.loader
    known = {*loader.disk_migrations, *(key for squashed in loader.replacements.values() for key in squashed.replaces)}
    if any(key[0] in loader.migrated_apps and key not in known for key in loader.applied_migrations):
        raise InputError("the database is from a later release of protcensus; upgrade, or restore an earlier backup")
    return executor


def is_migrated() -> bool:
    executor = migrations()
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())


def require_migrated() -> None:
    if not is_migrated():
        raise InputError("the database is not set up for this version; run `protcensus setup` or `protcensus serve`")


def database_identity() -> str:
    """When its tables were first made, which tells it from any other database, even one restored from it."""
    made = MigrationRecorder.Migration.objects.values_list("applied", flat=True).earliest("pk")
    return f"{made:%Y%m%d-%H%M%S-%f}"
