"""Pages in which people look at numbers. Importing a module registers its pages."""

from distributions.admin.reports import (  # noqa: F401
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
