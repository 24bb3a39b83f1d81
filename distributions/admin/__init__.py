"""Importing a module registers its pages."""

from distributions.admin import (  # noqa: F401
    answers,
    benchmarks,
    ensembles,
    home,
    jobs,
    lists,
    matrices,
    pins,
    proteomes,
    reports,
    results,
    sets,
    uploads,
    validations,
)
