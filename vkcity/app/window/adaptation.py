"""Dynamic resolution and quality: the best picture that the device can draw in time.

It goes by the device's own time for a frame, from timestamps. The time between frames would not do: vsync
rounds it up to the screen's, and it includes Python's work, which fewer pixels do not lessen.
"""

import math
from collections.abc import Iterable
from statistics import fmean, quantiles
from typing import NamedTuple

from vkcity.render.renderer import LARGEST_SIDE
from vkcity.render.views import Size

SMOOTH_RATE, LEAST_RATE = 60, 30  # Frames a second. It goes below SHARP_ROWS only to reach the second.
SHARP_ROWS, FEWEST_ROWS = 720, 300
STEP = 0.85  # Of each side.
HIGH_QUALITY_COST = 1.5  # In frames of low quality.
# Shares of a frame's time that the device is busy for. The gap between them is the hysteresis.
STEP_DOWN_LOAD, STEP_UP_LOAD = 0.9, 0.75
LATE = 1.05  # Frames are late if they are more than this many periods apart.
SETTLING_FRAMES = 3  # Ignored after a change: they bear its cost, or were drawn before it.
SAMPLE_FRAMES, SAMPLE_SECONDS = 5, 2.0  # A decision waits for both.
LONGEST_FRAME = 0.25  # Seconds. A longer one counts as this long, so that one stall cannot fill a sample.
TIMING_INTERVAL = 0.1  # Seconds between timed frames, since timers slow a GPU.
BACKOFF = 4  # A step up that is reversed within SOON_SECONDS makes the next wait this many times as long.
SOON_SECONDS = 30.0
RESIZE_SECONDS = 0.15  # While an edge is being dragged, the old picture is stretched.


class Stated(NamedTuple):
    """The settings that the scene or the user has fixed, which adaptation must not change."""

    quality: str | None = None
    scale: float | None = None


class QualityLevel(NamedTuple):
    quality: str
    scale: float  # Of each side of the window.
    rate: float  # A device that misses this many frames a second goes on to the next level.

    @property
    def cost(self) -> float:
        """Relative cost, in proportion to the pixels. Real times vary less, so steps do not overshoot."""
        return self.scale**2 * (1.0 if self.quality == "low" else HIGH_QUALITY_COST)


