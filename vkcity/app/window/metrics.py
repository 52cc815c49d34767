"""Frame times and counts for the overlay, read only once the GPU has them."""

from collections import deque
from itertools import islice
from statistics import fmean

from vkcity.render.frame import Frame

HISTORY = 120  # Frames in the graph.
SMOOTHING = 20  # Frames in each mean, so that the numbers can be read.


class FrameMetrics:
    def __init__(self) -> None:
        self.frame_ms: deque[float] = deque(maxlen=HISTORY)
        self.stats: dict[str, int] = {}
        self._passes: deque[dict[str, float]] = deque(maxlen=SMOOTHING)
        self._in_flight: deque[Frame] = deque()

    @property
    def mean_ms(self) -> float:
        return fmean(islice(reversed(self.frame_ms), SMOOTHING)) if self.frame_ms else 0.0

    @property
    def rate(self) -> float:
        """Frames a second."""
        return 1000 / mean_ms if (mean_ms := self.mean_ms) else 0.0

    @property
    def rate_text(self) -> str:
        return f"{self.rate:.0f}" if self.rate >= 10 else f"{self.rate:.2g}"

    @property
    def passes(self) -> dict[str, float]:
        """Mean milliseconds a frame. A pass that runs now and then is spread over the frames between."""
        means: dict[str, float] = {}
        for times in self._passes:
            for name, milliseconds in times.items():
                means[name] = means.get(name, 0.0) + milliseconds / len(self._passes)
        return means

    def add(self, frame: Frame, seconds: float) -> list[float]:
        """Add a frame. Returns the GPU's seconds for each timed frame that finished since the last call."""
        device_seconds = []
        self.frame_ms.append(seconds * 1000)
        self._in_flight.append(frame)
        while self._in_flight and self._in_flight[0].is_ready():
            finished = self._in_flight.popleft()
            self.stats = finished.stats
            if finished.passes:
                self._passes.append(finished.passes)
                device_seconds.append(sum(finished.passes.values()) / 1000)
        return device_seconds

    def drop_frames(self) -> None:
        """Forget the frames in flight: a renderer that closes reads back any frame that is still held."""
        self._in_flight.clear()
