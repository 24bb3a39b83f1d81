"""Importing a module registers its pages."""

from distributions.admin import (  # noqa: F401
    benchmarks,
    ensembles,
    home,
    jobs,
    lists,
    matrices,
    missing_facts,
    narrowing,
    pins,
    proteomes,
    repairs,
    reports,
    results,
    retries,
    sets,
    sheets,
    uploads,
    validations,
)
