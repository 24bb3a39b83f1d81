from django.apps import AppConfig
from django.db.models.signals import post_save


class DistributionsConfig(AppConfig):
    name = "distributions"

    def ready(self) -> None:
        from distributions.services.results.staleness import follow_registry
        from distributions.services.studies.applying import follow_labels, follow_proteome, follow_set
        from distributions.services.studies.flags import follow_organism, follow_rules
        from distributions.services.uploads.sets import current_set_changed
        from predictors.signals import registry_changed

        registry_changed.connect(follow_registry)
        registry_changed.connect(follow_labels)
        registry_changed.connect(follow_rules)
        current_set_changed.connect(follow_set)
        post_save.connect(follow_organism, "predictors.Event")
        post_save.connect(follow_proteome, "predictors.Event")
