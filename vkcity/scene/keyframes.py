"""A camera path through the scene's own keyframes, and cameras as TOML."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vkcity.errors import InputError
from vkcity.scene.camera import MAX_FOV, MIN_FOV, UP, Camera
from vkcity.scene.fields import doc

MOST_SECONDS = 86_400
SHORTEST_SPAN = 0.001  # Seconds.
CHECKS = 64  # Samples between two keyframes, in the search for flips.
SHARPEST_TURN = np.cos(np.radians(45))  # A sharper turn from one sample to the next is a flip.
EYE, TARGET, UPWARD, FOV = slice(0, 3), slice(3, 6), slice(6, 9), 9


class Keyframe(Camera, frozen=True, kw_only=True):
    """A camera that the tour passes through."""

    time: Annotated[float, doc("Seconds from the start of the tour.", ge=0, le=MOST_SECONDS)]


class CameraPath:
    """A monotone cubic spline (PCHIP) in each number: its speed has no jumps, and it never overshoots."""

    def __init__(self, keyframes: Mapping[str, Keyframe]) -> None:
        names = sorted(keyframes, key=lambda name: keyframes[name].time)
        keys = [keyframes[name] for name in names]
        if len(keys) < 2:
            raise InputError(f"keyframes.{names[0]} is the only keyframe, and a path needs at least two.")
        self._times = np.array([key.time for key in keys])
        self._values = np.array([(*key.eye, *key.target, *key.up, key.fov) for key in keys])
        self.seconds = float(self._times[-1])
        for (first, second), span in zip(pairwise(names), np.diff(self._times), strict=True):
            if span < SHORTEST_SPAN:
                raise InputError(f"keyframes.{first} and keyframes.{second} have the same time.")
        self._speeds = _speeds(self._times, self._values)
        if len(flips := self._flips()):
            raise InputError(
                f"The camera flips over between keyframes.{names[flips[0]]} and "
                f"keyframes.{names[flips[0] + 1]}. Add a keyframe between them that looks to the side."
            )

    def camera(self, seconds: float) -> Camera:
        values = self._at(seconds % self.seconds).tolist()
        fov = min(max(values[FOV], MIN_FOV), MAX_FOV)  # Rounding may pass a limit.
        return Camera(values[EYE], values[TARGET], fov, values[UPWARD])

    def _at(self, seconds: ArrayLike) -> NDArray[np.float64]:
        at = np.clip(np.searchsorted(self._times, seconds, side="right") - 1, 0, len(self._times) - 2)
        span = (self._times[at + 1] - self._times[at])[..., None]
        t = np.clip((seconds - self._times[at])[..., None] / span, 0, 1)
        bend = span * t * (1 - t) * (self._speeds[at] * (1 - t) - self._speeds[at + 1] * t)
        return self._values[at] + (self._values[at + 1] - self._values[at]) * t * t * (3 - 2 * t) + bend

    def _flips(self) -> NDArray[np.intp]:
        """The indices of the spans in which the view or up direction reverses by passing through zero."""
        values = self._at(np.linspace(self._times[:-1], self._times[1:], CHECKS, axis=1))
        ways = np.stack([values[..., TARGET] - values[..., EYE], values[..., UPWARD]])
        lengths = np.linalg.norm(ways, axis=-1)
        agreement = (ways[:, :, 1:] * ways[:, :, :-1]).sum(axis=-1)
        is_sharp = agreement <= SHARPEST_TURN * lengths[:, :, 1:] * lengths[:, :, :-1]
        return np.flatnonzero(is_sharp.any(axis=(0, 2)))


def _speeds(times: NDArray[np.float64], values: NDArray[np.float64]) -> NDArray[np.float64]:
    """The spline's derivative at each keyframe. A closed path keeps moving; others start and end at rest."""
    spans = np.diff(times)[:, None]
    after = np.diff(values, axis=0) / spans
    before, earlier = np.roll(after, 1, axis=0), np.roll(spans, 1, axis=0)
    a, b, is_steady = 2 * spans + earlier, spans + 2 * earlier, before * after > 0
    speeds = is_steady * (a + b) * before * after / np.where(is_steady, a * after + b * before, 1)
    speeds[0] *= times[0] == 0 and (values[0] == values[-1]).all()
    return np.concatenate([speeds, speeds[:1]])


def view_as_toml(name: str, camera: Camera) -> str:
    """A `[views.NAME]` table with every digit, so that it loads back as the same camera."""
    lines = [f"[views.{name}]", f"eye = {list(camera.eye)}", f"target = {list(camera.target)}"]
    lines += [f"fov = {camera.fov}", *([f"up = {list(camera.up)}"] if camera.up != UP else [])]
    return "\n".join(lines) + "\n"
