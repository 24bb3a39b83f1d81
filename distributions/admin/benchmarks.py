"""Benchmarks."""

from django.contrib import admin

from distributions.models import Benchmark
from predictors.admin.base import ReadOnlyAdmin

admin.site.register(Benchmark, ReadOnlyAdmin)
