"""Works out a proteome's best estimates from its stored results and labels. Only one with labels has its files read."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, cast

import msgspec
import pyarrow as pa
from django.utils import timezone
from msgspec.structs import replace

from distributions.analysis.answers import StoredResult
from distributions.analysis.corrected import Corrected
from distributions.analysis.joins import IdMap
from distributions.analysis.labelled import join_labels, witnesses
from distributions.analysis.sheets import class_reader
from distributions.analysis.truth import TrueLabels, Truth, known_labels, sample_labels
from distributions.models import BestEstimate, KnownReference, PredictionSet, Proteome, Sheet, SheetLabel
from distributions.models.sets import MAX_JOINED
from distributions.services.proteomes import id_map_of
from distributions.services.results.best import Best, model_versions
from distributions.services.results.best_of_results import best_in, compared_alone, whole_members
from distributions.services.results.planning import software
from distributions.services.results.selection import choose_answers, questions_of, standing
from distributions.services.results.stored import ResultInScheme, answer_from
from distributions.services.uploads.sets import calls_to_join
from predictors.domain.errors import InputError
from predictors.domain.matrix import ALL_OF
from predictors.domain.notes import Note
from predictors.domain.schemes import Scheme
from predictors.formats.sheets import SheetRow
from predictors.history.past import as_it_was, rows_then
from predictors.models import EVER, Event
from predictors.services.snapshot import load_registry

if TYPE_CHECKING:
    from distributions.analysis.best import Evidence


def latest(labels: Iterable[SheetLabel], as_of: datetime | None = None) -> dict[int, SheetLabel]:
    """By row, what stands in the rows that are filled in."""
    last = {one.row: one for one in labels if one.created <= (as_of or EVER)}
    return {row: one for row, one in last.items() if one.label}


def written(sheet: Sheet) -> dict[int, SheetLabel]:
    """What stands in a sheet now, with its authors."""
    return latest(sheet.labels.select_related("author"))


class Holdings:
    """A proteome's results and labels at one moment. `known` are the version ids of the references that count so."""

    def __init__(self, proteome: Proteome, as_of: datetime | None = None) -> None:
        self.proteome, self.as_of = as_it_was(proteome, as_of), as_of
        self.results, self.registry = standing(proteome, as_of), load_registry(as_of)
        sheets = rows_then(Sheet.objects.filter(proteome=proteome).prefetch_related("labels"), as_of)
        known = rows_then(KnownReference.objects.filter(proteome=proteome), as_of)
        self.sheets = [one for one in sheets if one.proteome_id == proteome.pk]
        self.known: Collection[int] = [one.version_id for one in known if one.proteome_id == proteome.pk]
        self._narrowed: dict[str, tuple[Best, Evidence]] = {}

    @classmethod
    def when_drawn(cls, sheet: Sheet) -> "Holdings":
        """Those that a sheet was drawn from. It may have followed them to another proteome since."""
        return cls(as_it_was(sheet, sheet.created).proteome, sheet.created)

    def question(self, slug: str = "") -> Scheme:
        """The scheme of that name, or that of the proteome's comparison."""
        scheme, answers = choose_answers(self.results, self.registry, slug)
        if scheme is None or not answers:
            raise InputError(f"{self.proteome} has no predictions{f' in {slug!r}' * bool(slug)}; upload some first")
        return scheme

    def questions(self) -> list[Scheme]:
        """The schemes that some predictor answers, finer ones first."""
        found = questions_of(self.results, self.registry)
        slugs = [one.scheme for one in found if any(version.kind != "experimental" for version in one.versions)]
        return sorted(map(self.registry.scheme, slugs), key=lambda scheme: -len(scheme.names))

    def sheets_in(self, scheme: Scheme) -> list[Sheet]:
        """The sheets that count, in this scheme or in a finer one."""
        return [one for one in self.sheets if not one.withdrawn and scheme.covers(self._scheme_of(one))]

    def has_labels(self, scheme: Scheme) -> bool:
        return bool(self.known_in(scheme)) or any(map(self._rows, self.sheets_in(scheme)))

    def has_calls_for(self, sheet: Sheet) -> bool:
        """Whether a sheet's labels have calls to go with. Those may have been moved, withdrawn or found partial."""
        try:
            return bool(self.calls_for(sheet))
        except InputError:
            return False

    def calls_for(self, sheet: Sheet) -> dict[Corrected, int]:
        """The results that go with a sheet's labels, each with its set."""
        return self._witnesses(self._members(self._scheme_of(sheet)))

    def needs_storing(self, scheme: Scheme) -> bool:
        """Whether the best estimate needs a row.

        Not if it is simply a result, or only adds up finer classes of results.
        """
        answers = self._answers(scheme)
        if len(answers) > 1 and not all(answer.groups for answer in answers):
            return True
        return self.has_labels(scheme) or any(
            not one.withdrawn and self._scheme_of(one) is scheme for one in self.sheets
        )

    def best(self, scheme: Scheme) -> Best | None:
        """The best estimate, or None if there are only results that cannot be pooled, or partial ones."""
        # The same calls and labels must give a class the same share in every scheme that has it.
        for fine, (best, finer) in self._narrowed.items():
            if fine in scheme.groups and self._sources(scheme) == self._sources(self.registry.scheme(fine)):
                groups = dict(sorted(scheme.groups[fine].items(), key=lambda pair: scheme.names.index(pair[1])))
                return replace(best, shares=finer.best(groups), labels=finer.labels(groups))
        members, evidence = self._members(scheme), None
        compared = compared_alone(self.proteome, members)
        if self.has_labels(scheme):
            evidence, notes = self._usable_evidence(scheme, members)
            compared.notes = notes
            compared = evidence.into(compared) if evidence else compared
        found = best_in(compared)
        if found and found.labels and evidence:
            self._narrowed[scheme.slug] = found, evidence
        return found

    def evidence(self, scheme: Scheme, members: Sequence[Corrected] = (), *, known: bool = True) -> "Evidence":
        # scipy is slow to import, and most proteomes have no labels.
        from distributions.analysis.best import gather

        sets = self._witnesses(members or self._members(scheme))
        classes_of = class_reader(scheme.names, scheme, self.registry.schemes.values())
        references = self.known_in(scheme) if known else {}
        sheets = [(one, rows) for one in self.sheets_in(scheme) if (rows := self._rows(one, scheme))]
        drawn_from = [self._drawn_from(one, {*sets.values(), *references.values()}) for one, _ in sheets]
        truth = Truth(
            classes_of,
            [self._known(version, scheme) for version in references],
            sample_labels("the sample", [rows for _, rows in sheets], classes_of),
            scheme.ruled_out(self.registry.organism(self.proteome.organism_id)),
            strict=False,
            drawn_from=[table for table in drawn_from if table is not None],
        )
        return gather(join_labels({one: self._table(pk, scheme) for one, pk in sets.items()}, truth, self._id_map))

    def _witnesses(self, members: Sequence[Corrected]) -> dict[Corrected, int]:
        """The results whose calls go with true labels, each with its set."""
        ids = {one: cast(StoredResult, one.result).prediction_set for one in members}
        usable = {row.pk for row in PredictionSet.objects.filter(pk__in=ids.values()) if row.is_joinable}
        if not (chosen := witnesses([one for one in members if ids[one] in usable])):
            raise InputError(f"true labels need a whole set of calls with ids, of up to {MAX_JOINED:,} proteins")
        return {one: ids[one] for one in chosen}

    def _drawn_from(self, sheet: Sheet, today: Collection[int]) -> pa.Table | None:
        """The proteins that a sheet could draw. None if it was drawn from the sets that count `today`."""
        then = Holdings.when_drawn(sheet)
        scheme = then._scheme_of(sheet)
        sets, references = then.calls_for(sheet), then.known_in(scheme)
        if {*sets.values(), *references.values()} == today:
            return None
        truth = Truth(lambda _: None, [then._known(version, scheme) for version in references])
        labelled = join_labels({one: then._table(pk, scheme) for one, pk in sets.items()}, truth, then._id_map)
        return labelled.table.take(~labelled.is_known).proteins

    def _usable_evidence(self, scheme: Scheme, members: Sequence[Corrected]) -> tuple["Evidence | None", list[Note]]:
        """Labels that no longer fit the calls are left out with a note, and do not keep the others from counting."""
        try:
            return self.evidence(scheme, members), []
        except InputError as error:
            cause = f"labels are not used, because {error}."
        with suppress(InputError):
            return self.evidence(scheme, members, known=False), [Note("labels-unused", f"The known {cause}")]
        return None, [Note("labels-unused", f"The true {cause}")]

    def _answers(self, scheme: Scheme) -> list[ResultInScheme]:
        return choose_answers(self.results, self.registry, scheme.slug)[1]

    def _members(self, scheme: Scheme) -> list[Corrected]:
        return whole_members(self._answers(scheme), self.registry, self.as_of)

    def _sources(self, scheme: Scheme) -> list[object]:
        """What an estimate with labels is from. An ensemble says nothing that its members do not."""
        results, versions = [one.result for one in self._answers(scheme)], self.registry.versions
        calls = [one for one in results if versions[one.version_id].predictor.kind != "ensemble"]
        return [calls, self.sheets_in(scheme), self.known_in(scheme)]

    def _scheme_of(self, sheet: Sheet) -> Scheme:
        return self.registry.schemes[sheet.scheme_id]

    def known_in(self, scheme: Scheme) -> dict[int, int]:
        """By version id, the current set of each known reference that answers this question."""
        own = {version: [one for one in self.results if one.version_id == version] for version in sorted(self.known)}
        answers = {version: answer_from(results, scheme, self.registry) for version, results in own.items()}
        return {version: answer.result.prediction_set_id for version, answer in answers.items() if answer}

    def _known(self, version: int, scheme: Scheme) -> TrueLabels:
        labels = self.registry.tools[version].label_map(scheme, self.registry.organism(self.proteome.organism_id))
        table = self._table(self.known_in(scheme)[version], scheme)
        return known_labels(self.registry.versions[version].title, table, labels.classes, scheme.names)

    def _rows(self, sheet: Sheet, scheme: Scheme | None = None) -> list[SheetRow]:
        """A sheet's rows down to the last that is filled in, under the class names of `scheme`."""
        groups = scheme.groups.get(self._scheme_of(sheet).slug, {}) if scheme else {}
        labels = {
            row: ALL_OF.join(groups.get(name, name) for name in one.label.split(ALL_OF))
            for row, one in latest(sheet.labels.all(), self.as_of).items()
        }
        return [SheetRow(sheet.ids[row], labels.get(row, "")) for row in range(max(labels, default=-1) + 1)]

    def _table(self, prediction_set: int, scheme: Scheme) -> pa.Table:
        return calls_to_join(PredictionSet.objects.get(pk=prediction_set), scheme).table()

    @cached_property
    def _id_map(self) -> IdMap:
        return id_map_of(self.proteome)


