"""How a tool's text output is described: a pattern for a record, and what else may stand between records."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import cast

from predictors.domain.errors import InputError
from predictors.domain.matrix import spelling
from predictors.formats.labels import PLACEHOLDERS
from predictors.formats.reader import CERTAIN, Call, Chunk, Reader, RunFacts
from predictors.formats.source import Source
from predictors.formats.tables.table import Header, find_header, plain, possible_headers, shown


def id_without(results: str) -> str:
    """A pattern for an id, which may be a whole FASTA header.

    No later word of it starts `results`, or a record without its line feed would be part of the next one's id.
    """
    return rf" *+(?P<id>[^\s#]\S*+(?:|(?: ++(?!{results})\S++)+?))"  # the empty choice is quicker than a lazy loop


# Pieces of patterns. Pasting turns tabs into spaces.
ID = id_without(r"\d[.,]\d{3,}+ ++\d")
GAP = r"[ \t]++"
SCORE = r"[-\d][-+\d.,eE]*+"
END = r"[ \t]*+\n"
# The gap before a label. After a plain one, the last word of a long id would pass for the label if that cell is empty.
LABEL_GAP = rf"(?: *+\t|{GAP}(?!(?<= )[^\t\n]*+\t *\t))"

Facts = Mapping[str, str | None]  # of "version" and "mode"


@dataclass(frozen=True)
class Layout:
    """One way in which a tool prints its results. In every pattern `^` matches at the start of any line.

    A line that is not part of a record, blank, a `#` comment or `other` is an error, so no protein is ever skipped.
    """

    # Found in the head of the files with this layout. The lines above it are skipped as a title.
    mark: str
    # Matches one protein, from the start of a line through a line feed; or makes such a pattern from the head.
    # The group `id` is the id. The other named groups, unless they start with "_", are the arguments of `call`.
    record: str | Callable[[str], str]
    call: Callable[..., Call]
    # Found only in records. Any line between records that has it is a broken record, and an error.
    clue: str
    # The first line of a record that has several.
    starts: str | None = None
    other: str | None = None
    # What the lines between records state, and what the head implies where they state nothing.
    banners: Mapping[str, Callable[[re.Match[str]], Facts]] = field(default_factory=dict)
    implies: Callable[[str], Facts] = lambda head: {}
    # Lines that open and close a run, where a file cut between two records can be told by them.
    brackets: tuple[str, str] | None = None
    cuts_ids_at: int | None = None
    # The mark is the header of a tab-separated table, which may have been saved again as CSV.
    is_table: bool = False
    # Gives each class and its score, from the head and the text of a record after its id.
    scores: Callable[[str, str], Iterable[tuple[str, str]]] | None = None
    # The call on the proteins that were run but have no record, in a file that lists only hits.
    unlisted: Call | None = None


@dataclass(frozen=True)
class Table:
    """A reader of a table that is known by its header. `rows` reads it from there."""

    name: str
    header: Callable[[str], Header | None]  # finds it in the head of a file
    rows: Callable[[Source, Header, RunFacts], Iterable[Chunk] | Mapping[str, int]]
    example: str  # of a header, for the refusal of a file that has none
    certainty: int = CERTAIN

    def score(self, head: str) -> int:
        return self.certainty if self.header(head) else 0

    def read(self, source: Source, run: RunFacts) -> Iterable[Chunk] | Mapping[str, int]:
        if header := self.header(source.head):
            return self.rows(source, header, run)
        raise InputError(f"the table has no header such as '{self.example}'")


def headed(*headings: str) -> Callable[[str], Header | None]:
    """The `header` of a table that has all these headings."""
    return lambda head: find_header(head, set(map(plain, headings)).issubset)


@dataclass(frozen=True)
class Columns:
    """A reader of a tool's table by its plain headings, wherever a spreadsheet, R or pandas has put its columns.

    With any further column it is the user's own table, and may hold several methods.
    """

    id: str
    label: str
    call: Callable[[str], Call]
    # A pattern for the heading that shows the table to be this tool's, and one for those that may stand beside it.
    telling: str
    others: str
    banners: Mapping[str, Callable[[re.Match[str]], Facts]] = field(default_factory=dict)
    implies: Callable[[Header], Facts] = lambda header: {}
    scores: Mapping[str, str] = field(default_factory=dict)  # the class under each plain heading
    name: str = ""

    def score(self, head: str) -> int:
        return CERTAIN if any(map(self._fits, possible_headers(head))) else 0

    def read(self, source: Source, run: RunFacts) -> Iterator[Chunk]:
        from predictors.formats.tables.columns import ProteinRows

        header = next(filter(self._fits, possible_headers(source.head)))
        above = "\n".join(source.head.split("\n", header.line)[: header.line - 1])
        for pattern, facts in self.banners.items():
            if banner := re.search(pattern, above, re.MULTILINE):
                run.state(**facts(banner))
        run.assume(self.implies(header))
        (ids,), label = header.places(self.id), header.places(self.label)
        scores = {self.scores[name]: at for at, name in enumerate(header.headings) if name in self.scores}
        numbers = None if header.headings[0] else 0
        rows = ProteinRows(
            header, ids, label, lambda cells: [cells.calls(label, self._call)], scores=scores, unread=numbers
        )
        return rows.chunks(source)

    def _call(self, cell: str) -> Call:
        if not cell or spelling(cell) in PLACEHOLDERS:
            raise InputError("the row has no prediction")
        return self.call(cell.partition(" (")[0])

    def _fits(self, header: Header) -> bool:
        known = rf"{self.id}|{self.label}|{self.telling}|{self.others}|(?:unnamed\d+)?"
        once = all(len(header.places(pattern)) == 1 for pattern in (self.id, self.label))
        return once and bool(header.places(self.telling)) and len(header.places(known)) == len(header.names)


@dataclass(frozen=True)
class Tool:
    """A reader for the first of its layouts whose mark the file has or, failing those, the first of its `others`."""

    name: str
    # Every file of the tool has one of these in its head, in lower case. They spare other files the patterns.
    words: Sequence[str]
    layouts: Sequence[Layout]
    others: Sequence[Reader] = ()

    def score(self, head: str) -> int:
        lower = head.lower()
        if not any(word in lower for word in self.words):
            return 0
        return CERTAIN if self._layout(head) or any(other.score(head) for other in self.others) else 0

    def read(self, source: Source, run: RunFacts) -> Iterable[Chunk]:
        from predictors.formats.scanning import Scanner

        if layout := self._layout(source.head):
            return Scanner(self.name, layout, source, run).chunks()
        for other in self.others:
            if other.score(source.head):
                return cast(Iterable[Chunk], other.read(source, run))
        raise InputError(f"the file does not start as the output of {self.name} does")

    def _layout(self, head: str) -> Layout | None:
        return next((layout for layout in self.layouts if re.search(layout.mark, head, re.MULTILINE)), None)


def named_scores(pattern: str) -> Callable[[str, str], list[tuple[str, str]]]:
    """The `scores` of a layout whose records name their classes. The pattern's groups are a class and its score."""
    return lambda head, record: re.findall(pattern, record, re.MULTILINE)


def one_of(spellings: Mapping[str, str | None]) -> Callable[[str], Call]:
    """A `call` for a closed vocabulary: each way the tool writes a label, and that label, or None for no call."""
    calls = {spelling(text): Call.of(label) if label else Call.of() for text, label in spellings.items()}

    def call(text: str) -> Call:
        if spelling(text) not in calls:
            raise InputError(f"{shown(text)} is not one of this tool's labels ({', '.join(spellings)})")
        return calls[spelling(text)]

    return call


def line_with(mark: str, head: str) -> str:
    """The first line in which a pattern, known to be in the head, is found."""
    found = re.search(rf"^.*?(?:{mark}).*", head, re.MULTILINE)
    return found[0] if found else ""
