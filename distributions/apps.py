from django.apps import AppConfig


class DistributionsConfig(AppConfig):
    name = "distributions"

    def ready(self) -> None:
        from distributions.services.staleness import follow_registry
        from predictors.signals import registry_changed

        registry_changed.connect(follow_registry)
