"""How a tool's text output is described: a pattern for a record, and what else may stand between records."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from predictors.domain.errors import InputError
from predictors.domain.matrix import spelling
from predictors.formats.labels import PLACEHOLDERS
from predictors.formats.reader import CERTAIN, Call, Chunk, Run
from predictors.formats.source import Source
from predictors.formats.tables.table import Header, find_header, plain, shown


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


@dataclass(frozen=True)
class Columns:
    """A tool's table by its plain headings, for when a spreadsheet, R or pandas has moved or numbered its columns.

    With any further column it is the user's own table, and may hold several methods.
    """

    layout: Layout
    id: str
    label: str
    # A pattern for the heading that shows the table to be this tool's, and one for those that may stand beside it.
    telling: str
    others: str
    implies: Callable[[Sequence[str]], Facts] = lambda headings: {}

    def header(self, head: str) -> Header | None:
        return find_header(head, self._fits)

    def read(self, source: Source, header: Header, run: Run) -> Iterator[Chunk]:
        from predictors.formats.tables.columns import read_cells

        above = "\n".join(source.head.split("\n", header.line)[: header.line - 1])
        for pattern, facts in self.layout.banners.items():
            if banner := re.search(pattern, above, re.MULTILINE):
                run.state(**facts(banner))
        names = list(map(plain, header.names))
        implied = self.implies(header.names)
        run.version, run.mode = run.version or implied.get("version"), run.mode or implied.get("mode")
        ids, labels = (self._places(pattern, names)[0] for pattern in (self.id, self.label))
        for cells in read_cells(source, header, ids, [labels]):
            yield cells.chunk([cells.calls(cells.columns[labels], self._call)], unread=None if names[0] else 0)

    def _call(self, cell: str) -> Call:
        if not cell or spelling(cell) in PLACEHOLDERS:
            raise InputError("the row has no prediction")
        return self.layout.call(cell.partition(" (")[0])

    def _fits(self, names: Sequence[str]) -> bool:
        known = rf"{self.id}|{self.label}|{self.telling}|{self.others}|(?:unnamed\d+)?"
        once = all(len(self._places(pattern, names)) == 1 for pattern in (self.id, self.label))
        return once and bool(self._places(self.telling, names)) and len(self._places(known, names)) == len(names)

    @staticmethod
    def _places(pattern: str, names: Sequence[str]) -> list[int]:
        return [at for at, name in enumerate(names) if re.fullmatch(pattern, name)]


@dataclass(frozen=True)
class Tool:
    """A reader for the first of its layouts whose mark the file has or, failing those, for its `columns`."""

    name: str
    # Every file of the tool has one of these in its head, in lower case. They spare other files the patterns.
    words: Sequence[str]
    layouts: Sequence[Layout]
    columns: Sequence[Columns] = ()

    def score(self, head: str) -> int:
        lower = head.lower()
        if not any(word in lower for word in self.words):
            return 0
        return CERTAIN if self._layout(head) or any(columns.header(head) for columns in self.columns) else 0

    def read(self, source: Source, run: Run) -> Iterator[Chunk]:
        from predictors.formats.scanning import Scanner

        layout = self._layout(source.head)
        if layout is None:
            for columns in self.columns:
                if header := columns.header(source.head):
                    return columns.read(source, header, run)
            raise InputError(f"the file does not start as the output of {self.name} does")
        return Scanner(self.name, layout, source, run).chunks()

    def _layout(self, head: str) -> Layout | None:
        return next((layout for layout in self.layouts if re.search(layout.mark, head, re.MULTILINE)), None)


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
