"""A scene's planets as glTF."""

import math

import numpy as np

from vkcity.formats.gltf import Gltf, Primitive
from vkcity.geometry.planet.mesh import build_mesh
from vkcity.gpu.device import Device
from vkcity.world.planets.system import PlanetSystem


def add_planets(
    gltf: Gltf, system: PlanetSystem, device: Device, resolution: int, time: float, hour: float
) -> None:
    """Viewers clip what is millions of metres wide, so the unit is the first planet's radius."""
    unit = system.radii[0]
    ground = gltf.material("ground", roughness=0.9)
    octaves = math.ceil(math.log2(resolution))
    for body, centre in zip(system.bodies, system.places(time, hour).centres, strict=True):
        mesh = build_mesh(device, body.relief, resolution, octaves, body.kind.palette)
        tangents = np.insert(mesh.tangents, 3, -1, axis=1)  # glTF's bitangent runs against v.
        colours = np.clip(mesh.colours, 0, 1)
        surface = Primitive(mesh.vertices, mesh.faces, mesh.normals, tangents, mesh.uvs, colours, ground)
        scale = np.full(3, body.settings.radius / unit)
        gltf.node(body.name, gltf.mesh(body.name, [surface]), translation=centre / unit, scale=scale)
