"""`vkcity export`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from vkcity.app.commands import options, session
from vkcity.errors import InputError
from vkcity.formats.outputs import check_output, write_whole

MOST_RESOLUTION = 1000  # Eight planets then just fit in a .glb.


def export(
    scene: options.SceneArgument,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="The .glb to write.")],
    overrides: options.Overrides = None,
    resolution: Annotated[
        int,
        Option(min=2, max=MOST_RESOLUTION, metavar="N", help="Vertices along an edge of a planet's face."),
    ] = 192,
    time: options.Time = 0.0,
    device: options.Device = None,
    validate: options.Validate = False,
) -> None:
    """Write a scene's planets as glTF."""
    from vkcity.formats.gltf import GLTF_SUFFIXES, Gltf
    from vkcity.geometry.planet.export import add_planets
    from vkcity.gpu.device import open_device
    from vkcity.world.planets.planet_world import PlanetWorld

    settings = session.load(scene, overrides)
    output = output.expanduser()
    check_output(output, GLTF_SUFFIXES, session.input_files(scene, settings))
    if not settings.planets:
        raise InputError(f"{scene} has no planets, and only those can be exported. Try the scene planets.")
    gltf, opened = Gltf(), open_device(device, validate)
    add_planets(gltf, PlanetWorld(settings).system, opened, resolution, time, settings.sky.hour)
    session.check_validation(opened.messages if validate else [])
    write_whole(output, data := gltf.to_glb())
    print(f"Wrote {output}, {len(data) / 1e6:,.1f} MB: {', '.join(settings.planets)}.")
