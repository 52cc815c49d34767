"""The city of bare boxes that vkcity and its peers all draw, and the flights through it."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vkcity import Camera, Renderer, load_scene

SIZE = (1280, 720)
PITCH = 30.0
HALF_WIDTHS = (7, 11)
LOG_HEIGHT = (3.3, 0.6)  # The mean and the deviation.
HEIGHTS = (8, 200)


class Flight(NamedTuple):
    """Where the eye starts, where the target is from the eye, and what each frame adds to both."""

    eye: tuple[float, float, float]
    gaze: tuple[float, float, float]
    step: tuple[float, float, float]
    turn: tuple[float, float, float]

    def path(self, frames: int) -> list[Camera]:
        numbers = np.arange(frames + 1)[:, None]
        eyes = self.eye + numbers * self.step
        targets = eyes + self.gaze + numbers * self.turn
        return [Camera(eye, target) for eye, target in zip(eyes.tolist(), targets.tolist(), strict=True)]


FLIGHTS = {
    "street": Flight(eye=(0, 2, 0), gaze=(20, 10, -100), step=(0, 0, -1), turn=(-0.5, 0, 0)),
    "aerial": Flight(eye=(0, 400, 1500), gaze=(0, -400, -1500), step=(3, 0, -3), turn=(-6, 0, 0)),
}


def grid_boxes(count: int) -> NDArray[np.float32]:
    """N x 6, in rows about the origin, where two streets cross."""
    random = np.random.default_rng(1)
    side = math.ceil(math.sqrt(count))
    rows, columns = np.divmod(np.arange(count), side)
    centres = (np.column_stack([columns, rows]) - side // 2 + 0.5) * PITCH
    halves = random.uniform(*HALF_WIDTHS, (count, 2))
    tops = random.lognormal(*LOG_HEIGHT, count).clip(*HEIGHTS)
    low, high = np.insert(centres - halves, 1, 0, axis=1), np.insert(centres + halves, 1, tops, axis=1)
    return np.hstack([low, high]).astype(np.float32)


@contextmanager
def boxes_file(count: int) -> Iterator[Path]:
    with TemporaryDirectory() as folder:
        np.save(path := Path(folder) / "boxes.npy", grid_boxes(count))
        yield path


def flat_renderer(boxes: Path) -> Renderer:
    return Renderer(load_scene(boxes, {"render.shading": "flat"}), SIZE)
