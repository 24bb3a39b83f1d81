"""Whether the database is ready for this version of protcensus."""

from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor

from predictors.domain.errors import InputError


def require_migrated() -> None:
    try:
        executor = MigrationExecutor(connection)
    except OperationalError as error:
        raise InputError(f"the database cannot be reached: {error}") from error
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        raise InputError("the database is not set up for this version; run `protcensus setup` or `protcensus serve`")
