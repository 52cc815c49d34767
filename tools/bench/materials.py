"""What a frame costs with every wall, roof and street textured, and what reading such pictures costs."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from tools.bench.city import flight
from tools.bench.grid_city import SIZE
from tools.bench.report import Row
from tools.bench.timing import interleave, median_ratio, seconds
from vkcity import Renderer, load_scene
from vkcity.model.textures import Picture
from vkcity.render.materials.atlas import Atlas, AtlasPicture
from vkcity.scene.materials import SURFACES

VIEWS = ("street", "aerial")
TEXTURES = {"colour": ("colour",), "three textures": ("colour", "normal", "roughness")}
SIDE = 2048


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--view", nargs="+", choices=VIEWS, default=list(VIEWS), help="only these")


def measure(options: Namespace) -> Iterator[Row]:
    pixels = np.random.default_rng(0).integers(96, 256, (SIDE, SIDE, 4), np.uint8)
    packing = seconds(lambda: Atlas().pack([AtlasPicture(Picture(pixels), "colour")]))
    yield Row(f"mipmaps of {SIDE} x {SIDE}", packing, "s")
    with TemporaryDirectory() as folder, Renderer(load_scene("city"), SIZE) as bare:
        Image.fromarray(pixels).save(path := Path(folder) / "noise.tga")
        for name, kinds in TEXTURES.items():
            keys = {f"materials.{surface}.{kind}_texture": path for surface, kind in product(SURFACES, kinds)}
            with Renderer(load_scene("city", keys), SIZE) as full:
                for view in options.view:
                    flights = {"bare": flight(bare, view), "full": flight(full, view)}
                    times = interleave(flights, options.rounds)
                    detail = f"{fmean(times['full']):.1f} ms against {fmean(times['bare']):.1f}"
                    ratio = median_ratio(times["full"], times["bare"])
                    yield Row(f"{name}, {view}", ratio, "x bare", detail=detail)
