"""`vkcity export`."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

from typer import Option

from vkcity.app.commands import options, session
from vkcity.app.commands.tables import printable
from vkcity.errors import InputError
from vkcity.formats.outputs import check_output, write_whole
from vkcity.scene.camera import MAX_COORDINATE
from vkcity.scene.settings import Scene

if TYPE_CHECKING:
    from vkcity.export.triangles import Area
    from vkcity.formats.gltf import Gltf
    from vkcity.world.sources.city import CitySource

MOST_RESOLUTION = 1000  # Eight planets then just fit in a .glb.
PLANET_RESOLUTION, TERRAIN_RESOLUTION = 192, 384


class ExportDetail(StrEnum):
    FINE = "fine"
    COARSE = "coarse"


def export(
    scene: options.SceneArgument,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="The .glb to write.")],
    area: Annotated[
        str | None, Option(metavar="X,Z,X,Z", help="Only what lies between these two corners, in metres.")
    ] = None,
    building: Annotated[
        str | None,
        Option(
            metavar="ID|X,Z|VIEW", help="One building, furnished: by its id, or nearest a point or a view."
        ),
    ] = None,
    detail: Annotated[
        ExportDetail | None,
        Option(case_sensitive=False, help="By default fine, and coarse for a large city."),
    ] = None,
    resolution: Annotated[
        int | None,
        Option(
            min=2, max=MOST_RESOLUTION, metavar="N", help="Samples along terrain's side or a planet's face."
        ),
    ] = None,
    overrides: options.Overrides = None,
    time: options.Time = 0.0,
    device: options.Device = None,
    validate: options.Validate = False,
) -> None:
    """Write a city, an area, one furnished building, terrain or planets as glTF."""
    from vkcity.formats.gltf import GLTF_SUFFIXES, Gltf
    from vkcity.gpu.device import open_device
    from vkcity.world.world import World

    settings = session.load(scene, overrides)
    output = output.expanduser()
    check_output(output, GLTF_SUFFIXES, session.input_files(scene, settings))
    _check_choices(settings, {"area": area, "building": building, "detail": detail, "resolution": resolution})
    corners = None if area is None else _parse_area(area)
    if settings.planets or settings.terrain:
        from vkcity.export.planets import add_planets
        from vkcity.export.terrain import add_terrain
        from vkcity.world.sources.planets import PlanetSource

        gltf, opened, world = Gltf(), open_device(device, validate), World(settings)
        if isinstance(world.source, PlanetSource):
            add_planets(
                gltf, world.source.system, opened, resolution or PLANET_RESOLUTION, time, settings.sky.hour
            )
            added = ", ".join(settings.planets)
        else:
            added = add_terrain(gltf, world, opened, corners, resolution or TERRAIN_RESOLUTION, detail)
        session.check_validation(opened.messages if validate else [])
    else:
        gltf, added = _from_city(settings, corners, building, detail)
    write_whole(output, data := gltf.to_glb())
    print(f"Wrote {output}, {len(data) / 1e6:,.1f} MB: {printable(added)}.")


def _from_city(
    scene: Scene, area: "Area | None", building: str | None, detail: str | None
) -> tuple["Gltf", str]:
    from vkcity.export import towns
    from vkcity.formats.gltf import Gltf
    from vkcity.world.world import World

    if not (area or building is not None or scene.city.endless) and scene.city.is_generated:
        towns.detail_for(scene.city.buildings, detail)  # Too many are refused before they are made.
    city = cast("CitySource", World(scene).source)
    if city.map_summary:
        print(session.describe_map(city.map_summary, city.credit), file=sys.stderr)
    gltf = Gltf(city.credit)
    if building is None:
        return gltf, towns.add_town(gltf, city, area, detail)
    return gltf, towns.add_building(gltf, city, towns.find_building(city, building.strip()))


def _check_choices(scene: Scene, given: dict[str, object]) -> None:
    if scene.planets:
        what, allowed = "planets", {"resolution"}
    elif scene.terrain:
        what, allowed = "terrain", {"area", "detail", "resolution"}
    elif given["building"] is not None:
        what, allowed = "one building", {"building"}
    else:
        what, allowed = "a city", {"area", "detail"}
    for name, value in given.items():
        if value is not None and name not in allowed:
            raise InputError(f"--{name} does not apply to an export of {what}.")


def _parse_area(text: str) -> "Area":
    from vkcity.export.triangles import Area

    try:
        x0, z0, x1, z1 = numbers = list(map(float, text.strip("()[] ").replace(",", " ").split()))
        if x0 != x1 and z0 != z1 and all(abs(number) <= MAX_COORDINATE for number in numbers):
            return Area(min(x0, x1), min(z0, z1), max(x0, x1), max(z0, z1))
    except ValueError:
        pass
    raise InputError(f"--area takes two opposite corners in metres, such as -200,-200,200,200, not {text!r}.")
