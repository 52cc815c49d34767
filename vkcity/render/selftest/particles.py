"""The particle kernels, against motion integrated in small steps and NumPy's stable sort."""

from collections.abc import Iterator

import numpy as np

from vkcity.arrays import Floats
from vkcity.gpu import transfer
from vkcity.gpu.descriptors import Bindings
from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.resources import Sampled
from vkcity.render.context import FrameContext
from vkcity.render.culling import make_views
from vkcity.render.features.particles import kernels, layouts
from vkcity.render.features.particles.layouts import BILLBOARD, ENTRY, HEAD, PACKET_SIZE
from vkcity.render.features.particles.records import make_system
from vkcity.render.features.weather.shelter import open_air
from vkcity.render.frame_constants import FrameConstants
from vkcity.render.layouts import CASCADE_COUNT
from vkcity.render.selftest.rig import Check, Rig, noise
from vkcity.render.views import perspective, view_record
from vkcity.scene.camera import Camera
from vkcity.world.particles.effects import SPARK, ParticleEffect
from vkcity.world.particles.emitters import Emitters

SIZE = (640, 360)
CAMERA = Camera((5003, 6, -2990), (5000, 8, -3030), 50)
ORIGIN, WIND, TIME = np.array([4996.0, 1, -3040]), np.array([2.0, 0, 5]), 11.3
# With no spread or variety nothing is random, so another method can find its path, which leaves the picture.
THROWN = ParticleEffect(
    SPARK, 1000, 4.0, 1.0, 1.0, speed=50, direction=(3, 4, 0), spread=0, lift=-6, drag=0.6, variety=0
)
STEPS = 400
TOLERANCE = 0.1  # Pixels.
SORTED_PACKETS = (1, 300, 9000)
DISTINCT_KEYS = 3000  # Few enough for many ties.


def checks(rig: Rig) -> Iterator[Check]:
    yield _check_motion(rig)
    for packets in SORTED_PACKETS:
        yield _check_sort(rig, packets)


def empty_scene(graph: FrameGraph, context: FrameContext) -> Bindings:
    """All that the kernels read, with nothing to hide or to shade a particle."""
    views, constants = make_views(graph), FrameConstants(graph, SIZE)
    views.records[0] = view_record(perspective(context.camera, SIZE), context.camera.eye, 0, SIZE)
    constants.update(context)
    return {
        **constants.bindings,
        **open_air(graph),
        "Views": views.buffer,
        "Pyramid": views.buffer,
        "sun_shadows": Sampled(graph.image((1, 1), "D32_SFLOAT", CASCADE_COUNT), "compare"),
        "overhead": graph.image((1, 1), "R16G16B16A16_SFLOAT"),
        "roof_heights": graph.image((1, 1), "R16_SFLOAT"),
        "depth": graph.image((1, 1), "D32_SFLOAT"),
        "surfaces": graph.image((1, 1), "R32G32B32A32_UINT", storage=True),
        "distances": graph.image((1, 1), "R32_SFLOAT", storage=True),
    }


def _check_motion(rig: Rig) -> Check:
    system = make_system([Emitters(THROWN, ORIGIN[None], np.zeros(1, np.uint32))], WIND)
    with rig.graph() as graph:
        reads = empty_scene(graph, rig.context(CAMERA, TIME, 12))
        found = kernels.simulate(graph, system, reads)
        ordered = kernels.sort(graph, found.entries, found.lengths, found.head, len(system.packets))
        lit = kernels.make_billboards(graph, found, ordered, reads, {})
        graph.run()
        count = int(transfer.download(found.head, HEAD)[0]["found"])
        ids, billboards = transfer.download(ordered, ENTRY)["id"][:count], transfer.download(lit, BILLBOARD)
    ages = (TIME / THROWN.life + np.arange(THROWN.count) / THROWN.count) % 1
    clip = np.insert(_integrated(ages * THROWN.life) - CAMERA.eye, 3, 1, axis=1) @ perspective(CAMERA, SIZE).T
    centres = (clip[:, :2] / clip[:, 3:] + 1) / 2 * SIZE
    off_screen = np.abs(clip[:, :2] / clip[:, 3:]).max(axis=1)
    must, may = (off_screen < 1) & (abs(ages - 0.5) < 0.49), off_screen < 1.2
    listed = np.isin(np.arange(THROWN.count), ids)
    wrong = np.count_nonzero(must & ~listed | listed & ~may)
    error = np.abs(billboards["centre"][:count] - centres[ids]).max(initial=0)
    far_first = (np.diff(np.log2(clip[ids, 3])) < 1e-3).all()
    passed = bool(not wrong and error < TOLERANCE and far_first and must.any() and not may.all())
    return Check("particles' motion and culling", passed, f"{wrong} listed wrongly, {error:.3f} pixels off")


def _integrated(seconds: Floats) -> Floats:
    """The thrown particle's position after each of these times, by the midpoint method."""

    def acceleration(velocity: Floats) -> Floats:
        return THROWN.drag * (WIND - velocity) + (0, THROWN.lift, 0)

    step = seconds[:, None] / STEPS
    position = ORIGIN
    velocity = np.multiply(THROWN.direction, THROWN.speed / np.linalg.norm(THROWN.direction))
    for _ in range(STEPS):
        halfway = velocity + acceleration(velocity) * step / 2
        position, velocity = position + halfway * step, velocity + acceleration(halfway) * step
    return position


def _check_sort(rig: Rig, packets: int) -> Check:
    entries = np.zeros((packets, PACKET_SIZE), ENTRY)
    keys = (noise("keys", DISTINCT_KEYS) * (1 << layouts.DIGIT_BITS * layouts.KEY_DIGITS)).astype(np.uint32)
    entries["key"] = keys[(noise("choices", packets, PACKET_SIZE) * DISTINCT_KEYS).astype(int)]
    entries["id"] = np.arange(entries.size).reshape(entries.shape)
    lengths = (noise("lengths", packets) * (PACKET_SIZE + 1)).astype(np.uint32)
    expected = np.sort(entries[np.arange(PACKET_SIZE) < lengths[:, None]], order=["key", "id"])
    head = np.zeros(1, HEAD)
    head["found"] = len(expected)
    with rig.graph() as graph:
        buffers = [kernels.filled(graph, array) for array in (entries, lengths, head)]
        ordered = kernels.sort(graph, buffers[0], buffers[1], buffers[2], packets)
        graph.run()
        wrong = np.count_nonzero(transfer.download(ordered, ENTRY)[: len(expected)] != expected)
    detail = f"{wrong:,} of {len(expected):,} misplaced"
    return Check(f"particle sort, {packets:,} packets", not wrong, detail)
