"""Ensembles."""

from django.contrib import admin

from distributions.models import Ensemble
from predictors.admin.base import ReadOnlyAdmin

admin.site.register(Ensemble, ReadOnlyAdmin)
