"""The change log, the write lock and the registry's past."""
