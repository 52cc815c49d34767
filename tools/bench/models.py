"""How long a user's model takes to read and to get its levels of detail."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from tools.bench.objects import write_knot
from tools.bench.report import Row
from tools.bench.timing import seconds
from vkcity.formats.models.reader import read_model
from vkcity.model.imported import ModelFile

KNOTS = {(250, 40): 1.0, (1250, 200): 5.0}  # Quads along and around, and the most seconds.


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--model", type=Path, help="your own, in place of two knots")


def measure(options: Namespace) -> Iterator[Row]:
    if options.model:
        yield _loading(options.model, options.rounds)
        return
    with TemporaryDirectory() as folder:
        for quads, budget in KNOTS.items():
            yield _loading(write_knot(Path(folder) / "knot.glb", *quads), options.rounds, budget)


def _loading(path: Path, rounds: int, budget: float | None = None) -> Row:
    chains = []
    times = [seconds(lambda: chains.append(ModelFile(read_model(path)).chain)) for _ in range(rounds)]
    whole, *coarser = (f"{len(level.part.triangles):,}" for level in chains[0])
    return Row(f"{whole} triangles", median(times), "s", at_most=budget, detail=f"then {'; '.join(coarser)}")
