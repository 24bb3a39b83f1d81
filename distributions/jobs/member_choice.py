"""Measures how good, and how different, the candidates for an ensemble are."""

from functools import partial

from msgspec.structs import asdict

from distributions.analysis.ensembles.members import survey
from distributions.models import Job, MemberChoice
from distributions.queue.kinds import Commit
from distributions.services.studies.common import finish, reference_of
from distributions.services.studies.ensembles import training_panel
from predictors.services.snapshot import load_registry


def run(job: Job) -> Commit:
    choice, registry = MemberChoice.objects.get(job=job), load_registry()
    members = [registry.find_version(ref) for ref in choice.versions]
    panel = training_panel(choice, members, registry)
    sample = reference_of(choice, registry).sample(panel.table.proteins, "the members' calls")
    categories = [version.predictor.category for version in members]
    found = survey(panel.voting.votes[sample.rows], sample, panel.refs, categories)
    report = asdict(found) | {"tally": sample.tally, "notes": panel.voting.notes()}
    return partial(finish, choice, report, panel.sets, registry)
