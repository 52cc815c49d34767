"""From a map file to its first frame, and the frames of a large mapped town."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory

from tools.bench import city
from tools.bench.grid_city import SIZE, boxes_file
from tools.bench.made_town import write_geojson, write_osm
from tools.bench.peers.client import Peer
from tools.bench.report import Row
from tools.bench.startup import seconds_to_render
from vkcity import Renderer, load_scene

EXTRACT_BUDGET_S, MANY_BUDGET_S = 5, 30
TOWN, MANY = 25_000, 100_000
PROPORTIONAL = 1.15  # The most that a footprint may cost among many, over its cost in the town.
PARTS = ("load", "frames")


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--map", nargs="*", default=[], help="extracts as large as central Helsinki")
    parser.add_argument("--part", nargs="*", choices=PARTS, default=list(PARTS), help="only these")


def measure(options: Namespace) -> Iterator[Row]:
    def seconds(path: Path | str) -> float:
        return median(seconds_to_render(str(path)) for _ in range(options.rounds))

    for extract in options.map:
        seconds_to_render(extract)  # Fills the caches of shaders and of bytecode.
        yield Row(Path(extract).name, seconds(extract), "s", at_most=EXTRACT_BUDGET_S)
    with TemporaryDirectory() as folder:
        town, few, many = (Path(folder) / name for name in ("town.osm.pbf", "few.geojson", "many.geojson"))
        if options.part:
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
