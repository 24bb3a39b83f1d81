"""Brings every ensemble's calls on one proteome up to date."""

from distributions.models import Ensemble, Job, PredictionSet, Proteome
from distributions.queue.kinds import Commit, Outdated
from distributions.services.studies.applying import Panel, active_ensembles, is_settled, settle
from distributions.stats.ensembles.training import Model
from predictors.domain.errors import InputError
from predictors.services.snapshot import load_registry


def run(job: Job) -> Commit:
    def panel_of(ensemble: Ensemble) -> Panel:
        return Panel.of(ensemble.member_versions, ensemble.scheme_id, job.arguments["proteome"], load_registry())

    outcomes = {}
    if Proteome.objects.filter(pk=job.arguments["proteome"]).exists():
        for ensemble in active_ensembles().prefetch_related("members__version"):
            if not is_settled(ensemble, panel := panel_of(ensemble)):
                outcomes[ensemble] = panel.fingerprint(), *_outcome(ensemble, panel)

    def commit() -> None:
        for ensemble in active_ensembles().filter(pk__in=[ensemble.pk for ensemble in outcomes]):
            panel, (fingerprint, made, problem) = panel_of(ensemble), outcomes[ensemble]
            if panel.fingerprint() != fingerprint:
                raise Outdated
            if not is_settled(ensemble, panel):
                settle(ensemble, panel, made, job.event, problem)

    return commit


def _outcome(ensemble: Ensemble, panel: Panel) -> tuple[PredictionSet | None, str]:
    """The set, or the problem. A proteome that merely lacks a member's calls has neither."""
    if not panel.complete:
        return None, ""
    try:
        return panel.derive(ensemble, Model(**ensemble.trained or {}), panel.ballots()), ""
    except InputError as error:
        return None, str(error)
