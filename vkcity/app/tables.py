"""Tables and users' text on the terminal."""

import re
import sys
from collections.abc import Iterable, Sequence
from typing import TextIO

PIPED_WIDTH = 1000  # So that a script reads each row as one line.
# Control characters, line separators, marks that reorder a line, and the bytes of a name that is not UTF-8.
UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")

Row = Sequence[str]


def printable(text: str) -> str:
    """The text on one line, with control characters written as backslash escapes."""
    return UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def print_table(
    rows: Iterable[Row], headings: Row = (), *, numeric: bool = False, file: TextIO | None = None
) -> None:
    """With `numeric`, every column but the first is right-aligned. Cells are text, never markup."""
    from rich.console import Console
    from rich.table import Table

    table = Table(*map(printable, headings), box=None, show_header=bool(headings), pad_edge=False)
    for row in rows:
        table.add_row(*map(printable, row))
    for column in table.columns[1:]:
        column.justify, column.overflow = "right" if numeric else "left", "fold"
    file = file or sys.stdout
    width = None if file.isatty() else PIPED_WIDTH
    Console(file=file, width=width, markup=False, emoji=False, highlight=False).print(table)
