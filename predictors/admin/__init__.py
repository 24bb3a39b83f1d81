"""The admin's foundation, and its pages for the registry itself."""

from predictors.admin import accounts, entries, events
