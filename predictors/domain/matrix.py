"""A confusion matrix as a value."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from msgspec import Struct

from predictors.domain.errors import InputError
from predictors.domain.grouping import sums

NO_CALL = "no call"
# Files write both with a bar. In a row of a matrix it joins classes of which a call means one, whereas in a
# protein's own labels it joins those that all hold.
ONE_OF = ALL_OF = "|"
MAX_CLASSES = 100
MAX_COUNT = 10**12


def is_integer(text: str) -> bool:
    return text.removeprefix("-").isdecimal()


@lru_cache(maxsize=4096)
def spelling(name: str) -> str:
    """The form in which names are compared: letter case, spaces and underscores do not count.

    As in pandas, which writes one label in all these ways, `True`, `1` and `1.0` are the same.
    """
    plain = "".join(name.replace("_", " ").casefold().split())
    whole = plain.removesuffix(".0")
    return whole if is_integer(whole) else {"true": "1", "false": "0"}.get(plain, plain)


class ChangedCell(Struct):
    predicted: str
    observed: str
    before: int
    after: int


@dataclass(frozen=True)
class Matrix:
    """A confusion matrix.

    `counts[p][o]` benchmark proteins were predicted as `predicted[p]` and observed as `observed[o]`.
    It need not be square, and a row named `NO_CALL` holds the proteins that the tool gave no call.
    A protein that is observed in `k` classes is `1/k` of each of those columns. `several` counts such proteins, by
    their classes joined with `ALL_OF`.
    """

    predicted: tuple[str, ...]
    observed: tuple[str, ...]
    counts: tuple[tuple[int, ...], ...]
    several: Mapping[str, int] = field(default_factory=dict, hash=False)
    # A table's reader takes no percentages for counts, whereas bare numbers might be either.
    surely_counts: bool = field(default=False, compare=False)

    def __post_init__(self) -> None:
        _check_names("predicted", self.predicted, [name for name in self.predicted if name != NO_CALL])
        _check_names("observed", self.observed, self.observed)
        if NO_CALL in self.observed:
            raise InputError(f"'{NO_CALL}' is a prediction, not an observed class: is the matrix the wrong way round?")
        if len(self.counts) != len(self.predicted):
            raise InputError(
                f"the matrix names {len(self.predicted)} predicted classes but has {len(self.counts)} rows"
            )
        for name, row in self.rows.items():
            if len(row) != len(self.observed):
                raise InputError(f"row '{name}' has {len(row)} counts for {len(self.observed)} observed classes")
            for count in row:
                if count < 0:
                    raise InputError(f"row '{name}' has a negative count, {count}")
                if count > MAX_COUNT:
                    raise InputError(f"row '{name}' has a count above the limit of {MAX_COUNT:,}")
        if not self.total:
            raise InputError("every count in the matrix is zero")
        if self.several:
            self._check_several()

    def _check_several(self) -> None:
        room: dict[str, float] = dict(self.class_sizes)
        for joined, count in self.several.items():
            names = joined.split(ALL_OF)
            if not 2 <= len(room.keys() & names) == len(names) or count < 1:
                raise InputError(f"'{joined}' = {count} is no count of proteins in several of the observed classes")
            for name in names:
                room[name] -= count / len(names)
        # Rounding may take up to one protein from a column.
        if full := [name for name, left in room.items() if left <= -1]:
            raise InputError(f"the proteins in several classes add up to more than the matrix has of '{full[0]}'")

    @classmethod
    def of(
        cls,
        predicted: Iterable[str],
        observed: Iterable[str],
        counts: Iterable[Iterable[int]],
        several: Mapping[str, int] | None = None,
        surely_counts: bool = False,
    ) -> "Matrix":
        return cls(
            tuple(map(_no_call_spelled_once, predicted)),
            tuple(map(_no_call_spelled_once, observed)),
            tuple(tuple(map(int, row)) for row in counts),
            dict(several or {}),
            surely_counts,
        )

    @classmethod
    def from_cells(
        cls, cells: Mapping[tuple[str, str], int], predicted: Sequence[str] = (), observed: Sequence[str] = ()
    ) -> "Matrix":
        """A matrix from (predicted, observed) counts. The names given come first, whether they have counts or not."""
        rows = dict.fromkeys([*predicted, *(row for row, _ in cells)])
        columns = dict.fromkeys([*observed, *(column for _, column in cells)])
        return cls.of(rows, columns, [[cells.get((row, column), 0) for column in columns] for row in rows])

    @property
    def rows(self) -> dict[str, tuple[int, ...]]:
        """The counts, by what was predicted."""
        return dict(zip(self.predicted, self.counts, strict=True))

    @property
    def total(self) -> int:
        return sum(map(sum, self.counts))

    @property
    def class_sizes(self) -> dict[str, int]:
        """The benchmark's proteins of each observed class."""
        return dict(zip(self.observed, map(sum, zip(*self.counts, strict=True)), strict=True))

    def cells(self) -> dict[tuple[str, str], int]:
        return {(row, name): own[at] for row, own in self.rows.items() for at, name in enumerate(self.observed)}

    def changed_from(self, earlier: "Matrix") -> list[ChangedCell]:
        before, after = earlier.cells(), self.cells()
        cells = (ChangedCell(*cell, before.get(cell, 0), after.get(cell, 0)) for cell in after | before)
        return [cell for cell in cells if cell.before != cell.after]

    def renamed(self, row: Callable[[str], str], column: Callable[[str], str]) -> "Matrix":
        """Rows, or columns, that get the same name are added up."""
        rows = {name: name if name == NO_CALL else row(name) for name in self.predicted}
        cells = sums(((rows[called], column(observed)), count) for (called, observed), count in self.cells().items())
        several = {ALL_OF.join(map(column, names.split(ALL_OF))): count for names, count in self.several.items()}
        # Where columns merge, a protein's fractions no longer follow from its classes.
        merges = len(set(map(column, self.observed))) < len(self.observed)
        return replace(Matrix.from_cells(cells), several={} if merges else several)

    def to_json(self) -> dict[str, object]:
        return {
            "predicted": list(self.predicted),
            "observed": list(self.observed),
            "counts": [list(row) for row in self.counts],
        } | ({"several": dict(self.several)} if self.several else {})


def _no_call_spelled_once(name: str) -> str:
    return NO_CALL if spelling(name) == spelling(NO_CALL) else name


def _check_names(axis: str, names: Sequence[str], classes: Sequence[str]) -> None:
    if not 2 <= len(classes) <= MAX_CLASSES:
        raise InputError(f"a matrix needs 2 to {MAX_CLASSES} {axis} classes, and this one has {len(classes)}")
    if not all(map(spelling, names)):
        raise InputError(f"one of the matrix's {axis} classes has no name")
    name, times = Counter(map(spelling, names)).most_common(1)[0]
    if times > 1:
        twice = next(written for written in names if spelling(written) == name)
        raise InputError(f"the matrix names the {axis} class '{twice}' twice")
