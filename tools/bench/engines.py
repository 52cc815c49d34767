"""A city on `high`, beside other engines that draw its glTF export with sun shadows."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import cast

import numpy as np

from tools.bench.city import STEPS, leg
from tools.bench.grid_city import SIZE
from tools.bench.peers.client import Peer
from tools.bench.report import Row
from tools.bench.timing import mean_ms, median_ratio
from vkcity import Label, Renderer, load_scene
from vkcity.export.towns import add_town
from vkcity.formats.gltf import Gltf
from vkcity.formats.pictures import write_picture
from vkcity.world.sources.city import CitySource

PEERS = ("simplepbr", "Open3D")
VIEWS = ("street", "aerial")  # An export of a city holds no rooms.
SPEED_UP = 2
FRAMES = 8  # In a round. A peer draws every frame afresh, so it is timed on the first alone.
DARKEST = 4  # Of 255. A peer's sky is black, but for dithering.
LEAST_AGREEMENT = 98  # Percent of the pixels in which vkcity shows a building or the sky.


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--buildings", type=int, default=1000)
    parser.add_argument("--view", nargs="+", choices=VIEWS, default=list(VIEWS), help="only these")
    note = "whom to run beside. On a CPU, Open3D needs a newer lavapipe than 22.3"
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=list(PEERS), help=note)
    parser.add_argument("--pictures", type=Path, metavar="DIR", help="save each engine's pictures there")


def measure(options: Namespace) -> Iterator[Row]:
    """vkcity also draws what no export holds: traffic, people, rooms, hills and the sky."""
    scene = load_scene("city", {"city.buildings": options.buildings, "render.quality": "high"})
    with TemporaryDirectory() as folder, Renderer(scene, SIZE) as renderer, ExitStack() as stack:
        add_town(gltf := Gltf(), cast(CitySource, renderer.world.source), area=None, detail=None)
        (model := Path(folder) / "city.glb").write_bytes(gltf.to_glb())
        sun = renderer.world.sun_direction()
        peers = [stack.enter_context(Peer(name, model, SIZE, sun=sun)) for name in options.peers]
        for view in options.view:
            yield from compare_pictures(renderer, peers, view, options.pictures)
            yield from race(renderer, peers, view, options.rounds)


def compare_pictures(renderer: Renderer, peers: list[Peer], view: str, folder: Path | None) -> Iterator[Row]:
    frame = renderer.render(renderer.view(view))
    pictures = {"vkcity": frame.color} | {peer.name: peer.picture(frame.camera) for peer in peers}
    is_built, is_sky = frame.semantic == Label.BUILDING, frame.semantic == Label.SKY
    for peer in peers:
        agrees = (pictures[peer.name].max(axis=2) > DARKEST) == is_built
        share = 100 * float(np.mean(agrees[is_built | is_sky]))
        yield Row(f"{view}, same skyline in {peer.name}", share, "%", at_least=LEAST_AGREEMENT)
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
        for name, picture in pictures.items():
            write_picture(folder / f"{view}-{name}.png", picture)


def race(renderer: Renderer, peers: list[Peer], view: str, rounds: int) -> Iterator[Row]:
    """Each round flies on from the last, so that vkcity pays for its rooms and shadow maps as they change."""
    own: list[float] = []
    times: dict[str, list[float]] = {peer.name: [] for peer in peers}
    for number in range(rounds):
        path = leg(renderer.view(view), STEPS[view], number * FRAMES, FRAMES)
        moments = [(camera, (number * FRAMES + at) / 20) for at, camera in enumerate(path)]
        own.append(mean_ms(lambda moment: renderer.render(*moment).color, moments))
        for peer in peers:
            times[peer.name].append(peer.mean_ms(path[:2]))
    for name, theirs in times.items():
        detail = f"{median(own):.0f} ms against {median(theirs):.0f}"
        yield Row(f"{view}, beside {name}", median_ratio(theirs, own), "x as fast", SPEED_UP, detail=detail)
