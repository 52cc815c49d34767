"""A dataset's poses: along the tour, sampled at random, or read from a file."""

import hashlib
import os
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from vkcity.errors import InputError
from vkcity.formats.datasets.cameras import Pose
from vkcity.formats.datasets.pose_files import TO_WORLD, read_poses
from vkcity.sensors.datasets import PoseRequest
from vkcity.sensors.datasets.sampling import Sampler
from vkcity.world.world import World

TOUR, PLACES = "tour", ("streets", "rooms", "air")
USUAL_FRAMES = 100
OTHER_UPS = {"z": "+Z up, as Blender's are", "-y": "+Y down"}
MOST_CHECKED = 1000  # Cameras, for a warning that some are underground.
UP_COSINE = 0.7  # The cosine between a picture's up and an axis, above which that axis may be the file's up.
SAMPLE_SECONDS = 1.0  # Between sampled frames, while the world moves.


class PoseSource:
    """The constructor checks the request and reads any file, so mistakes show before a world is built."""

    def __init__(self, request: PoseRequest) -> None:
        source = request.source.lower()
        if request.seconds and source != TOUR:
            raise InputError("--seconds is for --poses tour.")
        if request.seed is not None and source not in PLACES:
            raise InputError("--pose-seed is for --poses streets, rooms or air.")
        if request.up is not None and source in (TOUR, *PLACES):
            raise InputError("--pose-up is for a file of poses.")
        if request.up not in (None, *TO_WORLD):
            raise InputError(f"--pose-up takes {', '.join(TO_WORLD)}, not {request.up!r}.")
        self._request, self.size = request._replace(source=source, seed=request.seed or 0), request.size
        self._listed: list[Pose] = []
        self.frames = request.frames or USUAL_FRAMES
        if source not in (TOUR, *PLACES):
            self._path = Path(os.path.expanduser(request.source))  # noqa: PTH111 (Path's own may raise.)
            self._read(self._path, request.is_size_chosen)

    @property
    def is_sampled(self) -> bool:
        return self._request.source in PLACES

    @property
    def rides_tour(self) -> bool:
        """Whether each pose is the tour's camera at the pose's own time."""
        return self._request.source == TOUR and self._request.moving

    @property
    def recipe(self) -> dict[str, Any]:
        """All that the poses depend on, besides the scene and their count."""
        if self._listed:
            return {"source": "file", "sha256": hashlib.sha256(msgspec.json.encode(self._listed)).hexdigest()}
        return {key: getattr(self._request, key) for key in ("source", "time", "seconds", "seed", "moving")}

    def in_world(self, world: World) -> Callable[[int], Pose]:
        """A function from a frame's number to its pose in this world."""
        source, _, start, seconds, seed, moving, up, *_ = self._request
        if self._listed:
            self._listed = [Pose(world.source.camera_of(view), time) for view, time in self._listed]
            if up != "y":
                self._check_way_up(world)
            return self._listed.__getitem__
        if source == TOUR:
            step = (seconds or world.tour_seconds) / self.frames
            return lambda number: Pose(world.tour(start + number * step), start + moving * number * step)
        sampler = Sampler(world, source, seed or 0)

        @cache
        def sampled(number: int) -> Pose:
            world.seek(start + moving * number * SAMPLE_SECONDS)
            return Pose(sampler.camera(number), world.simulation.time)

        return sampled

    def _read(self, path: Path, is_size_chosen: bool) -> None:
        if self._request.moving:
            raise InputError("--moving is not for a file of poses. Give each pose a time in the file.")
        poses, sizes = read_poses(path, self.size, self._request.time, self._request.up or "y")
        self.frames = self._request.frames or len(poses)
        if self.frames > len(poses):
            raise InputError(f"--frames is {self.frames:,}, but {path} has only {len(poses):,} poses.")
        self._listed = poses[: self.frames]
        if not sizes:
            return
        width, height = sizes[0]
        for other in sizes:
            if other != sizes[0] and not (is_size_chosen and other[0] * height == other[1] * width):
                raise InputError(
                    f"{path} has lenses of {width}x{height} and of {other[0]}x{other[1]} pixels. A dataset "
                    "has one size. Split the file or, if they are all of one shape, give --size."
                )
        self.size = self.size if is_size_chosen else sizes[0]

    def _check_way_up(self, world: World) -> None:
        """Refuse or warn if the cameras are underground or tipped over, which suggests a wrong up axis."""
        others = [(up, how) for up, how in OTHER_UPS.items() if up != self._request.up]
        advice = ", or ".join(f"--pose-up {up} for a file with {how}" for up, how in others)
        is_underground = world.source.is_underground
        if all(is_underground(camera.eye, time) for camera, time in self._listed):
            raise InputError(
                f"Every camera in {self._path} is underground, with {self._request.up or 'y'} taken as up. "
                f"Give {advice}. With --pose-up y they are drawn as they stand, even underground."
            )
        if self._request.up is None and not world.scene.planets:
            ups = np.array([camera.basis()[1] for camera, _ in self._listed])
            if (ups[:, 2] > UP_COSINE).all() or (ups[:, 1] < -UP_COSINE).all():
                print(f"No camera in {self._path} is upright. You may need {advice}.", file=sys.stderr)
            elif any(is_underground(camera.eye, time) for camera, time in self._listed[:MOST_CHECKED]):
                message = f"Some cameras in {self._path} are underground. You may need {advice}."
                print(message, file=sys.stderr)
