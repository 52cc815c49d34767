"""The small and the large inputs. Each is made when it is first used, outside any timing."""

from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import nibabel
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from tools.bench.made_town import write_osm
from tools.bench.objects import write_knot
from vkcity import Camera, Renderer, Scene, World, __version__, load_scene
from vkcity.formats.captures import Capture, FrameTiming

SIZES = ("small", "large")
SEED = 7  # No bundled scene has it.
T = TypeVar("T")


class Inputs:
    def __init__(self, size: str) -> None:
        self._is_large = size == SIZES[1]
        self._cleanup = ExitStack()
        self._folder = Path(self._cleanup.enter_context(TemporaryDirectory()))
        self.overrides = {"seed": SEED, "city.buildings": self.pick(200, 25_000)}
        self.size = self.pick((320, 180), (1920, 1080))

    def pick(self, small: T, large: T) -> T:
        return large if self._is_large else small

    def arguments(self, line: str) -> list[str]:
        """A command's words, with each @name replaced by the path of that file."""
        return [str(getattr(self, word[1:])) if word.startswith("@") else word for word in line.split()]

    def close(self) -> None:
        self._cleanup.close()

    @cached_property
    def scene(self) -> Scene:
        return load_scene("office", self.overrides)

    @cached_property
    def world(self) -> World:
        return World(self.scene)

    @cached_property
    def renderer(self) -> Renderer:
        return self._cleanup.enter_context(Renderer(self.scene, self.size, world=self.world))

    @cached_property
    def street(self) -> Camera:
        return self.world.view("street")

    @cached_property
    def room(self) -> Camera:
        return self.world.view("room")

    @cached_property
    def terrain(self) -> World:
        return World(load_scene("terrain", {"seed": SEED}))

    @cached_property
    def directions(self) -> NDArray[np.float64]:
        return np.random.default_rng(SEED).normal(size=(self.pick(100, 200_000), 3))

    @cached_property
    def volume(self) -> NDArray[np.int16]:
        """A bumpy ball with hollows, as a scanner would store it: integers, with the first axis fastest."""
        z, y, x = np.ix_(
            *(np.linspace(-1, 1, side, dtype="f4") for side in self.pick((40, 50, 60), (220, 300, 300)))
        )
        bumps = np.sin(11 * x) * np.sin(13 * y) * np.sin(9 * z)
        return (1000 * (1 - x * x - y * y - z * z) + 400 * bumps).astype(np.int16).T

    @cached_property
    def alpha(self) -> NDArray[np.uint8]:
        """A ragged puff, or an atlas of 8 by 8."""
        side, tiles = self.pick((96, 1), (256, 8))
        radii = np.tile(np.hypot(*np.indices((side, side)) / side - 0.5), (tiles, tiles))
        reach = np.random.default_rng(SEED).uniform(0.3, 0.4, radii.shape)
        return (255 * np.clip(1 - radii / reach, 0, 1)).astype(np.uint8)

    @cached_property
    def scan(self) -> Path:
        nibabel.Nifti1Image(self.volume, np.diag([0.8, 0.8, 1.5, 1])).to_filename(
            path := self._folder / "scan.nii.gz"
        )
        return path

    @cached_property
    def sprite(self) -> Path:
        Image.fromarray(np.dstack([self.alpha] * 4)).save(path := self._folder / "sprite.png")
        return path

    @cached_property
    def knot(self) -> Path:
        return write_knot(self._folder / "knot.glb", *self.pick((25, 10), (500, 100)))

    @cached_property
    def map(self) -> Path:
        write_osm(path := self._folder / "town.osm.pbf", self.pick(100, 5_000))
        return path

    @cached_property
    def town(self) -> World:
        return World(load_scene(self.map))

    @cached_property
    def capture(self) -> Path:
        passes = {f"pass {number}": 1.0 for number in range(self.pick(3, 300))}
        frames = [FrameTiming(20.0 * number, 20.0, 2.0, passes) for number in range(100)]
        (path := self._folder / "capture.json").write_bytes(
            Capture(__version__, "city", "none", self.size, 1.0, frames).to_json()
        )
        return path
