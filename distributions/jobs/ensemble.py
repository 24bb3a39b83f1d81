"""Trains an ensemble, and enters it in the registry as a predictor."""

from dataclasses import asdict
from typing import Any

from distributions.models import Ensemble, Job
from distributions.queue.kinds import Commit, Outdated
from distributions.services.results.staleness import apply_ensembles
from distributions.services.studies.applying import Panel, settle
from distributions.services.studies.common import finish, reference_of, report_of
from distributions.services.studies.ensembles import ranking_matrices, training_panel
from distributions.services.studies.id_lists import stored_json
from distributions.services.studies.measuring import submit_measured
from distributions.stats.ensembles import vote
from distributions.stats.ensembles.training import FOLDS, Model, gain, train
from predictors.domain.choice import Candidate
from predictors.domain.matrix import Matrix
from predictors.domain.notes import Note
from predictors.domain.performance import accuracy, performance
from predictors.domain.schemes import Scheme
from predictors.models import Predictor, Version
from predictors.services.entries import save_entry
from predictors.services.snapshot import Snapshot, load_registry

NO_MATRIX = Note(
    "no-matrix",
    "It was built without a reference, so it has no out-of-fold matrix and its shares are not corrected. "
    "Run a benchmark on its calls to get one.",
)
AT_CHANCE = Note(
    "at-chance",
    "Out of fold it does no better than chance, so its calls say nothing about a protein. It needs better members, or "
    "a larger reference with more of the rarer classes.",
)


def run(job: Job) -> Commit:
    ensemble = Ensemble.objects.get(job=job)
    if ensemble.method == Ensemble.Method.RULE:
        return _from_rule(ensemble, load_registry())
    return (_from_reference if ensemble.reference else _from_matrices)(ensemble, load_registry())


def _from_rule(ensemble: Ensemble, registry: Snapshot) -> Commit:
    def commit() -> dict[str, Any]:
        _register(ensemble)
        finish(ensemble, (), registry)
        return _put_to_use(ensemble, None)

    return commit


def _from_reference(ensemble: Ensemble, registry: Snapshot) -> Commit:
    members = ensemble.member_versions
    panel = training_panel(ensemble, members, registry)
    table = panel.proteins()
    sample = reference_of(ensemble, registry).sample(table.proteins, "the members' calls")
    every = panel.votes(table)
    votes = every[sample.rows]
    model, called = train(ensemble.method, votes, sample.places, sample.classes, panel.ruled_out)
    ensemble.trained = asdict(model)
    matrix, made = sample.matrix(called), panel.derive(ensemble, table)
    notes = panel.notes(table)
    voted = {name for place, name in enumerate(sample.classes) if every[..., place].any()}
    if model.method != "vote" and (unlearned := sorted(voted - {*model.learned, *panel.ruled_out})):
        message = (
            f"The reference has no {' or '.join(unlearned)} proteins to learn from; a majority of members calls those."
        )
        notes.append(Note("unlearned-class", message))
    reliability = performance(matrix).reliability
    if not reliability or reliability.low <= 0:
        notes.insert(0, AT_CHANCE)
    ensemble.proteins = stored_json(sample.listing(called))
    ensemble.report = report_of(gain(called, votes, sample.places, panel.refs), tally=sample.tally, notes=notes)

    def commit() -> dict[str, Any]:
        if Panel.under(ensemble, panel.proteome.pk).fingerprint() != panel.fingerprint():
            raise Outdated
        version = _register(ensemble)
        assert ensemble.reference
        name = f"{ensemble.reference.version.predictor.name[:180]}, out of fold"
        submit_measured(ensemble, version, matrix, sample, name=name, how=f"{FOLDS}-fold cross-validation of {version}")
        finish(ensemble, panel.sets, registry)
        settle(ensemble, panel, made, ensemble.job.event)
        return _put_to_use(ensemble, made.calls.pk)

    return commit


def _from_matrices(ensemble: Ensemble, registry: Snapshot) -> Commit:
    members, scheme = ensemble.member_versions, registry.schemes[ensemble.scheme_id]
    chosen = ranking_matrices(members, scheme, registry)
    accuracies = [
        accuracy(
            registry.tools[version.pk].label_map(scheme, next(iter(one.organisms), None)).matrix(_grouped(one, scheme))
        )
        or 0
        for version, one in zip(members, chosen, strict=True)
    ]
    ensemble.trained = asdict(Model("vote", vote.ranked(accuracies)))
    notes = [NO_MATRIX]
    if len({one.benchmark for one in chosen}) > 1:
        message = "The members were measured on different benchmarks, so their ranks compare unlike things."
        notes.append(Note("unlike-benchmarks", message))
    ensemble.report = report_of(ranked_by=[one.key for one in chosen], notes=notes)

    def commit() -> dict[str, Any]:
        _register(ensemble)
        finish(ensemble, (), registry)
        ensemble.matrices.set(ensemble.report["ranked_by"])
        return _put_to_use(ensemble, None)

    return commit


def _grouped(candidate: Candidate, scheme: Scheme) -> Matrix:
    """The matrix, with its observed classes as the scheme groups them."""
    groups = scheme.groups.get(candidate.scheme.slug, {})
    return candidate.matrix.renamed(str, lambda name: groups.get(candidate.scheme.find(name) or name, name))


def _register(ensemble: Ensemble) -> Version:
    actor = ensemble.job.event.actor
    predictor = Predictor(slug=ensemble.slug, name=ensemble.name, scheme=ensemble.scheme, kind=Predictor.Kind.ENSEMBLE)
    ensemble.version = save_entry(Version(predictor=save_entry(predictor, actor=actor), version="1"), actor=actor)
    return ensemble.version


def _put_to_use(ensemble: Ensemble, prediction_set: int | None) -> dict[str, Any]:
    apply_ensembles([version.pk for version in ensemble.member_versions], ensemble.job.event)
    made = {"version": str(ensemble.version), "matrix": ensemble.matrix_id, "prediction_set": prediction_set}
    return {"ensemble": ensemble.pk, **made, **ensemble.report}
