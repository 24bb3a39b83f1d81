"""Trains an ensemble, and enters it in the registry as a predictor."""

from dataclasses import asdict
from functools import partial

from msgspec import structs

from distributions.models import Ensemble, Job
from distributions.queue.kinds import Commit, Outdated
from distributions.services.results.staleness import apply_ensembles
from distributions.services.studies.applying import Panel, settle
from distributions.services.studies.benchmarks import submit_measured
from distributions.services.studies.common import finish, reference_of
from distributions.services.studies.ensembles import training_panel
from distributions.services.studies.id_lists import stored_json
from distributions.stats.ensembles.training import FOLDS, gain, train
from predictors.models import Predictor, Version
from predictors.services.entries import save_entry, save_logged
from predictors.services.snapshot import Snapshot, load_registry


def run(job: Job) -> Commit:
    ensemble, registry = Ensemble.objects.get(job=job), load_registry()
    return _train(ensemble, registry) if ensemble.reference else partial(_enter_as_given, ensemble, registry)


def _train(ensemble: Ensemble, registry: Snapshot) -> Commit:
    panel = training_panel(ensemble, ensemble.member_versions, registry)
    sample = reference_of(ensemble, registry).sample(panel.table.proteins, "the members' calls")
    votes = panel.voting.votes[sample.rows]
    model, called = train(ensemble.method, votes, sample.places, sample.classes, panel.voting.ruled_out)
    ensemble.trained, ensemble.proteins = asdict(model), stored_json(sample.listing(called))
    matrix, made = sample.matrix(called), panel.derive(ensemble)
    report = structs.asdict(gain(called, votes, sample.places, panel.refs))
    report |= {"tally": sample.tally, "notes": panel.voting.training_notes(model, matrix)}

    def commit() -> object:
        if Panel.under(ensemble, panel.proteome.pk).fingerprint() != panel.fingerprint():
            raise Outdated
        version = _register(ensemble)
        assert ensemble.reference
        name = f"{ensemble.reference.version.predictor.name[:180]}, out of fold"
        how = f"{FOLDS}-fold cross-validation of {version}"
        submit_measured(ensemble, version, matrix, sample.tally, name=name, how=how)
        result = finish(ensemble, report, panel.sets, registry)
        settle(ensemble, panel, made, ensemble.job.event)
        return result | _put_to_use(ensemble, made.calls.pk)

    return commit


def _enter_as_given(ensemble: Ensemble, registry: Snapshot) -> object:
    """A rule, or a vote that its members' matrices have ranked, needs no training."""
    _register(ensemble)
    ensemble.matrices.set(ensemble.report.get("ranked_by", ()))
    return finish(ensemble, ensemble.report, (), registry) | _put_to_use(ensemble, None)


def _register(ensemble: Ensemble) -> Version:
    actor = ensemble.job.event.actor
    predictor = Predictor(slug=ensemble.slug, name=ensemble.name, scheme=ensemble.scheme, kind=Predictor.Kind.ENSEMBLE)
    save_logged(predictor, actor=actor)
    ensemble.version = save_entry(Version(predictor=predictor, version="1"), actor=actor)
    return ensemble.version


def _put_to_use(ensemble: Ensemble, prediction_set: int | None) -> dict[str, object]:
    apply_ensembles([version.pk for version in ensemble.member_versions], ensemble.job.event)
    return {"version": str(ensemble.version), "matrix": ensemble.matrix_id, "prediction_set": prediction_set}
