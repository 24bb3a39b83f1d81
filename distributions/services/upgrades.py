"""Results follow an upgraded estimator as they follow any other change: by new results, with that as their cause."""

from distributions.models import Series
from distributions.services.staleness import mark_stale
from distributions.stats.correction import estimator_versions
from predictors.models import Event
from predictors.services.ledger import record, writing

ACTION = "upgraded"


def follow_estimators() -> None:
    now = estimator_versions()
    with writing():
        last = Event.objects.filter(action=ACTION).first()
        before = last.changes["estimators"][1] if last else {}
        if now != before:
            changed = [f"{name} {version}" for name, version in now.items() if before.get(name) != version]
            changed += [f"no {name}" for name in before if name not in now]
            summary = f"Began to use the estimators {', '.join(changed)}"
            mark_stale(
                Series.objects.all(), record(ACTION, None, summary, actor=None, changes={"estimators": [before, now]})
            )
