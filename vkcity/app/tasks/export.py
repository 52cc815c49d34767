"""Builds a scene's world and writes it as glTF."""

from pathlib import Path
from typing import cast

from vkcity.app.session import report_map
from vkcity.app.tables import printable
from vkcity.export import towns
from vkcity.export.planets import add_planets
from vkcity.export.triangles import Area
from vkcity.formats.gltf import Gltf
from vkcity.formats.outputs import write_whole
from vkcity.gpu.device import open_device
from vkcity.scene.settings import Scene
from vkcity.world.sources.city import CitySource
from vkcity.world.sources.planets import PlanetSource
from vkcity.world.sources.source import WorldSource
from vkcity.world.world import World

PLANET_RESOLUTION, TERRAIN_RESOLUTION = 192, 384

Corners = tuple[float, float, float, float] | None


def export_city(scene: Scene, output: Path, area: Corners, building: str | None, detail: str | None) -> None:
    if not (area or building is not None or scene.city.endless) and scene.city.is_generated:
        towns.detail_for(scene.city.buildings, detail)  # Refuses too many buildings before they are made.
    city = cast(CitySource, World(scene).source)
    report_map(city)
    gltf = _new_gltf(city)
    if building is None:
        _write(output, gltf, towns.add_town(gltf, city, area and Area(*area), detail))
    else:
        _write(output, gltf, towns.add_building(gltf, city, towns.find_building(city, building.strip())))


def export_landscape(
    scene: Scene,
    output: Path,
    area: Corners,
    resolution: int | None,
    detail: str | None,
    time: float,
    device: str | None,
    validate: bool,
) -> None:
    """Planets or terrain, which are meshed on the GPU."""
    gpu, world = open_device(device, validate), World(scene)
    gltf = _new_gltf(world.source)
    if isinstance(world.source, PlanetSource):
        add_planets(gltf, world.source.system, gpu, resolution or PLANET_RESOLUTION, time, scene.sky.hour)
        added = ", ".join(scene.planets)
    else:
        from vkcity.export.terrain import add_terrain

        added = add_terrain(gltf, world, gpu, area and Area(*area), resolution or TERRAIN_RESOLUTION, detail)
    if validate:
        gpu.check_validation()
    _write(output, gltf, added)


def _new_gltf(source: WorldSource) -> Gltf:
    return Gltf(source.credit, source.georeference.as_json() if source.georeference else None)


def _write(output: Path, gltf: Gltf, added: str) -> None:
    write_whole(output, data := gltf.to_glb())
    print(f"Wrote {output}, {len(data) / 1e6:,.1f} MB: {printable(added)}.")
