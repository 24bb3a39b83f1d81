"""Measures how good, and how different, the candidates for an ensemble are."""

from typing import Any

from distributions.analysis.ensembles.members import survey
from distributions.models import Job, MemberChoice
from distributions.queue.kinds import Commit
from distributions.services.studies.common import finish, reference_of, report_of
from distributions.services.studies.ensembles import training_panel
from predictors.services.snapshot import load_registry


def run(job: Job) -> Commit:
    choice, registry = MemberChoice.objects.get(job=job), load_registry()
    members = [registry.find_version(ref) for ref in choice.versions]
    panel = training_panel(choice, members, registry)
    table = panel.proteins()
    sample = reference_of(choice, registry).sample(table.proteins, "the members' calls")
    categories = [version.predictor.category for version in members]
    found = survey(panel.votes(table)[sample.rows], sample, panel.refs, categories)
    choice.report = report_of(found, tally=sample.tally, notes=panel.notes(table))

    def commit() -> dict[str, Any]:
        finish(choice, panel.sets, registry)
        return {"member_choice": choice.pk, **choice.report}

    return commit
