"""Small views of every bundled scene, against references that lavapipe drew, and how fast each draws."""

import base64
from collections.abc import Callable, Iterator
from itertools import count, islice
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from vkcity.formats.png import encode_png
from vkcity.render.frame import Frame
from vkcity.render.layouts import NEAR
from vkcity.render.renderer import Renderer
from vkcity.render.selftest.rig import Check
from vkcity.scene.camera import Camera
from vkcity.scene.loading import load_scene

VIEWS = {
    "city": ("street", "aerial"),
    "city_night": ("street",),
    "endless": ("street",),
    "hills": ("hillside",),
    "office": ("room",),
    "particles": ("street",),
    "planets": ("orbit", "surface"),
    "terrain": ("arch",),
}
FOLDER = Path(__file__).with_name("references")
SIZE = (256, 144)
# Drivers round edges and filter textures differently, so this share of pixels must agree this closely.
LEAST_AGREEMENT, DEPTH_TOLERANCE, COLOR_TOLERANCE = 0.95, 0.01, 16
DEPTH_STEPS, SKY = 1024, 0xFFFF  # A stored depth has so many steps for each doubling past the near plane.

TIMED_SIZE, CPU_TIMED_SIZE = (1920, 1080), (480, 270)  # A CPU driver can take many seconds over the first.
FRAME_STEP = 1 / 60  # Seconds of the world's clock.
WARM_FRAMES, LEAST_FRAMES, TIMED_SECONDS = 3, 3, 1.5


class ReferencePicture(NamedTuple):
    color: NDArray[np.uint8]
    log_depth: NDArray[np.uint16]

    @classmethod
    def of(cls, color: NDArray[np.uint8], depth: NDArray[np.float32]) -> "ReferencePicture":
        steps = np.clip(np.log2(depth / NEAR) * DEPTH_STEPS, 0, SKY)
        return cls(color, np.rint(steps).astype(np.uint16))

    def agreement(self, other: "ReferencePicture") -> dict[str, float]:
        """The shares of pixels that agree in depth, in colour and in both."""
        color = np.abs(self.color.astype(int) - other.color)
        depth = np.abs(self.log_depth.astype(int) - other.log_depth)
        in_depth = depth <= np.log2(1 + DEPTH_TOLERANCE) * DEPTH_STEPS
        in_color = color.max(axis=2) <= COLOR_TOLERANCE
        masks = {"depth": in_depth, "color": in_color, "both": in_depth & in_color}
        return {name: float(mask.mean()) for name, mask in masks.items()}


class Outcome(NamedTuple):
    check: Check | None  # A tour is only timed.
    figures: dict[str, Any]  # For the report.


def reference_files(scene: str, view: str) -> tuple[Path, Path]:
    """One for each field of a `ReferencePicture`."""
    return FOLDER / f"{scene}-{view}.png", FOLDER / f"{scene}-{view}-depth.png"


def reference(scene: str, view: str) -> ReferencePicture:
    color, log_depth = (np.asarray(Image.open(path)) for path in reference_files(scene, view))
    return ReferencePicture(color, log_depth)


def run(device: str | int | None = None, validate: bool = False) -> Iterator[Outcome]:
    """A scene that fails to draw is a failed check, and the others still run."""
    for scene, views in VIEWS.items():
        try:
            with Renderer(load_scene(scene), SIZE, device=device, validate=validate) as renderer:
                for view in views:
                    yield try_view(renderer, scene, view)
                yield time_tour(renderer, scene)
        except Exception as error:
            yield Outcome(Check.raised(scene, error), {"scene": scene})


def try_view(renderer: Renderer, scene: str, view: str) -> Outcome:
    camera = renderer.view(view)
    renderer.change(size=SIZE)
    frame = renderer.render(camera)
    picture = ReferencePicture.of(frame.color, frame.depth)
    agreement = picture.agreement(reference(scene, view))
    figures = {"scene": scene, "view": view, "agreement": agreement, **timings(renderer, lambda _: camera)}
    if not (passed := agreement["both"] >= LEAST_AGREEMENT):
        figures["picture"] = "data:image/png;base64," + base64.b64encode(encode_png(picture.color)).decode()
    detail = f"{agreement['both']:.1%} of pixels agree; {speed(figures)}"
    return Outcome(Check(f"{scene}, {view}", passed, detail), figures)


def speed(figures: dict[str, Any]) -> str:
    width, height = figures["size"]
    return f"{figures['fps']:,.2f} frames a second at {width}x{height}"


def time_tour(renderer: Renderer, scene: str) -> Outcome:
    """Time the scene's tour, since a moving camera costs Python far more than a still one."""
    return Outcome(None, {"scene": scene, "view": "tour", **timings(renderer, renderer.world.tour)})


def timings(renderer: Renderer, camera_at: Callable[[float], Camera]) -> dict[str, Any]:
    """Time frames as the window draws them, with the clock running and two in flight, then each pass."""
    renderer.change(size=CPU_TIMED_SIZE if renderer.device.is_cpu else TIMED_SIZE)
    moments = ((camera_at(number * FRAME_STEP), number * FRAME_STEP) for number in count())
    for moment in islice(moments, WARM_FRAMES):
        renderer.render(*moment)
    frames: list[Frame] = []
    start = perf_counter()
    while len(frames) < LEAST_FRAMES or perf_counter() - start < TIMED_SECONDS:
        frames.append(renderer.submit(*next(moments)))
    stats = frames[-1].stats  # This waits for the last frame.
    seconds = perf_counter() - start
    renderer.timers = bool(renderer.device.timestamp_bits)
    passes = renderer.render(*next(moments)).passes
    renderer.timers = False
    return {
        "size": renderer.size,
        "quality": renderer.scene.render.quality,
        "frames": len(frames),
        "fps": len(frames) / seconds,
        "cpu_ms": float(np.median([frame.cpu_ms for frame in frames])),
        "passes": passes,
        "stats": stats,
    }
