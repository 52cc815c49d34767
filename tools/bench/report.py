"""Measured values beside their targets."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass


@dataclass(frozen=True)
class Row:
    name: str
    value: float
    unit: str
    at_least: float | None = None
    at_most: float | None = None
    detail: str = ""

    @property
    def met(self) -> bool | None:
        """None for a row with no target."""
        if self.at_least is not None:
            return bool(self.value >= self.at_least)
        return None if self.at_most is None else bool(self.value <= self.at_most)

    def __str__(self) -> str:
        bounds = {"at least": self.at_least, "at most": self.at_most}
        target = "".join(f"{words} {bound:g}" for words, bound in bounds.items() if bound is not None)
        verdict = {True: "met", False: "MISSED", None: ""}[self.met]
        return f"{self.name:38}{self.value:8.2f} {self.unit:9} {target:14}{verdict:8}{self.detail}".rstrip()


def report(rows: Iterable[Row], as_json: bool) -> bool:
    """Print each row as it comes, or all as JSON at the end. True if none missed its target."""
    measured = []
    for row in rows:
        measured.append(row)
        if not as_json:
            print(row, flush=True)
    if as_json:
        print(json.dumps([asdict(row) | {"met": row.met} for row in measured], indent=2))
    return all(row.met is not False for row in measured)
