"""What the registry's pages of predictors cannot know by themselves: that an ensemble is retired."""

from django.contrib import admin
from django.utils.html import format_html

from distributions.services.reports.ensembles import retired_mark, retired_refs
from predictors.admin import entries
from predictors.admin.base import badge
from predictors.models import Predictor, Version

admin.site.unregister([Predictor, Version])


@admin.register(Predictor)
class PredictorAdmin(entries.PredictorAdmin):
    @admin.display(description="versions")
    def its_versions(self, predictor: Predictor) -> str:
        refs = {version.ref for version in predictor.versions.all()}
        retired = predictor.kind == Predictor.Kind.ENSEMBLE and refs <= retired_refs()
        return format_html("{} {}", super().its_versions(predictor), badge("retired") if retired else "")


@admin.register(Version)
class VersionAdmin(entries.VersionAdmin):
    @admin.display(description="version", ordering="ref")
    def name(self, version: Version) -> str:
        return super().name(version) + retired_mark(version)
