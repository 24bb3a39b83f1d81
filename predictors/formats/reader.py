"""What a reader is, and what it hands over."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from predictors.domain.errors import InputError
from predictors.domain.notes import ASSUMED_VERSION, Note
from predictors.formats.source import Source

# Scores: a reader knows its tool's file, knows a kind of table, or could read the file as any table.
CERTAIN = 100
LIKELY = 50
POSSIBLE = 10


class Call(NamedTuple):
    """What a method said of one protein. Without a `label` it is no call, and `labels` is the word that said so."""

    label: str | None
    labels: str | None

    @classmethod
    def of(cls, *labels: str) -> "Call":
        """The first label is the main one. No labels is no call."""
        return cls(labels[0], "|".join(sorted(set(labels)))) if labels else cls(None, None)


class CodedCalls(NamedTuple):
    """One method's calls on the proteins of a chunk: protein `n` got `distinct[codes[n]]`."""

    codes: Any  # a numpy array of integers
    distinct: Sequence[Call]


class Record(NamedTuple):
    line: int | None
    values: str  # everything that the file says of the protein, to tell a repeat from a conflict


@dataclass
class Chunk:
    """Some consecutive proteins of a file."""

    ids: Any  # a pyarrow array of strings
    calls: Sequence[CodedCalls]  # one per method, then one per further question
    records: Callable[[], Sequence[Record]]  # slow, and asked for only to explain a fault or a repeated id
    aliases: Any = None  # a pyarrow array: each protein's other ids, separated by spaces, semicolons or bars
    file: str | None = None  # where chunks come from several files
    scores: Callable[[], Any] | None = None  # makes a pyarrow table, with a column for each class

    @classmethod
    def of(cls, ids: Sequence[str], *methods: Sequence[Call]) -> "Chunk":
        """A chunk from plain lists: the ids, and each method's calls."""
        from predictors.formats.arrays import coded, strings

        def records() -> list[Record]:
            return [Record(None, repr(calls)) for calls in zip(*methods, strict=True)]

        return cls(strings(ids), [CodedCalls(*coded(calls)) for calls in methods], records)


class MadeBy(NamedTuple):
    """The tool behind one method of a pipeline's file."""

    predictor: str
    version: str | None = None
    mode: str | None = None


@dataclass
class RunFacts:
    """What the user asked of a file, and what the reader has learnt of the run that made it."""

    columns: Collection[str] | None = None
    options: Mapping[str, str] = field(default_factory=dict)
    wants_scores: bool = False
    methods: Sequence[str] = ()  # the columns of a plain table, or a pipeline's tools; one tool's file has none
    made_by: Mapping[str, MadeBy] = field(default_factory=dict)  # by method
    further: Sequence[str] = ()  # the slugs of the schemes that a tool answers with labels of their own
    unlisted: Sequence[Call] = ()  # where only hits are listed, each method's call on the other proteins
    version: str | None = None
    mode: str | None = None
    experimental: bool = False
    numbered: bool = False
    cuts_ids_at: int | None = None
    notes: list[Note] = field(default_factory=list)

    def state(self, *, version: str | None = None, mode: str | None = None) -> None:
        """Records what a banner says. Runs that were joined into one file must agree."""
        for what, old, new in (("version", self.version, version), ("mode", self.mode, mode)):
            if old and new and old != new:
                raise InputError(f"the file joins runs of {what} {old} and {what} {new}; split it")
        self.version = self.version or version
        self.mode = self.mode or mode

    def assume(self, implied: Mapping[str, str | None]) -> None:
        """Takes the version and the mode that a file's layout implies, where no banner has stated them.

        Under "or" is another version that writes the same layout.
        """
        if not self.version and (other := implied.get("or")):
            message = f"The file does not state its version. {implied['version']} is assumed, though {other} fits too."
            self.notes.append(Note(ASSUMED_VERSION, message))
        self.version, self.mode = self.version or implied.get("version"), self.mode or implied.get("mode")

    def option(self, name: str, choices: Sequence[str]) -> str:
        """The first choice is the default."""
        value = self.options.get(name, choices[0]).strip().lower()
        if value not in choices:
            raise InputError(f"the option {name} is '{value}', and must be one of: {', '.join(choices)}")
        return value


class Reader(Protocol):
    """The object that an entry point in the group `protcensus.readers` names."""

    @property
    def name(self) -> str:
        """The tool's name, as people write it."""

    def score(self, head: str) -> int:
        """How sure it is, from 0 to `CERTAIN`, that a file which starts with this text is its own."""

    def read(self, source: Source, run: RunFacts) -> Iterable[Chunk] | Mapping[str, int]:
        """The proteins in the order of the file or, where it has only totals, the count of each label."""
