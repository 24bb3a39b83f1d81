"""Brings every ensemble's calls on one proteome up to date."""

from distributions.models import Ensemble, Job, Proteome
from distributions.queue.kinds import Commit, Outdated
from distributions.services.studies.applying import Made, Panel, active_ensembles, is_settled, settle
from predictors.domain.errors import InputError


def run(job: Job) -> Commit:
    proteome, outcomes = job.arguments["proteome"], {}
    if Proteome.objects.filter(pk=proteome).exists():
        for ensemble in active_ensembles().prefetch_related("members__version"):
            if not is_settled(ensemble, panel := Panel.under(ensemble, proteome)):
                outcomes[ensemble] = panel.fingerprint(), *_outcome(ensemble, panel)

    def commit() -> None:
        for ensemble in active_ensembles().filter(pk__in=[ensemble.pk for ensemble in outcomes]):
            panel, (fingerprint, made, problem) = Panel.under(ensemble, proteome), outcomes[ensemble]
            if panel.fingerprint() != fingerprint:
                raise Outdated
            if not is_settled(ensemble, panel):
                settle(ensemble, panel, made, job.event, problem)

    return commit


def _outcome(ensemble: Ensemble, panel: Panel) -> tuple[Made | None, str]:
    """The set, or the problem. A proteome that merely lacks a member's calls has neither."""
    if not panel.complete:
        return None, ""
    try:
        return panel.derive(ensemble), ""
    except InputError as error:
        return None, str(error)
