"""Results follow an upgrade as they follow any other change: by new results, with that as their cause."""

from distributions.models import Series
from distributions.services.results.staleness import mark_stale
from distributions.stats.correction import estimator_versions
from predictors.catalogue import Catalogue
from predictors.history.change_log import record, writing
from predictors.models import Event
from predictors.services.loading import load_catalogue

ACTION = "upgraded"


def follow_release(catalogue: Catalogue) -> None:
    """Takes up the installed catalogue and estimators, in one step, so that each result is computed again once."""
    with writing():
        loaded = load_catalogue(catalogue)
        before, now = recorded_estimators(), estimator_versions()
        if now != before:
            changed = [f"{name} {version}" for name, version in now.items() if before.get(name) != version]
            changed += [f"no {name}" for name in before if name not in now]
            summary = f"Began to use the estimators {', '.join(changed)}{', and a new catalogue' if loaded else ''}"
            event = record(ACTION, None, summary, actor=None, changes={"estimators": [before, now]})
            mark_stale(Series.objects.all(), event)


def recorded_estimators() -> dict[str, str]:
    """The version of each estimator that the results in force are, or are about to be, computed with."""
    last = Event.objects.filter(subject_type="", subject_id=None, action=ACTION).first()
    return last.changes["estimators"][1] if last else {}


def estimators_differ() -> bool:
    """A worker for which they do must not work: it would take an upgrade's stale results for up to date."""
    return recorded_estimators() != estimator_versions()
