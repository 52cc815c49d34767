"""Times renderers against one another on a machine whose speed drifts."""

from collections.abc import Callable, Mapping, Sequence
from statistics import median
from time import perf_counter
from typing import TypeVar

Pose = TypeVar("Pose")
Key = TypeVar("Key")


def seconds(work: Callable[[], object]) -> float:
    start = perf_counter()
    work()
    return perf_counter() - start


def mean_ms(draw: Callable[[Pose], object], path: Sequence[Pose]) -> float:
    """The mean frame along a path. Its first camera is not timed: the jump there refills every cache."""
    draw(path[0])
    start = perf_counter()
    for pose in path[1:]:
        draw(pose)
    return (perf_counter() - start) * 1000 / (len(path) - 1)


def interleave(timers: Mapping[Key, Callable[[], float]], rounds: int) -> dict[Key, list[float]]:
    """Run the timers in turn, round after round, so that a slow spell falls on all of them."""
    times: dict[Key, list[float]] = {name: [] for name in timers}
    for _ in range(rounds):
        for name, timer in timers.items():
            times[name].append(timer())
    return times


def median_ratio(times: Sequence[float], others: Sequence[float]) -> float:
    """Each time is divided by the other of its own round."""
    return median(time / other for time, other in zip(times, others, strict=True))
