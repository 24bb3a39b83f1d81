"""Pages in which people look at numbers. Importing a module registers its pages."""

from distributions.admin.reports import (
    across,
    calculator,
    comparison,
    contrasts,
    one_class,
    performance,
    predictors,
    timeline,
    two_versions,
)

__all__ = [
    "across",
    "calculator",
    "comparison",
    "contrasts",
    "one_class",
    "performance",
    "predictors",
    "timeline",
    "two_versions",
]
