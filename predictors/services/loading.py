"""Loading the shipped catalogue into the registry, without undoing what curators have done."""

import json
import logging
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from predictors.domain.choice import Candidate
from predictors.domain.errors import InputError
from predictors.domain.registry import Registry
from predictors.history.change_log import announce, logged_fields, record
from predictors.history.locking import writing
from predictors.models import ConfusionMatrix, Event, LabelRule, Organism, Predictor, Scheme, ShippedEntry
from predictors.services.catalogue_rows import CatalogueRow, Fields, Rows, add_matrices, entries_of
from predictors.services.matrices import retract_matrix, submit_matrix

log = logging.getLogger(__name__)

Status = ConfusionMatrix.Status
# A lab's own row that has a shipped entry's slug is taken for that entry only if it agrees in these.
ESSENCE = {Organism: ("parent",), Scheme: ("classes",), Predictor: ("name", "kind", "scheme")}


def load_catalogue(catalogue: Registry) -> Counter[str]:
    """Brings the registry up to this catalogue, and returns how many entries were added, updated and removed.

    A field is updated only while it has the value that was last loaded, and an entry that was deleted stays deleted.
    """
    entries = list(entries_of(catalogue))
    with writing():
        loader = _Loader()
        loader.drop_all_but(
            {entry.key for entry in [*entries, *map(CatalogueRow.of_matrix, catalogue.matrices.values())]}
        )
        for entry in entries:
            loader.merge(entry)
        if loader.done:
            announce(loader.event, ())  # matrices are checked against the registry as it now is
        loader.matrices(catalogue.matrices.values())
        if loader.done:
            announce(loader.event, None)
        ShippedEntry.objects.bulk_create(
            loader.loaded, update_conflicts=True, unique_fields=["key"], update_fields=["fields"], batch_size=500
        )
    return loader.done


class _Loader:
    def __init__(self) -> None:
        self.before = dict(ShippedEntry.objects.values_list("key", "fields"))
        self.loaded: list[ShippedEntry] = []
        self.foreign: set[str] = set()
        self.done: Counter[str] = Counter()

    @cached_property
    def event(self) -> Event:
        return record("loaded", None, "Loaded the shipped catalogue", actor=None)

    @cached_property
    def rows(self) -> Rows:
        return Rows()

    def merge(self, entry: CatalogueRow) -> None:
        if before := self.before.get(entry.key):
            entry = self.as_far_as_fits(entry, before)
        if not self.is_due(entry):
            return
        row = self.rows.by_key.get(entry.key)
        held = logged_fields(row) if row else {}
        if row is None and before is None:
            self.rows.add(entry)
            self.done["added"] += 1
        elif row and before:
            changed = {name: value for name, value in entry.fields.items() if value != before.get(name)}
            unedited = [name for name in changed if name not in before or held[name] == before[name]]
            if unedited:
                self.rows.write(row, {name: changed[name] for name in unedited})
                self.done["updated"] += 1
        elif row and any(held[name] != entry.fields[name] for name in ESSENCE.get(entry.model, ())):
            log.warning("%s here is not the shipped one, which is left out with all that needs it", entry)
            self.foreign.add(entry.key)
            return
        self.remember(entry)

    def matrices(self, entries: Iterable[Candidate]) -> None:
        """A matrix never changes, so a changed entry supersedes the earlier one, if that is still approved."""
        new = []
        for entry in (entry for entry in entries if self.is_due(CatalogueRow.of_matrix(entry))):
            earlier = ConfusionMatrix.objects.filter(catalogue_name=entry.name).last()
            try:
                row, organisms = self.rows.checked_matrix(entry)
                row.catalogue_name, row.supersedes = entry.name, earlier
                if earlier is None:
                    row.status = Status.APPROVED
                    new.append((row, organisms))
                    self.done["added"] += 1
                elif earlier.status == Status.APPROVED:
                    submit_matrix(row, entry.matrix, organisms=organisms, actor=None, event=self.event)
                    self.done["updated"] += 1
            except InputError as error:
                log.warning("the matrix %s does not fit this registry and was not loaded: %s", entry.name, error)
            else:
                self.remember(CatalogueRow.of_matrix(entry))
        if new:
            add_matrices(new, self.event)

    def drop_all_but(self, shipped: set[str]) -> None:
        """A matrix or label rule that a release takes back was wrong, and must not go on making numbers."""
        for key in self.before.keys() - shipped:
            kind, name, *_ = json.loads(key)
            if kind == ConfusionMatrix._meta.model_name:
                # Retracting a corrected one brings back the one before it.
                while row := ConfusionMatrix.objects.filter(catalogue_name=name, status=Status.APPROVED).last():
                    retract_matrix(row, actor=None, reason="It is no longer shipped.", event=self.event)
                    self.done["removed"] += 1
            elif kind == LabelRule._meta.model_name:
                rule = self.rows.by_key.get(key)
                if rule and rule.classes == self.before[key]["classes"]:
                    rule.delete()
                    self.done["removed"] += 1
                ShippedEntry.objects.filter(key=key).delete()

    def as_far_as_fits(self, entry: CatalogueRow, before: Fields) -> CatalogueRow:
        """A loaded entry without the changes that name a foreign one, which must not hold back its other changes."""
        if not entry.needs & self.foreign:
            return entry
        fields = {name: before.get(name, value) for name, value in entry.fields.items()}
        for name, value in entry.fields.items():
            if not replace(entry, fields=fields | {name: value}).needs & self.foreign:
                fields[name] = value
        return replace(entry, fields=fields)

    def is_due(self, entry: CatalogueRow) -> bool:
        """Whether it is new or changed, and all that it needs is there and is the catalogue's."""
        if entry.key in self.before and _stated(entry.fields) == _stated(self.before[entry.key]):
            return False
        if entry.needs & self.foreign:
            self.foreign.add(entry.key)
        return entry.key not in self.foreign and entry.needs <= self.rows.by_key.keys()

    def remember(self, entry: CatalogueRow) -> None:
        self.loaded.append(ShippedEntry(key=entry.key, fields=entry.fields))


def _stated(fields: Fields) -> Fields:
    """The fields that say something, so that one which a release adds and leaves empty changes no entry."""
    return {name: value for name, value in fields.items() if value or (name, value) == ("independent", False)}
