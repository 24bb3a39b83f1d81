"""Importing a module registers its pages."""

from distributions.admin import (  # noqa: F401
    benchmarks,
    ensembles,
    home,
    jobs,
    lists,
    matrices,
    missing_facts,
    pins,
    proteomes,
    reports,
    results,
    sets,
    uploads,
    validations,
)
