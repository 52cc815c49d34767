"""From a map file to its first frame, the frames of a large mapped town, and the cost of hard maps."""

import os
import subprocess
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory

from tools.bench import city, hard_maps
from tools.bench.calls.commands import seconds_to_run
from tools.bench.grid_city import SIZE, boxes_file
from tools.bench.made_town import write_geojson, write_osm
from tools.bench.peers.client import Peer
from tools.bench.report import Row
from tools.bench.timing import interleave
from vkcity import Error, Renderer, load_scene

EXTRACT_BUDGET_S, MANY_BUDGET_S = 5, 30
TOWN, MANY = 25_000, 100_000
PROPORTIONAL = 1.15  # The most that a footprint may cost among many, over its cost in the town.
HARD_BUDGET_S, HARD_BUDGET_MIB = 10, 1024
LINEAR = 1.3  # The most that a vertex or a footprint of a hard map may cost, over its cost in a quarter.
PARTS = ("load", "frames", "hard")


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--map", nargs="*", default=[], help="extracts as large as central Helsinki")
    parser.add_argument(
        "--hills", nargs=2, metavar=("MAP", "ELEVATION"), help="a town to set against the first --map"
    )
    parser.add_argument("--part", nargs="*", choices=PARTS, default=list(PARTS), help="only these")


def measure(options: Namespace) -> Iterator[Row]:
    def seconds(path: Path | str) -> float:
        return median(_seconds_to_render(path) for _ in range(options.rounds))

    for extract in options.map:
        _seconds_to_render(extract)  # Fills the caches of shaders and of bytecode.
        yield Row(Path(extract).name, seconds(extract), "s", at_most=EXTRACT_BUDGET_S)
    if options.hills:
        yield from _hills(*options.hills, options.map[:1], options.rounds)
    with TemporaryDirectory() as folder:
        town, few, many = (Path(folder) / name for name in ("town.osm.pbf", "few.geojson", "many.geojson"))
        if "hard" in options.part:
            yield from _hard(Path(folder))
        if {"load", "frames"} & set(options.part):
            write_osm(town, TOWN)
        if "frames" in options.part:
            yield from _frames(town, options.rounds)
        if "load" in options.part:
            write_geojson(few, TOWN)
            write_geojson(many, MANY)
            yield Row(f"{TOWN:,} buildings with streets", seconds(town), "s")
            yield Row(f"{TOWN:,} footprints", short := seconds(few), "s")
            yield Row(f"{MANY:,} footprints", long := seconds(many), "s", at_most=MANY_BUDGET_S)
            yield Row("time for each footprint", long / MANY / (short / TOWN), "x", at_most=PROPORTIONAL)


def _seconds_to_render(path: Path | str, *options: str) -> float:
    return seconds_to_run(["render", str(Path(path).absolute()), "-o", "first.jpg", *options])


def _hills(town: str, elevation: str, flat_towns: list[str], rounds: int) -> Iterator[Row]:
    """A town on its real ground: the time to its first frame, and its frames against a flat town's."""
    name, key = f"{Path(town).name} with elevation", f"city.elevation={Path(elevation).absolute()}"
    _, *seconds = (_seconds_to_render(town, "--set", key) for _ in range(rounds + 1))
    yield Row(name, median(seconds), "s", at_most=EXTRACT_BUDGET_S)
    for flat_town in flat_towns:
        with (
            Renderer(load_scene(town, {"city.elevation": elevation}), SIZE) as hilly,
            Renderer(load_scene(flat_town), SIZE) as flat,
        ):
            for view in ("street", "aerial"):
                times = interleave(
                    {"hilly": city.flight(hilly, view), "flat": city.flight(flat, view)}, rounds
                )
                own, other = fmean(times["hilly"]), fmean(times["flat"])
                unit, detail = f"x {Path(flat_town).name}", f"{own:.1f} ms against {other:.1f}"
                yield Row(f"{name}, {view}", own / other, unit, at_most=1, detail=detail)


def _hard(folder: Path) -> Iterator[Row]:
    cases = {
        "hall of 500 m": (hard_maps.hall(500, 12), "room"),
        "hall of 2 km": (hard_maps.hall(2000, 30), "room"),
        "100,000 jagged vertices": (hard_maps.jagged(100_000), "aerial"),
        "100,000 in deep spikes": (hard_maps.jagged(100_000, 200, 100), "aerial"),
        "heap of 2,000": (list(hard_maps.heap(2000)), "aerial"),
        "heap of 2,000, raised": (list(hard_maps.heap(2000, raised=True)), "aerial"),
        "lattice of 100 by 100": (list(hard_maps.lattice(100)), "aerial"),
        "2,000 in steps of 1 cm": (list(hard_maps.steps(2000)), "aerial"),
    }
    path, picture = folder / "hard.geojson", ["-o", str(folder / "hard.jpg")]
    for name, (buildings, view) in cases.items():
        hard_maps.write_buildings(path, buildings)
        for command, *options in (["info"], ["render", "--view", view, *picture]):
            seconds, mebibytes = _cost(command, str(path), *options)
            yield Row(f"{name}, {command}", seconds, "s of CPU", at_most=HARD_BUDGET_S)
            yield Row("  its peak memory", mebibytes, "MiB", at_most=HARD_BUDGET_MIB)
    for name, make, count in (("vertex", hard_maps.jagged, 100_000), ("footprint", hard_maps.heap, 2000)):
        few, many = (
            _cost("info", str(hard_maps.write_buildings(path, make(n))))[0] for n in (count, 4 * count)
        )
        yield Row(f"time for each {name} of four times as many", many / few / 4, "x", at_most=LINEAR)


def _cost(*arguments: str) -> tuple[float, float]:
    """The CPU seconds and the peak MiB of one run of the command."""
    with subprocess.Popen(
        [sys.executable, "-m", "vkcity", *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise Error(f"vkcity {' '.join(arguments)} failed.")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (1 << (20 if sys.platform == "darwin" else 10))


def _frames(town: Path, rounds: int) -> Iterator[Row]:
    with (
        boxes_file(city.YARDSTICK.boxes) as boxes,
        Peer("Panda3D", boxes, SIZE) as peer,
        Renderer(load_scene(town), SIZE) as renderer,
    ):
        for quality, budget in city.BUDGETS.items():
            renderer.change(load_scene(town, {"render.quality": quality}))
            for view in city.STEPS:
                own, panda = city.fly(renderer, peer, view, rounds)
                name, detail = (
                    f"{TOWN:,} buildings, {view}, {quality}",
                    f"{fmean(own):.1f} ms against {panda:.1f}",
                )
                yield Row(name, fmean(own) / panda, "x Panda3D", at_most=budget, detail=detail)
