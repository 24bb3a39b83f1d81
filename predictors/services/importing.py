"""Adding another lab's registry to this one. Nothing that is here changes, and so no result does."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

from django.core.exceptions import ValidationError

from predictors.accounts.access import require
from predictors.domain.choice import Candidate
from predictors.domain.errors import InputError
from predictors.domain.registry import Registry
from predictors.history.change_log import announce, changes_between, record
from predictors.history.locking import writing
from predictors.models import ConfusionMatrix, Event, LabelRule, Role, ShippedEntry, User, Version
from predictors.services.catalogue_rows import CatalogueRow, Rows, add_matrices, entries_of, key_of
from predictors.services.exporting import content_of, name_of
from predictors.services.snapshot import load_registry

ACTION = "imported"
Status = ConfusionMatrix.Status


@dataclass
class Outcome:
    """What an import did. `added` counts rows by kind. `drafts` are the matrices that wait for a curator."""

    added: Counter[str] = field(default_factory=Counter)
    drafts: list[ConfusionMatrix] = field(default_factory=list)
    differences: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)


def import_registry(theirs: Registry, *, name: str, actor: User | None, skip_different: bool = False) -> Outcome:
    """Adds what is new. An entry that differs from its namesake here stops it, unless told to leave those out."""
    require(actor, Role.CURATOR, "import a registry")
    with writing():
        importer = _Importer(theirs, name, actor)
        try:
            importer.entries()
            importer.matrices()
        except ValidationError as error:
            causes = (f"{name}: {' '.join(texts)}" for name, texts in error.message_dict.items())
            raise InputError(f"{importer.current} cannot be stored: {' '.join(causes)}", file=name) from error
        outcome = importer.outcome
        if outcome.differences and not skip_different:
            raise InputError(
                f"nothing was imported, because it differs from this registry: {'; '.join(outcome.differences)}. "
                "Rename these in the file, or add --skip-different to leave them out with all that needs them",
                file=name,
            )
        if outcome.added:
            announce(importer.event, None)
    return outcome


class _Importer:
    def __init__(self, theirs: Registry, name: str, actor: User | None) -> None:
        self.theirs, self.name, self.actor = theirs, name, actor
        self.ours = {entry.key: entry for entry in entries_of(load_registry().by_name)}
        self.rows = Rows()
        self.outcome = Outcome()
        self.unusable: set[str] = set()
        self.current: CatalogueRow | None = None

    @cached_property
    def event(self) -> Event:
        return record(ACTION, None, f"Imported {self.name}", actor=self.actor)

    def entries(self) -> None:
        for entry in entries_of(self.theirs):
            self.current, ours = entry, self.ours.get(entry.key)
            if ours and (names := changes_between(ours.fields, entry.fields)):
                self.differs(entry, f"differs in its {', '.join(names).replace('_', ' ')}")
            elif not self.is_usable(entry) or ours:
                continue
            elif entry.model is LabelRule and key_of(Version, entry.identity["version"]) in self.ours:
                self.differs(entry, "has a rule there and none here")
            else:
                self.rows.add(entry, check=True)
                # Were a shipped entry of this name deleted here, the next release must not take this for it.
                ShippedEntry.objects.filter(key=entry.key).delete()
                self.outcome.added[entry.model._meta.verbose_name] += 1
        if self.outcome.added:
            announce(self.event, ())

    def matrices(self) -> None:
        """Adds the matrices. One for a version that was here before is a draft: it could change this lab's numbers."""
        held = load_registry().candidates.values()
        names, contents = set(map(name_of, held)), set(map(content_of, held))
        new = []
        for entry in self.theirs.matrices.values():
            self.current = CatalogueRow.of_matrix(entry)
            if content_of(entry) in contents or not self.is_usable(self.current):
                continue
            if entry.name in names:
                self.differs(self.current, "has other counts, or is from another benchmark")
            elif not self.means_the_same(entry):
                self.differs(self.current, "has labels that mean something else here")
            else:
                row, organisms = self.rows.checked_matrix(entry)
                row.status = Status.DRAFT if key_of(Version, entry.version) in self.ours else Status.APPROVED
                new.append((row, organisms))
                contents.add(content_of(entry))
                self.outcome.added["matrix"] += 1
        if new:
            add_matrices(new, self.event)
        self.outcome.drafts = [row for row, _ in new if row.status == Status.DRAFT]

    def means_the_same(self, entry: Candidate) -> bool:
        tools = load_registry().by_name.tool(entry.version), self.theirs.tool(entry.version)
        for organism in [None, *entry.organisms]:
            here, there = (tool.label_map(entry.scheme, organism) for tool in tools)
            if any(here.classes(label) != there.classes(label) for label in entry.matrix.predicted):
                return False
        return True

    def is_usable(self, entry: CatalogueRow) -> bool:
        if entry.needs & self.unusable:
            self.unusable.add(entry.key)
            if entry.key not in self.ours and entry.model is not LabelRule:
                self.outcome.left_out.append(str(entry))
        return entry.key not in self.unusable

    def differs(self, entry: CatalogueRow, how: str) -> None:
        self.unusable.add(entry.key)
        self.outcome.differences.append(f"{entry} {how}")
