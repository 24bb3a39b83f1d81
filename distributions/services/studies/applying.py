"""An ensemble's calls on a proteome, and keeping them in step with all that they depend on."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import msgspec
from django.db.models import QuerySet
from django.utils import timezone

from distributions.analysis.caveats import of_members
from distributions.analysis.ensembles.answers import RuleStep
from distributions.analysis.ensembles.rules import apply_rule, label_maps
from distributions.analysis.ensembles.voting import Voting
from distributions.analysis.proteins import ProteinTable, line_up
from distributions.models import Application, Ensemble, PredictionSet, Proteome
from distributions.services.proteomes import id_map_of
from distributions.services.studies.common import label_map, table_of
from distributions.services.studies.inputs import organism_of
from distributions.services.uploads.sets import accept_sets, current_sets, file_of, retire_set, stored_calls
from predictors.domain.notes import Note
from predictors.formats.callset import CallSet
from predictors.models import Event, Version
from predictors.services.snapshot import Snapshot, load_registry

Status = PredictionSet.Status
FEWEST_MEMBERS = 2


class Made(NamedTuple):
    """An ensemble's unsaved set, and if it is a rule, what each step removed."""

    calls: PredictionSet
    steps: Sequence[RuleStep]


class Panel:
    """The members as they stand on one proteome. Those outside their organisms abstain, and need no calls.

    The members of a rule answer questions of their own, and none may abstain.
    """

    def __init__(
        self, members: Sequence[Version], scheme: int, proteome: int, registry: Snapshot, is_rule: bool = False
    ) -> None:
        self.proteome = Proteome.objects.select_related("id_map").get(pk=proteome)
        self.scheme, self.organism = registry.schemes[scheme], registry.organism(self.proteome.organism_id)
        self.registry, self.refs = registry, [version.ref for version in members]
        current, self.sets, self.missing = current_sets(self.proteome.slug), [], []
        for version in members:
            row, tool = current.get(version.pk), registry.tools[version.pk]
            organism = tool.organism(self.organism, row.mode if row else "")
            own = [registry.organisms[one.pk] for one in registry.versions[version.pk].predictor.organisms.all()]
            answers = tool.schemes_for(organism) if is_rule else tool.answers(self.scheme, organism)
            if not answers or (organism and own and not any(map(organism.overlaps, own))):
                continue
            if row and row.has_ids:
                self.sets.append(row)
            else:
                self.missing.append(version.ref)
        self.complete = not self.missing and len(self.sets) >= (len(members) if is_rule else FEWEST_MEMBERS)

    @classmethod
    def under(cls, ensemble: Ensemble, proteome: int) -> "Panel":
        is_rule = ensemble.method == Ensemble.Method.RULE
        return cls(ensemble.member_versions, ensemble.scheme_id, proteome, load_registry(), is_rule)

    def fingerprint(self) -> str:
        """A digest of all that the calls depend on, beside the trained model. It reads no file."""
        tools = [self.registry.tools[row.version_id] for row in self.sets]
        parts = [
            [row.pk for row in self.sets],
            [
                (tool.schemes, sorted(tool.rules.items()), tool.organism(None, row.mode))
                for tool, row in zip(tools, self.sets, strict=True)
            ],
            (self.scheme, self.organism, self.proteome.id_map_id, self.complete),
        ]
        return hashlib.sha256(repr(parts).encode()).hexdigest()

    @cached_property
    def table(self) -> ProteinTable:
        return line_up({row.version.ref: table_of(row) for row in self.sets}, id_map_of(self.proteome))

    @cached_property
    def voting(self) -> Voting:
        labels = {row.version.ref: label_map(row, self.scheme, self.registry) for row in self.sets}
        return Voting(self.table, self.refs, labels, self.scheme.names, self.scheme.ruled_out(self.organism))

    def derive(self, ensemble: Ensemble) -> Made:
        if model := ensemble.model:
            made, steps, notes = self.voting.calls(model), list[RuleStep](), self.voting.notes()
        else:
            assert ensemble.rule
            maps = {
                row.version.ref: label_maps(
                    self.registry.tools[row.version_id], organism_of(row, self.registry), row.label_counts
                )
                for row in self.sets
            }
            (made, steps), notes = apply_rule(ensemble.rule, self.table, maps), list(self.table.notes)
        if notes and ensemble.reference_id and self.proteome.pk != ensemble.proteome_id:
            message = "The ensemble's matrix was measured with other members voting, so it may not fit these calls."
            notes.append(Note("other-members", message))
        notes += of_members({row.version.ref: [Note(**note) for note in row.notes] for row in self.sets})
        calls = CallSet.from_table(made, format="ensemble", name=ensemble.name, notes=notes)
        return Made(PredictionSet(proteome=self.proteome, **stored_calls(calls)), steps)


def settle(ensemble: Ensemble, panel: Panel, made: Made | None, event: Event, problem: str = "") -> None:
    """Makes `made` the ensemble's current set on the proteome, or with None, leaves it none. Needs the write lock."""
    assert ensemble.version
    applications = ensemble.applications.filter(proteome=panel.proteome, ended=None)
    applications.filter(prediction_set=None, problem="").delete()
    applications.filter(prediction_set=None).update(ended=timezone.now())
    own = panel.proteome.sets.filter(version=ensemble.version).exclude(status=Status.WITHDRAWN)
    calls = made and own.current().filter(file__sha256=file_of(made.calls).sha256).first()
    if made and not calls:
        calls = made.calls
        calls.version = ensemble.version
        accept_sets([calls], event)
    application = applications.filter(prediction_set=calls).first() if calls else None
    application = application or Application(ensemble=ensemble, proteome=panel.proteome, prediction_set=calls)
    application.steps = msgspec.to_builtins(made.steps if made else [])
    application.fingerprint, application.problem = panel.fingerprint(), problem
    application.save()
    application.sources.set(panel.sets)
    # Calls made from a withdrawn set are withdrawn with it. Oldest first, so that none becomes current again.
    for row in (own.filter(application__sources__status=Status.WITHDRAWN) if made else own).distinct().order_by("pk"):
        retire_set(row, event)


def is_settled(ensemble: Ensemble, panel: Panel) -> bool:
    latest = ensemble.applications.filter(proteome=panel.proteome, ended=None).first()
    return latest.fingerprint == panel.fingerprint() if latest else not panel.complete


def active_ensembles() -> QuerySet[Ensemble]:
    return Ensemble.objects.filter(version__isnull=False, retirement=None)
