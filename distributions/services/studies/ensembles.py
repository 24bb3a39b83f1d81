"""Asking for an ensemble or for advice on its members, and retiring one."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import Any

import msgspec
from django.db.models import Q, QuerySet

from distributions.analysis.ensembles.members import vote_by_matrices
from distributions.models import Application, Ensemble, Member, MemberChoice, PredictionSet
from distributions.models.jobs import UNFINISHED
from distributions.models.studies import Study
from distributions.services.studies.applying import FEWEST_MEMBERS, Panel
from distributions.services.studies.common import (
    Kind,
    answers,
    check_joinable,
    check_reference,
    label_map,
    predictions_on,
    scheme_for,
    schemes_in_order,
    start,
)
from distributions.services.uploads.sets import retire_set
from predictors.accounts.access import may_move_numbers, require, require_own_numbers
from predictors.domain.errors import InputError
from predictors.history.change_log import record
from predictors.history.locking import writing
from predictors.models import Predictor, Role, User, Version
from predictors.services.snapshot import Snapshot, load_registry

MOST_MEMBERS = 50


def request_ensemble(*, members: Sequence[Version], scheme: str = "", actor: User | None, **fields: Any) -> Ensemble:
    """Queues an ensemble with these `fields`. Its `proteome` has the calls to train on: by default the reference's."""
    require(actor, Role.CONTRIBUTOR, "build an ensemble")
    registry, ensemble = load_registry(), Ensemble(**fields)
    check_members(members)
    if reference := ensemble.reference:
        check_reference(reference)
        ensemble.proteome = ensemble.proteome or reference.proteome
    elif ensemble.method != Ensemble.Method.VOTE:
        raise InputError(f"a {ensemble.method} is learned from a reference, so name one; only a vote needs none")
    elif ensemble.proteome or ensemble.excluded or ensemble.independent is not None:
        raise InputError("`proteome`, `exclude` and `independent` are about training, which needs a reference")
    ensemble.scheme_id = _shared_scheme(members, reference, scheme, registry)
    if reference:
        training_panel(ensemble, members, registry)
    else:
        tools = [registry.tools[version.pk] for version in members]
        model, ranking = vote_by_matrices(tools, registry.schemes[ensemble.scheme_id])
        ensemble.trained, ensemble.report = msgspec.to_builtins((model, ranking))
    return start_ensemble(ensemble, members, actor)


def start_ensemble(ensemble: Ensemble, members: Sequence[Version], actor: User | None) -> Ensemble:
    """Saves a checked request with its job and its members."""
    slug = ensemble.slug
    queued = Ensemble.objects.filter(slug=slug, job__status__in=UNFINISHED)
    with writing():
        if queued.exists() or Predictor.objects.filter(slug=slug).exists():
            raise InputError(f"there is already a predictor or ensemble with the short name '{slug}'; choose another")
        start(ensemble, "ensemble", f"Started to build the {ensemble}", actor)
        Member.objects.bulk_create(Member(ensemble=ensemble, version=version) for version in members)
    return ensemble


def training_panel(study: Study, members: Sequence[Version], registry: Snapshot) -> Panel:
    assert study.proteome
    panel = Panel(members, study.scheme_id, study.proteome.pk, registry)
    if panel.missing:
        names = ", ".join(panel.missing)
        raise InputError(f"the proteome {panel.proteome} has no calls by protein from {names}; upload them first")
    if not panel.complete:
        raise InputError(f"fewer than {FEWEST_MEMBERS} of the members are made for the organism of {panel.proteome}")
    for row in panel.sets:
        check_joinable(row)
        label_map(row, panel.scheme, registry)
    return panel


def applications_of(ensemble: Ensemble, as_of: datetime | None = None) -> QuerySet[Application]:
    """The proteomes that have its calls, or would but for a problem."""
    current = PredictionSet.objects.filter(version=ensemble.version_id).current(as_of)
    standing = Q(prediction_set__in=current) | Q(pk__in=Application.objects.filter(ensemble=ensemble).stuck(as_of))
    return ensemble.applications.filter(standing).select_related("proteome", "prediction_set").order_by("proteome")


