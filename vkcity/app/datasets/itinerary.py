"""Where a dataset's cameras come from."""

import hashlib
import os
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from vkcity.errors import InputError
from vkcity.formats.datasets.cameras import Pose, Size
from vkcity.formats.datasets.pose_files import read_poses
from vkcity.world.sampling import Sampler
from vkcity.world.world import World

TOUR, PLACES = "tour", ("streets", "rooms", "air")
USUAL_FRAMES = 100
SAMPLE_SECONDS = 1.0  # Between sampled frames, while the world moves.


class Request(NamedTuple):
    source: str
    frames: int | None
    time: float
    seconds: float | None
    seed: int | None
    moving: bool


class Itinerary:
    """Making one reads any file and needs no world, so that a slip is refused at once."""

    def __init__(self, request: Request, size: Size) -> None:
        source = request.source.lower()
        if request.seconds and source != TOUR:
            raise InputError("--seconds is for --poses tour.")
        if request.seed is not None and source not in PLACES:
            raise InputError("--pose-seed is for --poses streets, rooms or air.")
        self._request, self.size = request._replace(source=source, seed=request.seed or 0), size
        self._listed: list[Pose] = []
        self.frames = request.frames or USUAL_FRAMES
        if source not in (TOUR, *PLACES):
            self._read(Path(os.path.expanduser(request.source)))  # noqa: PTH111 (Path's own may raise.)

    @property
    def is_sampled(self) -> bool:
        return self._request.source in PLACES

    @property
    def recipe(self) -> dict[str, Any]:
        """All that the poses depend on, besides the scene and their count."""
        if self._listed:
            return {"source": "file", "sha256": hashlib.sha256(msgspec.json.encode(self._listed)).hexdigest()}
        return {name: value for name, value in self._request._asdict().items() if name != "frames"}

    def through(self, world: World) -> Callable[[int], Pose]:
        """Each pose by its number."""
        source, _, start, seconds, seed, moving = self._request
        if self._listed:
            return self._listed.__getitem__
        if source == TOUR:
            step = (seconds or world.tour_seconds) / self.frames
            return lambda number: Pose(world.tour(start + number * step), start + moving * number * step)
        sampler = Sampler(world, source, seed or 0)
        if source == "rooms":
            from vkcity.sim.indoors.life import Life

            Life.of(world)  # So that queries meet the people there.

        @cache
        def sampled(number: int) -> Pose:
            world.seek(start + moving * number * SAMPLE_SECONDS)
            return Pose(sampler.camera(number), world.time)

        return sampled

    def _read(self, path: Path) -> None:
        if self._request.moving:
            raise InputError("--moving is not for a file of poses. Give each pose a time in the file.")
        poses, self.size, is_pinhole = read_poses(path, self.size, self._request.time)
        self.frames = self._request.frames or len(poses)
        if self.frames > len(poses):
            raise InputError(f"--frames is {self.frames:,}, but {path} has only {len(poses):,} poses.")
        self._listed = poses[: self.frames]
        if not is_pinhole:
            print(
                f"{path} has lenses that are distorted, off centre or of several sizes. Each is drawn as "
                "a plain pinhole with the same vertical field of view, and written as that.",
                file=sys.stderr,
            )
