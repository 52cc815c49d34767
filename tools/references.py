"""Renders the reference pictures that the tests compare against: `python -m tools.references [NAME...]`.

Each has its colour and its ids. With `--selftest` it renders those of `vkcity selftest --report` instead.
"""

from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from PIL import Image

import vkcity
from tools.bench.made_town import write_osm
from vkcity.render.selftest import pictures as selftest

ROOT = Path(__file__).parents[1]
FOLDER, SIZE = ROOT / "tests/references", (256, 144)
TOWN = {"city.buildings": 300, "seed": 1}
FAR_OUT = {"views.far.eye": [41_000, 90, -30_000], "views.far.target": [41_300, 20, -30_400]}
MAP, MAPPED_BUILDINGS = "town.osm", 200


class Reference(NamedTuple):
    scene: str
    view: str
    overrides: dict[str, object]
    time: float = 0.0

    def render(self) -> vkcity.Frame:
        with TemporaryDirectory() as folder:
            source = Path(folder, MAP) if self.scene == MAP else self.scene
            if self.scene == MAP:
                write_osm(source, MAPPED_BUILDINGS)
            with vkcity.Renderer(vkcity.load_scene(source, self.overrides), SIZE) as renderer:
                return renderer.render(renderer.view(self.view), self.time)


REFERENCES = {
    "street-noon": Reference("city", "street", {**TOWN, "sky.hour": 12}),
    "aerial-dusk": Reference("city", "aerial", {**TOWN, "sky.hour": 18.4, "render.quality": "low"}),
    "aerial-night": Reference("city_night", "aerial", TOWN),
    "room": Reference("office", "room", {**TOWN, "sky.hour": 9.5}, 12.0),
    "window-night": Reference("office", "window", {**TOWN, "sky.hour": 21.5}),
    "map": Reference(MAP, "street", {}, 5.0),
    "tiles": Reference("endless", "far", {**FAR_OUT, "render.quality": "low"}, 5.0),
    "terrain": Reference("terrain", "arch", {}),
    "planet": Reference("planets", "orbit", {}),
    "particles": Reference("particles", "street", TOWN, 3.0),
    "rain": Reference("city_night", "street", {**TOWN, "weather.kind": "rain"}, 3.0),
    "snow": Reference("city", "street", {**TOWN, "weather.kind": "snow", "render.quality": "low"}, 3.0),
}


def files_of(name: str) -> tuple[Path, Path]:
    """The colour, and the ids: each as the four bytes of an RGBA pixel."""
    return FOLDER / f"{name}.png", FOLDER / f"{name}-ids.png"


def write(paths: tuple[Path, Path], pictures: tuple[np.ndarray, np.ndarray]) -> None:
    for path, pixels in zip(paths, pictures, strict=True):
        Image.fromarray(pixels).save(path, optimize=True)
        print(path.relative_to(ROOT))


def write_selftest_references() -> None:
    for scene, views in selftest.VIEWS.items():
        with vkcity.Renderer(vkcity.load_scene(scene), selftest.SIZE) as renderer:
            for view in views:
                frame = renderer.render(renderer.view(view))
                write(
                    selftest.reference_files(scene, view),
                    selftest.ReferencePicture.of(frame.color, frame.depth),
                )


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only these")
    parser.add_argument("--selftest", action="store_true")
    options = parser.parse_args()
    if unknown := set(options.names) - REFERENCES.keys():
        parser.error(f"there is no reference {min(unknown)}; there are {', '.join(REFERENCES)}")
    if options.selftest:
        write_selftest_references()
        return
    for name in options.names or REFERENCES:
        frame = REFERENCES[name].render()
        write(files_of(name), (frame.color, frame.instance.astype("<u4")[..., None].view(np.uint8)))


if __name__ == "__main__":
    main()
