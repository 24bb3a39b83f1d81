"""Measures how good, and how different, the candidates for an ensemble are."""

from typing import Any

from distributions.models import Job, MemberChoice
from distributions.queue.kinds import Commit
from distributions.services.studies.common import finish, reference_of
from distributions.services.studies.ensembles import training_panel
from distributions.stats.ensembles.members import survey
from predictors.services.snapshot import load_registry


def run(job: Job) -> Commit:
    choice, registry = MemberChoice.objects.get(job=job), load_registry()
    members = [registry.find_version(ref) for ref in choice.versions]
    panel = training_panel(choice, members, registry)
    ballots = panel.ballots()
    sample = reference_of(choice, registry).sample(ballots.proteins, "the members' calls")
    categories = [version.predictor.category for version in members]
    choice.report = {
        "tally": sample.tally,
        **survey(ballots.votes[sample.rows], sample, ballots.members, categories),
        "notes": [note.to_json() for note in panel.notes(ballots)],
    }

    def commit() -> dict[str, Any]:
        finish(choice, panel.sets, registry)
        return {"member_choice": choice.pk, **choice.report}

    return commit
