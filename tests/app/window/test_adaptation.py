"""The controller, on simulated devices behind a simulated screen."""

import math
from collections import deque
from itertools import pairwise

import numpy as np
import pytest

from vkcity.app.window.adaptation import FEWEST_ROWS, SHARP_ROWS, STEP, Adaptation, Stated

HD, FULL_HD, RETINA = (1280, 720), (1920, 1080), (3456, 2160)
NOTHING = Stated()


class Machine:
    """Takes `ms` for a low frame of 1280x720, of which the share `fixed` does not depend on the size.

    Frames show at the first free refresh, their timers are read two frames late, and each change stalls both
    Python and the device.
    """

    def __init__(
        self, ms, window=HD, *, fixed=0.2, high=1.4, python_ms=2, hertz=60, stated=NOTHING, start="high"
    ):
        self.ms, self.fixed, self.high, self.python_ms, self.hertz = ms, fixed, high, python_ms, hertz
        self.window, self.stated = window, stated
        self.adaptation = Adaptation(window, start, hertz)
        self.adaptation.follow(window, stated, 0)
        self.now = self.ready = self.stall = 0.0
        self.changes, self.frames, self.timed = [], 0, 0
        self.in_flight, self.noise = deque([[], []]), np.random.default_rng(0)

    @property
    def state(self):
        return self.adaptation.level.quality, self.adaptation.size

    def device_seconds(self, quality, size):
        pixels = math.prod(size) / math.prod(HD)
        return (
            self.ms
            / 1000
            * (self.fixed + (1 - self.fixed) * pixels)
            * (self.high if quality == "high" else 1)
        )

    def run(self, seconds):
        """Returns the frame rate."""
        start, frames = self.now, self.frames
        while self.now < start + seconds:
            before = self.state
            device = self.device_seconds(*before) * self.noise.uniform(0.85, 1.15) + self.stall
            self.ready = max(self.ready, self.now - 1 / self.hertz) + max(device, self.python_ms / 1000)
            interval = max(math.ceil((self.ready - self.now) * self.hertz), 1) / self.hertz
            self.in_flight.append([device] * self.adaptation.wants_timers)
            self.now, self.frames = self.now + interval, self.frames + 1
            self.timed += self.adaptation.wants_timers
            self.adaptation.measure(interval, self.in_flight.popleft())
            self.adaptation.follow(self.window, self.stated, interval)
            self.stall = 1.5 * (self.state != before)
            self.changes += [self.now] * (self.state != before)
        return (self.frames - frames) / (self.now - start)


@pytest.mark.parametrize("window", [HD, RETINA])
@pytest.mark.parametrize(("fixed", "hertz"), [(0, 60), (0.2, 144), (0.6, 60)])
def test_every_device_settles_on_a_picture_that_it_can_hold(window, fixed, hertz):
    for ms in np.geomspace(0.3, 1000, 25):
        machine = Machine(ms, window, fixed=fixed, hertz=hertz)
        machine.run(30 + 16 * machine.device_seconds("high", window))
        settled = len(machine.changes)
        rate, (quality, (width, height)) = machine.run(20), machine.state
        assert len(machine.changes) == settled <= 5, ms
        assert width / height == pytest.approx(window[0] / window[1], rel=0.01)
        assert height >= FEWEST_ROWS
        assert rate > (53 if quality == "high" else 26) or height < FEWEST_ROWS / STEP, ms
        # It gave up no more than it had to: the level before this one is too slow.
        larger = (width / STEP, height / STEP)
        if height < SHARP_ROWS:
            assert machine.device_seconds("low", larger) > 0.7 / 30, ms
        elif quality == "low":
            assert machine.device_seconds("high", (width, height)) > 0.7 / 60, ms
        elif height < window[1]:
            assert machine.device_seconds("high", larger) > 0.7 / 60, ms


def test_it_comes_back_up_though_vsync_hides_the_time_to_spare():
    machine = Machine(200, FULL_HD)
    machine.run(20)
    assert machine.state[1][1] < FEWEST_ROWS / STEP
    machine.ms = 2
    machine.run(10)
    assert machine.state == ("high", FULL_HD)


def test_a_fast_device_that_starts_low_reaches_high():
    machine = Machine(3, start="low")
    machine.run(5)
    assert machine.state == ("high", HD)


def test_hitches_change_nothing():
    machine = Machine(8)
    for turn in range(20):
        machine.run(3 + turn / 7)
        machine.stall = 6.0  # A pipeline compiles.
        machine.run(3)
        machine.ms = 60  # Shadow maps are redrawn after a jump.
        machine.run(1)
        machine.ms, machine.python_ms = 8, 90  # Tiles stream in.
        machine.run(5)
        machine.python_ms = 2
    assert not machine.changes


@pytest.mark.parametrize("slow", [{"python_ms": 80}, {"hertz": 30}])
def test_the_picture_stays_when_a_smaller_one_would_come_no_sooner(slow):
    machine = Machine(18, **slow)
    assert machine.run(60) < 31
    assert not machine.changes


def test_a_step_up_that_fails_is_tried_ever_more_rarely():
    machine = Machine(6, high=5)
    machine.run(600)
    tries = machine.changes[1::2]
    waits = [later - earlier for earlier, later in pairwise(tries)]
    assert 2 <= len(tries) <= 5
    assert all(later > 2 * earlier for earlier, later in pairwise(waits))
    assert machine.state == ("low", HD)


def test_a_load_that_comes_and_goes_is_soon_not_followed():
    machine = Machine(5)
    for turn in range(40):
        machine.ms = (5, 50)[turn % 2]
        machine.run(8)
    assert 1 <= len(machine.changes) <= 5
    assert machine.changes[-1] < machine.now * 2 / 3


@pytest.mark.parametrize("ms", [1, 300])
def test_what_is_stated_stays(ms):
    def settled(*stated):
        machine = Machine(ms, FULL_HD, stated=Stated(*stated))
        machine.run(30)
        return machine

    for quality in ("high", "low"):
        kept, size = settled(quality).state
        assert (kept, size == FULL_HD) == (quality, ms == 1)
    assert settled(None, 0.5).state == ("high" if ms == 1 else "low", (960, 540))
    both = settled("high", 1.0)
    assert (both.state, both.timed) == (("high", FULL_HD), 0)


def test_few_frames_of_a_fast_device_are_timed():
    machine = Machine(1, hertz=144)
    machine.run(10)
    assert 80 < machine.timed <= 101


def test_a_new_size_is_taken_once_dragging_stops():
    adaptation = Adaptation(HD, "high")
    for width in range(1300, 1500, 10):
        adaptation.follow((width, 720), NOTHING, 0.1)
    assert adaptation.size == HD
    for _ in range(3):
        adaptation.follow((16384, 720), NOTHING, 0.1)
    assert adaptation.size == (8192, 360)
