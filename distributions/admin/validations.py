"""Validations."""

from django.contrib import admin

from distributions.models import Validation
from predictors.admin.base import ReadOnlyAdmin

admin.site.register(Validation, ReadOnlyAdmin)
