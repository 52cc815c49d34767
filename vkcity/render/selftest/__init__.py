"""Every compute kernel, run on this device against a NumPy reference.

A family of kernels is a module whose `checks` takes a `Rig` and yields a `Check` for each instance it tries.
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
    """A family that the device cannot run is a failed check, and the others still run."""
    rig = Rig(open_device(device, validate), load_shaders())
    for family in FAMILIES:
        try:
            with lock:
                checks = list(family(rig))
                rig.device.queue.drain()
        except Exception as error:
            checks = [Check.raised(family.__module__.rpartition(".")[2], error)]
        yield from checks