def inputs_of(proteome: Proteome) -> list[object]:
    """Changes whenever anything does that the best estimates follow from."""
    return [
        sorted(proteome.series.values_list("pk", "refreshed")),
        list(proteome.sheets.values_list("pk", "withdrawn")),
        SheetLabel.objects.filter(sheet__proteome=proteome).count(),
        list(proteome.known_references.values_list("version")),
    ]


def best_estimates(proteome: Proteome) -> dict[int, str]:
    """By scheme id, the numbers that should be in force."""
    held = Holdings(proteome)
    schemes = [scheme for scheme in held.questions() if held.needs_storing(scheme)]
    found = {held.registry.scheme_ids[scheme.slug]: held.best(scheme) for scheme in schemes}
    return {pk: msgspec.json.encode(best).decode() for pk, best in found.items() if best}


def store_best(proteome: Proteome, wanted: Mapping[int, str], event: Event) -> None:
    """Appends the estimates that are new, and ends those that are no longer wanted. Needs the write lock."""
    now, in_force = timezone.now(), list(proteome.best_estimates.filter(ended=None))
    kept = {row.scheme_id for row in in_force if wanted.get(row.scheme_id) == row.numbers}
    if ended := [row.pk for row in in_force if row.scheme_id not in kept]:
        BestEstimate.objects.filter(pk__in=ended).update(ended=now, ended_by=event)
    used = software() | {"estimators": model_versions()}
    facts = {"proteome": proteome, "event": event, "created": now, "software": used}
    BestEstimate.objects.bulk_create(
        BestEstimate(scheme_id=scheme, numbers=numbers, **facts)
        for scheme, numbers in wanted.items()
        if scheme not in kept
    )
