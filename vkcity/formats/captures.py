"""Frame timings, and the files that `bench` writes and `compare` reads."""

import csv
import io
import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec
import numpy as np

from vkcity.errors import InputError

FORMAT_VERSION = 1  # Raised only by a change that an older `compare` would misread.
MAX_CAPTURE_BYTES = 16 << 20
CPU_TRACK, GPU_TRACK = 1, 2
MICROSECONDS_PER_MS = 1000


class FrameTiming(NamedTuple):
    start_ms: float  # Since the first timed frame began.
    frame_ms: float
    cpu_ms: float
    passes: dict[str, float]  # GPU ms, in the order they ran; a skipped pass is absent.


@dataclass(frozen=True)
class Capture:
    version: str  # Of vkcity.
    scene: str
    device: str
    size: tuple[int, int]
    startup_s: float
    frames: list[FrameTiming]

    @cached_property
    def pass_names(self) -> list[str]:
        """The passes' names in running order, taken first from the frames that skip the fewest."""
        fullest_first = sorted(self.frames, key=lambda frame: -len(frame.passes))
        return list(dict.fromkeys(name for frame in fullest_first for name in frame.passes))

    @cached_property
    def pass_ms(self) -> dict[str, list[float]]:
        """Each pass's time in every frame, with zero where it was skipped."""
        return {name: [frame.passes.get(name, 0.0) for frame in self.frames] for name in self.pass_names}

    def summary(self) -> dict[str, Any]:
        frame_ms = _statistics([frame.frame_ms for frame in self.frames])
        return {
            "format_version": FORMAT_VERSION,
            "vkcity": self.version,
            "scene": self.scene,
            "device": self.device,
            "size": list(self.size),
            "frames": len(self.frames),
            "fps": 1000 / frame_ms["mean"],
            "low_1_percent_fps": 1000 / frame_ms["p99"],
            "frame_ms": frame_ms,
            "cpu_ms": _statistics([frame.cpu_ms for frame in self.frames]),
            "passes": {name: float(np.mean(times)) for name, times in self.pass_ms.items()},
            "startup_s": self.startup_s,
        }

    def to_json(self) -> bytes:
        return json.dumps(self.summary(), indent=2).encode() + b"\n"

    def to_csv(self) -> bytes:
        text = io.StringIO()
        rows = csv.writer(text, lineterminator="\n")
        rows.writerow(["frame", "frame_ms", "cpu_ms", "gpu_ms", *self.pass_names])
        for number, frame in enumerate(self.frames):
            passes = [times[number] for times in self.pass_ms.values()]
            times = (frame.frame_ms, frame.cpu_ms, sum(passes), *passes)
            rows.writerow([number, *(f"{time:.6f}" for time in times)])
        return text.getvalue().encode()

    def to_trace(self) -> bytes:
        """Chrome's trace format. Only the passes' durations are measured, so they end with their frame."""
        events = [
            {"name": "process_name", "ph": "M", "pid": 1, "tid": 0, "args": {"name": f"vkcity {self.scene}"}},
            {"name": "thread_name", "ph": "M", "pid": 1, "tid": CPU_TRACK, "args": {"name": "CPU"}},
            {"name": "thread_name", "ph": "M", "pid": 1, "tid": GPU_TRACK, "args": {"name": "GPU"}},
        ]
        clock = 0.0
        for number, frame in enumerate(self.frames):
            events.append(_span("frame", CPU_TRACK, frame.start_ms, frame.frame_ms, number))
            events.append(_span("python", CPU_TRACK, frame.start_ms, frame.cpu_ms, number))
            clock = max(clock, frame.start_ms, frame.start_ms + frame.frame_ms - sum(frame.passes.values()))
            for name, length in frame.passes.items():
                events.append(_span(name, GPU_TRACK, clock, length, number))
                clock += length
        metadata = {"format_version": FORMAT_VERSION}
        return json.dumps({"traceEvents": events, "displayTimeUnit": "ms", "metadata": metadata}).encode()


Milliseconds = Annotated[float, msgspec.Meta(ge=0)]


class Statistics(msgspec.Struct):
    mean: Milliseconds
    p99: Milliseconds | None = None


class StoredCapture(msgspec.Struct):
    """The part of `bench --json` that `compare` needs."""

    frame_ms: Statistics
    passes: dict[str, Milliseconds]
    cpu_ms: Statistics | None = None
    scene: str | None = None
    device: str | None = None
    size: Any = None
    frames: int | None = None


class _Version(msgspec.Struct):
    format_version: int = FORMAT_VERSION


def read_capture(path: Path) -> StoredCapture:
    try:
        if path.stat().st_size > MAX_CAPTURE_BYTES:
            raise InputError(f"{path} is too large to be a capture from `vkcity bench --json`.")
        text = path.read_text(encoding="utf-8-sig")
        if (version := msgspec.json.decode(text, type=_Version).format_version) > FORMAT_VERSION:
            raise InputError(f"{path} is in capture format {version}, which needs a newer vkcity.")
        return msgspec.json.decode(text, type=StoredCapture)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not a capture from `vkcity bench --json`: {error}.") from None


def _statistics(times: list[float]) -> dict[str, float]:
    p50, p95, p99 = np.percentile(times, (50, 95, 99)).tolist()
    return {"mean": float(np.mean(times)), "p50": p50, "p95": p95, "p99": p99, "max": max(times)}


def _span(name: str, track: int, start_ms: float, length_ms: float, frame: int) -> dict[str, Any]:
    # Both ends are whole microseconds, so that rounding never makes neighbours overlap: Perfetto drops those.
    start, end = (round(time * MICROSECONDS_PER_MS) for time in (start_ms, start_ms + length_ms))
    place = {"pid": 1, "tid": track, "ts": start, "dur": end - start}
    category = "gpu" if track == GPU_TRACK else "cpu"
    return {"name": name, "cat": category, "ph": "X", **place, "args": {"frame": frame}}