def may_retire(ensemble: Ensemble, actor: User | None) -> bool:
    return may_move_numbers(actor, [ensemble.job.event.actor_id])


def require_may_retire(ensemble: Ensemble, actor: User | None) -> None:
    require_own_numbers(actor, [ensemble.job.event.actor_id], "retire someone else's ensemble")


def bar_to_retirement(ensemble: Ensemble) -> str:
    return f"the {ensemble} is not in use" if ensemble.retirement_id or not ensemble.version_id else ""


def retire_ensemble(ensemble: Ensemble, *, actor: User | None, reason: str) -> None:
    """Withdraws its calls everywhere, and makes no more. Its past results stay."""
    require_may_retire(ensemble, actor)
    if not reason.strip():
        raise InputError("give a reason, for the change log")
    with writing():
        ensemble.refresh_from_db()
        if bar := bar_to_retirement(ensemble):
            raise InputError(bar)
        ensemble.retirement = record("retired", ensemble, f"Retired the {ensemble}", actor=actor, reason=reason)
        ensemble.save(update_fields=["retirement"])
        own = PredictionSet.objects.filter(version=ensemble.version_id).exclude(status=PredictionSet.Status.WITHDRAWN)
        for row in own.order_by("pk"):
            retire_set(row, ensemble.retirement)


def request_member_choice(
    *, reference: PredictionSet, members: Sequence[Version] = (), scheme: str = "", actor: User | None, **fields: Any
) -> MemberChoice:
    """Queues a comparison of candidates: by default, of each predictor's newest version on the proteome."""
    require(actor, Role.CONTRIBUTOR, "compare members")
    check_reference(reference)
    registry, choice = load_registry(), MemberChoice(reference=reference, **fields)
    choice.proteome = proteome = choice.proteome or reference.proteome
    sets = predictions_on(proteome, [version.ref for version in members], registry)
    if not members:
        sets = [row for row in sets if row.has_ids and row.version.predictor.kind == Kind.COMPUTATIONAL]
        question = registry.schemes[scheme_for(reference, sets, scheme, registry)]
        members = [row.version for row in sets if answers(row, question, registry)]
    check_members(members)
    choice.scheme_id = _shared_scheme(members, reference, scheme, registry)
    choice.versions = [version.ref for version in members]
    training_panel(choice, members, registry)
    return start(choice, "member-choice", f"Started to compare ensemble members on {proteome}", actor)


def check_members(members: Sequence[Version], fewest: int = FEWEST_MEMBERS) -> None:
    if not fewest <= len(members) <= MOST_MEMBERS:
        raise InputError(f"an ensemble takes {fewest} to {MOST_MEMBERS} members, not {len(members)}")
    for version, times in Counter(members).items():
        if times > 1:
            raise InputError(f"{version} is named twice among the members")
        if version.predictor.kind != Kind.COMPUTATIONAL:
            raise InputError(
                f"members are computational predictors, and {version} is of the kind {version.predictor.kind}"
            )


def _shared_scheme(members: Sequence[Version], reference: PredictionSet | None, slug: str, registry: Snapshot) -> int:
    """The one named, or else the first that the reference and every member answer."""
    speakers = [*([reference.version] if reference else []), *members]
    options = [registry.scheme(slug)] if slug else schemes_in_order(speakers[0].pk, registry)
    mute = [[one.ref for one in speakers if not registry.tools[one.pk].answers(scheme)] for scheme in options]
    scheme, silent = min(zip(options, mute, strict=True), key=lambda option: len(option[1]))
    if silent:
        raise InputError(f"all must answer one scheme, and '{scheme.slug}' is not answered by {', '.join(silent)}")
    if reference:
        label_map(reference, scheme, registry)
    return registry.scheme_ids[scheme.slug]
