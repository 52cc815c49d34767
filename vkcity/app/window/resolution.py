"""How many pixels to render: the window's, or fewer where a CPU driver would be too slow."""

import math
from statistics import median

from vkcity.render.renderer import LARGEST_SIDE
from vkcity.render.views import Size

TARGET_RATE = 20  # Frames a second.
TOLERANCE = 1.15  # A change rebuilds the passes and redraws the shadow maps, so a near miss is left alone.
STEP = 0.85  # Of each side.
FEWEST_ROWS = 300
SETTLING_FRAMES = 3  # These pay for the change itself.
SAMPLE_FRAMES, SAMPLE_SECONDS = 5, 1.0  # A decision waits for both.
RESIZE_SECONDS = 0.15  # While an edge is being dragged, the old picture is stretched.


class Resolution:
    def __init__(self, window: Size, adapts: bool) -> None:
        self._window = self._dragged_to = window
        self._adapts = adapts
        self._steps = 0
        self._still_for = 0.0
        self._times: list[float] = []

    @property
    def scale(self) -> float:
        return STEP ** min(self._steps, self._most_steps)

    @property
    def size(self) -> Size:
        return scaled(self._window, self.scale)

    @property
    def full_size(self) -> Size:
        return scaled(self._window, 1.0)

    def follow(self, window: Size, seconds: float) -> None:
        """Take the window's size once it has stopped changing."""
        self._still_for = self._still_for + seconds if window == self._dragged_to else 0.0
        self._dragged_to = window
        if window != self._window and self._still_for >= RESIZE_SECONDS:
            self._window = window
            self._times.clear()

    def measure(self, seconds: float) -> None:
        """Count a frame, and step the scale when enough of them agree."""
        if not self._adapts:
            return
        self._times.append(seconds)
        sample = self._times[SETTLING_FRAMES:]
        if len(sample) >= SAMPLE_FRAMES and sum(sample) >= SAMPLE_SECONDS:
            steps = min(self._steps, self._most_steps) + steps_down(median(sample))
            self._steps = min(max(steps, 0), self._most_steps)
            self._times.clear()

    @property
    def _most_steps(self) -> int:
        return max(0, math.floor(math.log(FEWEST_ROWS / self._window[1], STEP)))


def steps_down(seconds: float) -> int:
    """Steps that bring a frame time to the target, or negative ones that keep it within.

    Time is taken to follow the pixel count. It changes less than that, so a step up is never taken back.
    """
    load = seconds * TARGET_RATE
    if 1 <= load <= TOLERANCE:
        return 0
    steps = math.log(1 / load, STEP**2)
    return max(1, round(steps)) if load > 1 else math.ceil(steps)


def scaled(window: Size, scale: float) -> Size:
    scale = min(scale, LARGEST_SIDE / max(window))
    return max(1, round(window[0] * scale)), max(1, round(window[1] * scale))