class Adaptation:
    """Each frame: `follow` the window, draw at `size` and `level.quality`, and `measure`."""

    def __init__(self, window: Size, quality: str, refresh_rate: float | None = None) -> None:
        self._window = self._dragged_to = window
        self._still_for = self._untimed_for = 0.0
        self._fastest = refresh_rate or math.inf
        self._stated = Stated()
        self.level = QualityLevel(quality, 1.0, SMOOTH_RATE)
        self._list_levels()

    @property
    def size(self) -> Size:
        return scaled(self._window, self.level.scale)

    @property
    def full_size(self) -> Size:
        return scaled(self._window, 1.0)

    @property
    def wants_timers(self) -> bool:
        """Whether to time the next frame."""
        return len(self._levels) > 1 and self._untimed_for == 0

    def follow(self, window: Size, stated: Stated, seconds: float) -> None:
        """Apply `stated` at once, and the window's size once it has stopped changing."""
        self._still_for = self._still_for + seconds if window == self._dragged_to else 0.0
        self._dragged_to = window
        window = window if self._still_for >= RESIZE_SECONDS else self._window
        if (window, stated) != (self._window, self._stated):
            if stated.scale is None and self._stated.scale is not None:
                self.level = self.level._replace(scale=1.0)
            self._window, self._stated = window, stated
            self._list_levels()

    def measure(self, seconds: float, device_seconds: Iterable[float]) -> None:
        """Record the time since the last frame, and the GPU's times for the timed frames that finished."""
        untimed_for = self._untimed_for + seconds
        self._untimed_for = 0.0 if untimed_for >= TIMING_INTERVAL else untimed_for
        self._frames += 1
        if self._frames <= SETTLING_FRAMES or len(self._levels) == 1:
            return
        self._intervals.append(seconds)
        self._device_times += device_seconds
        self._sampled_for += min(seconds, LONGEST_FRAME)
        if len(self._device_times) >= SAMPLE_FRAMES and self._sampled_for >= SAMPLE_SECONDS:
            self._decide()
            self._start_sample()

    def reset(self) -> None:
        """Drop all measurements and keep this level, as for a new scene."""
        self._step_up_delay = SAMPLE_SECONDS  # How long there must be time to spare before a step up.
        self._since_step_up = math.inf
        self._change_to(self.level)

    def _list_levels(self) -> None:
        """Rebuild the list of levels, and go to the one most like the current one."""
        self._levels = levels(self._window[1], self._stated, self._fastest)
        quality, scale, _ = self.level
        self.level = min(self._levels, key=lambda level: (level.quality != quality, abs(level.scale - scale)))
        self.reset()

    def _change_to(self, level: QualityLevel) -> None:
        self.level, self._frames, self._spare_for = level, 0, 0.0
        self._start_sample()

    def _start_sample(self) -> None:
        self._intervals: list[float] = []
        self._device_times: list[float] = []
        self._sampled_for = 0.0

    def _decide(self) -> None:
        """Step up or down if three frames in four agree, so that a short burst changes nothing."""
        quick, _, slow = quantiles(self._device_times, n=4, method="inclusive")
        self._since_step_up += self._sampled_for
        place = self._levels.index(self.level)
        better = [level for level in self._levels[:place] if self._load(level, slow) <= STEP_UP_LOAD]
        self._spare_for = self._spare_for + self._sampled_for if better else 0.0
        if self._spare_for >= self._step_up_delay:
            self._since_step_up = 0.0
            self._change_to(better[0])
        elif (worse := self._levels[place + 1 :]) and self._is_overloaded(quick):
            if self._since_step_up < max(SOON_SECONDS, self._step_up_delay):
                self._step_up_delay *= BACKOFF
            self._since_step_up = math.inf
            fitting = (level for level in worse if self._load(level, quick) <= STEP_DOWN_LOAD)
            self._change_to(next(fitting, worse[-1]))

    def _load(self, level: QualityLevel, device_seconds: float) -> float:
        """The share of a frame's period that the GPU would need at `level`, from its time at this one."""
        return device_seconds * level.cost / self.level.cost * level.rate

    def _is_overloaded(self, device_seconds: float) -> bool:
        """Whether frames are late, and the device is the cause."""
        # A mean, because under vsync each interval is a whole number of refreshes. It leaves out stalls.
        interval = fmean(sorted(self._intervals)[: len(self._intervals) * 9 // 10])
        is_late = interval * self.level.rate > LATE
        is_gpu_bound = device_seconds > interval / 2
        return is_late and is_gpu_bound and self._load(self.level, device_seconds) > STEP_DOWN_LOAD


def levels(rows: int, stated: Stated, fastest: float) -> list[QualityLevel]:
    """Best first: smaller pictures down to SHARP_ROWS, then low quality, then smaller pictures again."""

    def steps_to(fewest: int) -> int:
        return max(0, math.floor(math.log(fewest / max(rows, 1), STEP)))

    scales = [stated.scale] if stated.scale else [STEP**steps for steps in range(steps_to(FEWEST_ROWS) + 1)]
    sharp = steps_to(SHARP_ROWS) + 1
    last_sharp = min(sharp, len(scales)) - 1
    found = [QualityLevel("high", scale, min(SMOOTH_RATE, fastest)) for scale in scales[:sharp]]
    if stated.quality:
        found = [level._replace(quality=stated.quality) for level in found[:-1]]
    quality, rate = stated.quality or "low", min(LEAST_RATE, fastest)
    return found + [QualityLevel(quality, scale, rate) for scale in scales[last_sharp:]]


def scaled(window: Size, scale: float) -> Size:
    scale = min(scale, LARGEST_SIDE / max(*window, 1))
    return max(1, round(window[0] * scale)), max(1, round(window[1] * scale))
