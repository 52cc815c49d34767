"""Tables on the terminal."""

import sys
from collections.abc import Iterable, Sequence
from typing import TextIO

PIPED_WIDTH = 1000  # So that a script reads each row as one line.


def print_table(
    rows: Iterable[Sequence[str]],
    headings: Sequence[str] = (),
    *,
    numeric: bool = False,
    file: TextIO | None = None,
) -> None:
    """With `numeric`, every column but the first is set to the right. Cells are text, never markup."""
    from rich.console import Console
    from rich.table import Table

    table = Table(*headings, box=None, show_header=bool(headings), pad_edge=False)
    for row in rows:
        table.add_row(*row)
    for column in table.columns[1:]:
        column.justify, column.overflow = "right" if numeric else "left", "fold"
    file = file or sys.stdout
    width = None if file.isatty() else PIPED_WIDTH
    Console(file=file, width=width, markup=False, emoji=False, highlight=False).print(table)
