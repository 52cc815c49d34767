"""Planet meshes beside pyfastnoiselite and NumPy, then the scene's first frame, descent and memory."""

import subprocess
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from functools import partial
from statistics import fmean, median
from time import perf_counter

import numpy as np

import vkcity
from tools.bench.report import Row
from tools.bench.timing import interleave, median_ratio, seconds
from vkcity.world.planets.cube import FACE_COUNT, FACES, SPREAD

RESOLUTION, OCTAVES = 1024, 8
LEAST_SPEED_UP, FIRST_FRAME_S = 3, 1
RELIEF = 0.05
LEGS, LEG_FRAMES, FLIGHT_RATE = 7, 4, 30
FIRST_FRAME = """
import sys, time, vkcity
from vkcity.gpu.device import open_device
open_device()
start = time.perf_counter()
with vkcity.Renderer(vkcity.load_scene("planets")) as renderer:
    renderer.render(renderer.view(sys.argv[1])).color
    print(time.perf_counter() - start)
"""


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--part", nargs="+", choices=PARTS, default=list(PARTS), help="only these")


def measure(options: Namespace) -> Iterator[Row]:
    for part in options.part:
        yield from PARTS[part](options.rounds)


def mesh(rounds: int) -> Iterator[Row]:
    vkcity.planet_mesh(2)  # Compiles the kernel.
    own, peer = partial(vkcity.planet_mesh, RESOLUTION, 0, OCTAVES), partial(peer_mesh, RESOLUTION, OCTAVES)
    times = interleave({"own": partial(seconds, own), "peer": partial(seconds, peer)}, rounds)
    detail = f"{median(times['own']):.2f} s against {median(times['peer']):.2f}"
    name = f"mesh, 6 x {RESOLUTION}², {OCTAVES} octaves"
    yield Row(name, median_ratio(times["peer"], times["own"]), "x faster", LEAST_SPEED_UP, detail=detail)


def peer_mesh(resolution: int, octaves: int) -> list[tuple[np.ndarray, ...]]:
    """The same arrays, a face at a time, in float32. Its noise has no ridges or craters."""
    try:
        from pyfastnoiselite import pyfastnoiselite as peer
    except ImportError:
        raise vkcity.Error("pyfastnoiselite is not installed. To get it: pip install '.[peers]'") from None
    noise = peer.FastNoiseLite(0)
    noise.noise_type, noise.fractal_type = (
        peer.NoiseType.NoiseType_OpenSimplex2,
        peer.FractalType.FractalType_FBm,
    )
    noise.frequency, noise.fractal_octaves = 1.0, octaves
    steps = np.linspace(-1, 1, resolution, dtype=np.float32)
    spread = steps * (1 - SPREAD + SPREAD * steps * steps)
    corners = np.arange(resolution**2, dtype=np.uint32).reshape(resolution, -1)[:-1, :-1, None]
    quad = np.array([0, 1, resolution + 1, 0, resolution + 1, resolution], np.uint32)
    faces = []
    for face in range(FACE_COUNT):
        along, down, out = FACES[face].astype(np.float32)
        ups = normalised(spread[:, None] * along + spread[:, None, None] * down + out)
        ground = noise.gen_from_coords(np.ascontiguousarray(ups.reshape(-1, 3).T))
        vertices = ups * (1 + RELIEF * ground.reshape(resolution, resolution, 1))
        by_v, by_u = np.gradient(vertices, axis=(0, 1))
        uvs = np.stack(np.meshgrid(steps / 2 + 0.5, steps / 2 + 0.5), axis=-1)
        triangles = corners + (quad + face * resolution**2)
        faces.append((vertices, normalised(np.cross(by_u, by_v)), normalised(by_u), uvs, triangles))
    return faces


def normalised(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def first_frame(rounds: int) -> Iterator[Row]:
    """In a new process each time, with warm shader caches."""
    for view in ("orbit", "surface"):
        command = [sys.executable, "-c", FIRST_FRAME, view]
        times = [float(subprocess.check_output(command)) for _ in range(rounds + 1)][1:]
        yield Row(f"first frame, {view}", median(times), "s", at_most=FIRST_FRAME_S)


def descent(_rounds: int) -> Iterator[Row]:
    for quality in ("low", "high"):
        with vkcity.Renderer(vkcity.load_scene("planets", {"render.quality": quality})) as renderer:
            starts = np.linspace(0, renderer.world.tour_seconds / 2, LEGS).tolist()
            frame_ms, python_ms, memory = zip(*(fly(renderer, start) for start in starts), strict=True)
        detail = "from orbit down: " + ", ".join(f"{time:.0f}" for time in frame_ms)
        yield Row(f"descent, {quality}", fmean(frame_ms), "ms", detail=detail)
        yield Row(f"descent, {quality}, Python", fmean(python_ms), "ms")
        growth, detail = (max(memory) - memory[0]) / 2**20, f"{memory[0] >> 20} MiB in orbit"
        yield Row(f"descent, {quality}, GPU memory growth", growth, "MiB", at_most=1, detail=detail)


def fly(renderer: vkcity.Renderer, start: float) -> tuple[float, float, int]:
    """The mean frame with read-back, Python's share, and the bytes in use. The jump is not timed."""
    times = []
    for number in range(LEG_FRAMES + 1):
        now = start + number / FLIGHT_RATE
        camera, began = renderer.world.tour(now), perf_counter()
        frame = renderer.render(camera, now)
        _ = frame.color
        times.append(((perf_counter() - began) * 1000, frame.cpu_ms))
    frame_ms, python_ms = np.mean(times[1:], axis=0).tolist()
    return frame_ms, python_ms, renderer.device.memory.used_bytes


PARTS = {"mesh": mesh, "first-frame": first_frame, "descent": descent}
