"""`vkcity compare`."""

import math
import sys
from pathlib import Path
from typing import Annotated, NamedTuple

from typer import Argument, Option

from vkcity.app.commands import options
from vkcity.app.tables import print_table
from vkcity.errors import Error
from vkcity.formats.captures import StoredCapture, read_capture

# A pass can fail the comparison only if it takes this share of the frame: smaller ones are mostly noise.
LEAST_SHARE = 0.1
FAIL_HELP = "Exit with 1 if B's frame, or a pass that is a tenth of it, is slower by more than this."

FailOver = Annotated[float | None, Option(metavar="PERCENT", min=0, callback=options.finite, help=FAIL_HELP)]


class Change(NamedTuple):
    name: str
    before: float
    after: float

    @property
    def percent(self) -> float:
        if self.before == 0:
            return math.inf if self.after else 0.0
        return (self.after - self.before) * 100 / self.before

    def row(self) -> list[str]:
        percent = "new" if math.isinf(self.percent) else f"{self.percent:+.1f}%"
        return [self.name, f"{self.before:.2f}", f"{self.after:.2f}", percent]


def compare(
    first: Annotated[Path, Argument(metavar="A.json", help="The earlier capture, from `bench --json`.")],
    second: Annotated[Path, Argument(metavar="B.json", help="The later capture.")],
    fail_over: FailOver = None,
) -> None:
    """Compare two captures, pass by pass."""
    a, b = read_capture(first), read_capture(second)
    for condition in ("scene", "device", "size", "frames"):
        if (before := getattr(a, condition)) != (after := getattr(b, condition)):
            print(f"Note: the captures differ in {condition}: {before} and {after}.", file=sys.stderr)
    frame = Change("frame", a.frame_ms.mean, b.frame_ms.mean)
    passes = [Change(name, a.passes.get(name, 0), b.passes.get(name, 0)) for name in a.passes | b.passes]
    rows = [change.row() for change in (frame, *_other_totals(a, b))]
    rows += [change._replace(name=f"  {change.name}").row() for change in passes]
    print_table(rows, ["ms", "A", "B", "change"], numeric=True)
    if fail_over is not None:
        # A new or renamed pass has no percentage. What it costs shows in the frame.
        significant = [
            change for change in passes if change.before and change.after >= LEAST_SHARE * frame.after
        ]
        slower = [f"{c.name} {c.percent:+.1f}%" for c in (frame, *significant) if c.percent > fail_over]
        if slower:
            raise Error(f"{second} is more than {fail_over:g}% slower than {first}: {', '.join(slower)}.")


def _other_totals(a: StoredCapture, b: StoredCapture) -> list[Change]:
    changes = []
    if a.frame_ms.p99 and b.frame_ms.p99:
        changes.append(Change("frame, p99", a.frame_ms.p99, b.frame_ms.p99))
    if a.cpu_ms and b.cpu_ms:
        changes.append(Change("Python", a.cpu_ms.mean, b.cpu_ms.mean))
    return changes
