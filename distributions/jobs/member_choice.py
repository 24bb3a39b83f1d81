"""Measures how good, and how different, the candidates for an ensemble are."""

from typing import Any

from distributions.jobs.kinds import Commit
from distributions.models import Job, MemberChoice
from distributions.services.ensembles import training_panel
from distributions.services.studies import finish, reference_of
from distributions.stats.ensembles.members import survey
from predictors.services.snapshot import registry


def run(job: Job) -> Commit:
    choice, known = MemberChoice.objects.get(job=job), registry()
    members = [known.find_version(ref) for ref in choice.versions]
    panel = training_panel(choice, members, known)
    ballots = panel.ballots()
    sample = reference_of(choice, known).sample(ballots.proteins, "the members' calls")
    categories = [version.predictor.category for version in members]
    choice.report = {
        "tally": sample.tally,
        **survey(ballots.votes[sample.rows], sample, ballots.members, categories),
        "notes": [note.to_json() for note in panel.notes(ballots)],
    }

    def commit() -> dict[str, Any]:
        finish(choice, panel.sets, known)
        return {"member_choice": choice.pk, **choice.report}

    return commit
