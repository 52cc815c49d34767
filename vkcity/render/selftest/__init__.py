"""Every compute kernel, run on this device against a NumPy reference.

A family of kernels is a module whose `checks` takes a `Rig` and yields a `Check` for each thing it tries.
"""

from collections.abc import Iterator

from vkcity.gpu.device import lock, open_device
from vkcity.render.programs import load_shaders
from vkcity.render.selftest import (
    agents,
    culling,
    expansion,
    extents,
    lights,
    marching,
    particles,
    planets,
    pyramid,
    shadows,
)
from vkcity.render.selftest.rig import Check, Rig

__all__ = ["Check", "run"]

FAMILIES = (
    pyramid.checks,
    culling.checks,
    expansion.checks,
    extents.checks,
    lights.checks,
    shadows.checks,
    marching.checks,
    planets.checks,
    particles.checks,
    agents.checks,
)


def run(device: str | int | None = None, validate: bool = False) -> Iterator[Check]:
    rig = Rig(open_device(device, validate), load_shaders(planets=True))
    earlier = len(rig.device.messages)
    for family in FAMILIES:
        with lock:
            checks = list(family(rig))
            rig.device.queue.drain()
        yield from checks
    if validate:
        messages = rig.device.messages[earlier:]
        yield Check("validation", not messages, messages[0] if messages else "no messages")
