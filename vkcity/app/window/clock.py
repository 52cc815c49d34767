"""Real time between frames, and the world's time."""

from time import perf_counter

LONGEST_STEP = 0.25  # Seconds. After a stall, the world and the camera carry on from where they were.
SLOWEST_RATE, FASTEST_RATE = 1 / 4, 32.0


class Clock:
    def __init__(self, time: float) -> None:
        self.time = time  # The world's, in seconds.
        self.rate = 1.0  # Of the world's time to real time. The camera ignores it.
        self.is_paused = False
        self.elapsed = 0.0  # Real seconds between the last two ticks.
        self._ticked = perf_counter()

    def tick(self) -> None:
        now = perf_counter()
        self.elapsed, self._ticked = now - self._ticked, now

    def advance(self) -> float:
        """Move the world on by a frame, and return the seconds to move the camera by."""
        step = min(self.elapsed, LONGEST_STEP)
        self.time += 0.0 if self.is_paused else step * self.rate
        return step

    def pause(self) -> str:
        """Pause or resume. This and `scale_rate` return a message for the user."""
        self.is_paused = not self.is_paused
        return "Time is paused." if self.is_paused else f"Time runs at {self.rate:g}x."

    def scale_rate(self, factor: float) -> str:
        self.rate, self.is_paused = min(max(self.rate * factor, SLOWEST_RATE), FASTEST_RATE), False
        return f"Time runs at {self.rate:g}x."
