"""One method's calls on a set of proteins."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, TypedDict

from predictors.domain.errors import InputError
from predictors.domain.grouping import sums
from predictors.domain.matrix import spelling
from predictors.domain.notes import ASSUMED_VERSION, Note
from predictors.domain.schemes import Scheme
from predictors.domain.versions import same_version
from predictors.formats.reader import Call

if TYPE_CHECKING:
    import pyarrow as pa

PLACEHOLDER_NOTE = "no-call-words"
FACTS = ("format", "name", "predictor", "version", "mode", "experimental", "numbered", "file")
# The metadata of a table whose set is `numbered`.
NUMBERED = {b"numbered": b"yes"}


class LabelTotals(TypedDict):
    label_counts: dict[str, int]
    combination_counts: dict[str, int]


@dataclass(eq=False)
class CallSet:
    """The counts are at hand; the rows, which may be millions, are read when asked for.

    The methods that touch rows import `storage` when called, so that counting alone needs no pyarrow.
    """

    format: str
    name: str
    proteins: int
    label_counts: dict[str, int]  # each called protein once, under its main label
    combination_counts: dict[str, int]  # by all of a protein's labels, sorted and joined by "|"
    predictor: str | None = None
    version: str | None = None
    mode: str | None = None
    experimental: bool = False
    has_ids: bool = True
    numbered: bool = False  # the ids are numbers under no heading, as R and pandas give to rows
    file: str | None = None
    cuts_ids_at: int | None = None
    placeholders: dict[str, int] = field(default_factory=dict)  # words such as NA that were read as no call
    notes: list[Note] = field(default_factory=list)
    # Gives the columns `id`, `key`, `label`, `labels` and `aliases`. A counts table has no rows.
    batches: Callable[[], Iterator["pa.RecordBatch"]] = field(default=lambda: iter(()), repr=False)
    further: dict[str, LabelTotals] = field(default_factory=dict)  # by each scheme that has labels of its own
    scores: "pa.Table | None" = field(default=None, repr=False)  # row for row; only when asked for, and never stored

    @classmethod
    def counted(cls, counts: Mapping[Call, int], *, notes: Iterable[Note] = (), **facts: Any) -> "CallSet":
        words = _largest_first({labels: count for (label, labels), count in counts.items() if labels and not label})
        notes = _with_placeholder_note(notes, words)
        return cls(proteins=sum(counts.values()), placeholders=words, notes=notes, **label_totals(counts), **facts)

    @classmethod
    def from_table(cls, table: "pa.Table", *, format: str, name: str, **facts: Any) -> "CallSet":
        """Calls from the columns `id` and `label`.

        `key`, `labels` and `aliases` are filled in if absent; others are kept.
        """
        from predictors.formats import storage

        table = storage.completed(table)
        batches = table.to_batches(storage.BATCH_ROWS)
        return cls.counted(storage.count_calls(batches), format=format, name=name, batches=batches.__iter__, **facts)

    @classmethod
    def load(cls, file: Path | BinaryIO) -> "CallSet":
        from predictors.formats import storage

        facts, rows = storage.read(file)
        return cls(**{**facts, "notes": [Note(**note) for note in facts["notes"]]}, batches=rows)

    @property
    def uncalled(self) -> int:
        return self.proteins - sum(self.label_counts.values())

    def as_version(self, number: str) -> "CallSet":
        """These calls under the user's version, if the file's was only assumed and has the same first number."""
        notes = [note for note in self.notes if note.code != ASSUMED_VERSION]
        is_family = number.lstrip("vV").partition(".")[0] == (self.version or "").partition(".")[0]
        return replace(self, version=number, notes=notes) if is_family and notes != self.notes else self

    def answering(self, scheme: Scheme) -> "CallSet":
        """The calls that answer a scheme: those of a further question that it covers, or else these."""
        slug = scheme.source_among(self.further)
        if slug is None:
            return self

        def rows() -> Iterator["pa.RecordBatch"]:
            for batch in self.batches():
                names = ["id", "key", "label", "labels", "aliases"]
                yield batch.select(["id", "key", f"{slug}.label", f"{slug}.labels", "aliases"]).rename_columns(names)

        notes = _with_placeholder_note(self.notes, {})
        return replace(self, **self.further[slug], further={}, placeholders={}, notes=notes, batches=rows)

    def with_further(self, slug: str, other: "CallSet") -> "CallSet":
        """These calls, with others on the same rows as their answer to a further question."""

        def rows() -> Iterator["pa.RecordBatch"]:
            for ours, theirs in zip(self.batches(), other.batches(), strict=True):
                yield ours.append_column(f"{slug}.label", theirs["label"]).append_column(
                    f"{slug}.labels", theirs["labels"]
                )

        totals = LabelTotals(label_counts=other.label_counts, combination_counts=other.combination_counts)
        return replace(self, further={**self.further, slug: totals}, batches=rows)

    def only(self, rows: "pa.Table", note: Note) -> "CallSet":
        """These calls on some rows of their `table`, with a note that says which."""
        from predictors.formats import storage

        batches = rows.to_batches(storage.BATCH_ROWS)
        further = {slug: label_totals(storage.count_calls(batches, f"{slug}.")) for slug in self.further}
        facts = {fact: getattr(self, fact) for fact in FACTS}
        return CallSet.from_table(rows, notes=[*self.notes, note], further=further, **facts)

    def check_made_by(self, predictor: str, version: str) -> None:
        """Refuses a predictor or a version that the file itself contradicts. Either may be empty, for unstated."""
        other_tool = predictor and self.predictor and predictor != self.predictor
        if other_tool or (version and self.version and not same_version(version, self.version)):
            made_by, given = f"{self.name} {self.version or ''}".strip(), "@".join(filter(None, (predictor, version)))
            raise InputError(f"the file is from {made_by}, not from {given}")

    def with_own_labels(self, labels: Iterable[str]) -> "CallSet":
        """These calls, with `None`, `NA` or `-` as a label wherever it is one of the method's own."""
        own = set(map(spelling, labels))
        words = {word: count for word, count in self.placeholders.items() if spelling(word) in own}
        if not words:
            return self
        others = {word: count for word, count in self.placeholders.items() if word not in words}

        def rows() -> Iterator["pa.RecordBatch"]:
            from predictors.formats import storage

            return (storage.with_words_as_labels(batch, list(words)) for batch in self.batches())

        return replace(
            self,
            label_counts=_largest_first(Counter(self.label_counts) + Counter(words)),
            combination_counts=_largest_first(Counter(self.combination_counts) + Counter(words)),
            placeholders=others,
            notes=_with_placeholder_note(self.notes, others),
            batches=rows,
        )

    def table(self) -> "pa.Table":
        from predictors.formats import storage

        return storage.as_table(self.batches()).replace_schema_metadata(NUMBERED if self.numbered else None)

    def write(self, file: Path | BinaryIO) -> None:
        from predictors.formats import storage

        facts = {name: value for name, value in vars(self).items() if name not in ("batches", "scores")}
        storage.write(file, {**facts, "notes": [note.to_json() for note in self.notes]}, self.batches())

    def digest(self) -> str:
        """The same for the same calls, whatever the order of the rows and the way the file was saved."""
        from predictors.formats import storage

        counts = sorted((spelling(label), count) for label, count in self.label_counts.items() if count)
        further = sorted(self.further)
        return storage.digest([self.mode, self.proteins, counts, *further], self.batches(), further)

    def to_json(self) -> dict[str, Any]:
        return {
            "format": self.format,
            "name": self.name,
            "version": self.version,
            "mode": self.mode,
            "proteins": self.proteins,
            "uncalled": self.uncalled,
            "labels": dict(self.combination_counts),
            "notes": [note.to_json() for note in self.notes],
        }


def label_totals(counts: Mapping[Call, int]) -> LabelTotals:
    """The called proteins by their main label, and by all their labels."""
    main = sums((label, count) for (label, _), count in counts.items() if label)
    combinations = sums((labels or label, count) for (label, labels), count in counts.items() if label)
    return {"label_counts": _largest_first(main), "combination_counts": _largest_first(combinations)}


def _largest_first(counts: Mapping[str, int]) -> dict[str, int]:
    return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))


def _with_placeholder_note(notes: Iterable[Note], words: Mapping[str, int]) -> list[Note]:
    notes = [note for note in notes if note.code != PLACEHOLDER_NOTE]
    if words:
        listed = ", ".join(f"'{word}' ({count:,})" for word, count in _largest_first(words).items())
        notes.append(Note(PLACEHOLDER_NOTE, f"Read as no call: {listed}."))
    return notes
