"""Progress on standard error: a bar in a terminal, and now and then a line in a log."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

LOG_SECONDS = 5.0


@contextmanager
def counting(total: int, done: int = 0) -> Iterator[Callable[[], None]]:
    """Show progress through `total` frames. Yields the function to call after each."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console, next_line = Console(stderr=True), 0.0
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=console, disable=not console.is_terminal) as bar:
        task = bar.add_task("Frames", total=total, completed=done)

        def advance() -> None:
            nonlocal done, next_line
            done += 1
            bar.advance(task)
            if not console.is_terminal and (monotonic() >= next_line or done == total):
                print(f"Frame {done:,} of {total:,}", file=sys.stderr, flush=True)
                next_line = monotonic() + LOG_SECONDS

        yield advance
