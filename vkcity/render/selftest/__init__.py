"""The compute kernels, run on this device against NumPy. Those that colour pixels are left to `pictures`.

A family of kernels is a module whose `checks` takes a `Rig` and yields a `Check` for each thing it tries.
"""

from collections.abc import Iterator

from vkcity.gpu.device import lock, open_device
from vkcity.render.programs import load_shaders
from vkcity.render.selftest import (
    agents,
    culling,
    expansion,
    families,
    lights,
    marching,
    particles,
    planets,
    pyramid,
    shadows,
    skins,
    stills,
    sun_hours,
    triangles,
)
from vkcity.render.selftest.rig import Check, Rig

__all__ = ["Check", "run"]

FAMILIES = (
    pyramid,
    culling,
    expansion,
    families,
    lights,
    shadows,
    skins,
    stills,
    sun_hours,
    triangles,
    marching,
    planets,
    particles,
    agents,
)


def run(device: str | int | None = None, validate: bool = False) -> Iterator[Check]:
    """A family that the device cannot run is a failed check, and the others still run."""
    rig = Rig(open_device(device, validate), load_shaders())
    for family in FAMILIES:
        try:
            with lock:
                checks = list(family.checks(rig))
                rig.device.queue.drain()
        except Exception as error:
            checks = [Check.raised(family.__name__.rpartition(".")[2], error)]
        yield from checks
