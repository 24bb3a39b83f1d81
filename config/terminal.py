"""Text for a terminal. Whatever came from a file or a server goes through `printable`."""

import json
import shutil
import textwrap
from collections.abc import Collection, Iterable, Sequence

WIDEST_TEXT = 120


def printable(text: str) -> str:
    """Control characters are shown as escapes, so that a label cannot move the cursor or recolour the screen."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def print_json(document: object) -> None:
    print(json.dumps(document, indent=2, allow_nan=False))


def print_text(text: str, label: str = "") -> None:
    """A paragraph, wrapped to hang under its label."""
    width = max(min(shutil.get_terminal_size((WIDEST_TEXT, 0)).columns, WIDEST_TEXT), 40)
    hanging = " " * len(label)
    wrapper = textwrap.TextWrapper(width, label, hanging, break_long_words=False, break_on_hyphens=False)
    print(wrapper.fill(printable(text)))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], numbers: Collection[int] = ()) -> None:
    """The columns at the positions in `numbers` are aligned to the right."""
    cells = [[printable(str(cell)) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    for row in cells:
        padded = (cell.rjust(widths[at]) if at in numbers else cell.ljust(widths[at]) for at, cell in enumerate(row))
        print("  ".join(padded).rstrip())
