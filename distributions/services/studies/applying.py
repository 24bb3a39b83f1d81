"""An ensemble's calls on a proteome, and keeping them in step with all that they depend on."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import msgspec
import numpy as np
from django.db.models import QuerySet
from django.utils import timezone

from distributions.analysis.ensembles.answers import RuleStep
from distributions.models import Application, Ensemble, PredictionSet, Proteome
from distributions.services.proteomes import id_map_of
from distributions.services.studies.common import label_map, table_of
from distributions.services.studies.inputs import organism_of
from distributions.services.uploads.sets import accept_set, current_sets, file_of, retire_set, stored_calls
from predictors.domain.notes import Note
from predictors.domain.schemes import Scheme
from predictors.formats.callset import CallSet
from predictors.models import Event, Version
from predictors.services.snapshot import Snapshot, load_registry

if TYPE_CHECKING:
    from distributions.analysis.proteins import ProteinTable

Status = PredictionSet.Status
FEWEST_MEMBERS = 2


class Made(NamedTuple):
    """An ensemble's unsaved set, and if it is a rule, what each step removed."""

    calls: PredictionSet
    steps: Sequence[RuleStep]


@dataclass(frozen=True)
class Panel:
    """The members as they stand on one proteome. Those `outside` their organisms abstain, and need no calls.

    The members of a rule answer questions of their own, and none may abstain.
    """

    proteome: Proteome
    scheme: Scheme
    members: Sequence[Version]
    sets: Sequence[PredictionSet]
    outside: Sequence[Version]
    missing: Sequence[Version]
    registry: Snapshot
    is_rule: bool

    @classmethod
    def under(cls, ensemble: Ensemble, proteome: int) -> "Panel":
        is_rule = ensemble.method == Ensemble.Method.RULE
        return cls.of(ensemble.member_versions, ensemble.scheme_id, proteome, load_registry(), is_rule)

    @classmethod
    def of(
        cls, members: Sequence[Version], scheme: int, proteome: int, registry: Snapshot, is_rule: bool = False
    ) -> "Panel":
        place, question = Proteome.objects.select_related("id_map").get(pk=proteome), registry.schemes[scheme]
        current, sets, outside, missing = current_sets(place.slug), [], [], []
        for version in members:
            row, tool = current.get(version.pk), registry.tools[version.pk]
            organism = tool.organism(registry.organism(place.organism_id), row.mode if row else "")
            own = [registry.organisms[one.pk] for one in registry.versions[version.pk].predictor.organisms.all()]
            answers = tool.schemes_for(organism) if is_rule else tool.answers(question, organism)
            if not answers or (organism and own and not any(map(organism.overlaps, own))):
                outside.append(version)
            elif row and row.has_ids:
                sets.append(row)
            else:
                missing.append(version)
        return cls(place, question, members, sets, outside, missing, registry, is_rule)

    @property
    def complete(self) -> bool:
        return not self.missing and len(self.sets) >= (len(self.members) if self.is_rule else FEWEST_MEMBERS)

    @property
    def refs(self) -> list[str]:
        return [version.ref for version in self.members]

    @property
    def ruled_out(self) -> tuple[str, ...]:
        return self.scheme.ruled_out(self.registry.organism(self.proteome.organism_id))

    def fingerprint(self) -> str:
        """A digest of all that the calls depend on, beside the trained model. It reads no file."""
        tools = [self.registry.tools[row.version_id] for row in self.sets]
        parts = [
            [row.pk for row in self.sets],
            [
                (tool.schemes, sorted(tool.rules.items()), tool.organism(None, row.mode))
                for tool, row in zip(tools, self.sets, strict=True)
            ],
            (self.scheme, self.registry.organism(self.proteome.organism_id), self.proteome.id_map_id, self.complete),
        ]
        return hashlib.sha256(repr(parts).encode()).hexdigest()

    def proteins(self) -> "ProteinTable":
        from distributions.analysis.proteins import line_up

        return line_up({row.version.ref: table_of(row) for row in self.sets}, id_map_of(self.proteome))

    def votes(self, table: "ProteinTable") -> np.ndarray:
        from distributions.analysis.ensembles.voting import votes_on

        labels = {row.version.ref: label_map(row, self.scheme, self.registry) for row in self.sets}
        return votes_on(table, self.refs, labels)

    def notes(self, table: "ProteinTable") -> list[Note]:
        from distributions.analysis.ensembles.voting import abstentions

        outside = [
            Note("member-abstains", f"{version} is not made for this organism, and abstains on every protein.")
            for version in self.outside
        ]
        return [*outside, *table.notes, *abstentions(table)]

    def derive(self, ensemble: Ensemble, table: "ProteinTable") -> Made:
        from distributions.analysis.ensembles.rules import apply_rule, label_maps
        from distributions.analysis.ensembles.voting import voted_calls
        from distributions.stats.ensembles.training import Model

        if rule := ensemble.rule:
            maps = {
                row.version.ref: label_maps(
                    self.registry.tools[row.version_id], organism_of(row, self.registry), row.label_counts
                )
                for row in self.sets
            }
            (made, steps), notes = apply_rule(rule, table, maps), list(table.notes)
        else:
            model, steps, notes = Model(**ensemble.trained or {}), [], self.notes(table)
            made = voted_calls(table, model, self.votes(table), self.refs, self.scheme.names, self.ruled_out)
        if notes and ensemble.reference_id and self.proteome.pk != ensemble.proteome_id:
            message = "The ensemble's matrix was measured with other members voting, so it may not fit these calls."
            notes.append(Note("other-members", message))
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
        accept_set(calls, event)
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
