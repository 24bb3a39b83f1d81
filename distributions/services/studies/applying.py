"""An ensemble's calls on a proteome, and keeping them in step with all that they depend on."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from django.db.models import QuerySet
from django.utils import timezone

from distributions.models import Application, Ensemble, PredictionSet, Proteome
from distributions.services.proteomes import id_map_of
from distributions.services.studies.common import label_map, table_of
from distributions.services.uploads.sets import accept_set, current_sets, file_of, retire_set, stored_calls
from predictors.domain.notes import Note
from predictors.domain.schemes import Scheme
from predictors.formats.callset import CallSet
from predictors.models import Event, Version
from predictors.services.snapshot import Registry

if TYPE_CHECKING:
    from distributions.stats.ensembles.ballots import Ballots
    from distributions.stats.ensembles.training import Model

Status = PredictionSet.Status
FEWEST_MEMBERS = 2
# Bounds the memory that scoring takes.
BLOCK = 50_000


@dataclass(frozen=True)
class Panel:
    """The members as they stand on one proteome. Those `outside` their organisms abstain, and need no calls."""

    proteome: Proteome
    scheme: Scheme
    members: Sequence[Version]
    sets: Sequence[PredictionSet]
    outside: Sequence[Version]
    missing: Sequence[Version]
    registry: Registry

    @classmethod
    def of(cls, members: Sequence[Version], scheme: int, proteome: int, registry: Registry) -> "Panel":
        place, question = Proteome.objects.select_related("id_map").get(pk=proteome), registry.schemes[scheme]
        current, sets, outside, missing = current_sets(place.slug), [], [], []
        for version in members:
            row, method = current.get(version.pk), registry.methods[version.pk]
            organism = method.organism(registry.organism(place.organism_id), row.mode if row else "")
            own = [registry.organisms[one.pk] for one in registry.versions[version.pk].predictor.organisms.all()]
            if not method.answers(question, organism) or (organism and own and not any(map(organism.overlaps, own))):
                outside.append(version)
            elif row and row.has_ids:
                sets.append(row)
            else:
                missing.append(version)
        return cls(place, question, members, sets, outside, missing, registry)

    @property
    def complete(self) -> bool:
        return not self.missing and len(self.sets) >= FEWEST_MEMBERS

    @property
    def ruled_out(self) -> tuple[str, ...]:
        return self.scheme.ruled_out(self.registry.organism(self.proteome.organism_id))

    def fingerprint(self) -> str:
        """Of all that the calls depend on, beside the trained model. It reads no file."""
        methods = [self.registry.methods[row.version_id] for row in self.sets]
        parts = [
            [row.pk for row in self.sets],
            [
                (method.schemes, sorted(method.rules.items()), method.organism(None, row.mode))
                for method, row in zip(methods, self.sets, strict=True)
            ],
            (self.scheme, self.registry.organism(self.proteome.organism_id), self.proteome.id_map_id, self.complete),
        ]
        return hashlib.sha256(repr(parts).encode()).hexdigest()

    def ballots(self) -> "Ballots":
        from distributions.stats.ensembles.ballots import line_up

        calls = {row.version.ref: (table_of(row), label_map(row, self.scheme, self.registry)) for row in self.sets}
        return line_up([version.ref for version in self.members], self.scheme.names, calls, id_map_of(self.proteome))

    def notes(self, ballots: "Ballots") -> list[Note]:
        abstaining = [
            Note("member-abstains", f"{version} is not made for this organism, and abstains on every protein.")
            for version in self.outside
        ]
        return [*abstaining, *ballots.notes]

    def derive(self, ensemble: Ensemble, model: "Model", ballots: "Ballots") -> PredictionSet:
        """The ensemble's unsaved set."""
        blocks = [ballots.votes[start : start + BLOCK] for start in range(0, len(ballots.votes), BLOCK)]
        called, confidence = zip(
            *(model.calls(votes, self.scheme.names, self.ruled_out) for votes in blocks), strict=True
        )
        table = ballots.table(np.concatenate(called), np.concatenate(confidence))
        notes = self.notes(ballots)
        if notes and ensemble.reference_id and self.proteome.pk != ensemble.proteome_id:
            message = "The ensemble's matrix was measured with other members voting, so it may not fit these calls."
            notes.append(Note("other-members", message))
        calls = CallSet.from_table(table, format="ensemble", name=ensemble.name, notes=notes)
        return PredictionSet(proteome=self.proteome, **stored_calls(calls))


def settle(ensemble: Ensemble, panel: Panel, made: PredictionSet | None, event: Event, problem: str = "") -> None:
    """Makes `made` the ensemble's current set on the proteome, or with None, leaves it none. Needs the write lock."""
    assert ensemble.version
    applications = ensemble.applications.filter(proteome=panel.proteome, ended=None)
    applications.filter(prediction_set=None, problem="").delete()
    applications.filter(prediction_set=None).update(ended=timezone.now())
    own = panel.proteome.sets.filter(version=ensemble.version).exclude(status=Status.WITHDRAWN)
    if made:
        current = own.current().filter(file__sha256=file_of(made).sha256).first()
        if not current:
            made.version = ensemble.version
            accept_set(made, event)
        made = current or made
    application = applications.filter(prediction_set=made).first() if made else None
    application = application or Application(ensemble=ensemble, proteome=panel.proteome, prediction_set=made)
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
