from django.apps import AppConfig


class DistributionsConfig(AppConfig):
    name = "distributions"

    def ready(self) -> None:
        from distributions.services.results import staleness
        from predictors.signals import registry_changed

        registry_changed.connect(staleness.registry_changed)
