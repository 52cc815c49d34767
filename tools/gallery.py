"""Renders the README's gallery: `python -m tools.gallery [NAME...]`.

With `--references` it renders the small pictures that the tests compare against instead, and with
`--selftest` those of `vkcity selftest --report`.
"""

from argparse import ArgumentParser
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

import vkcity
from vkcity.formats.pictures import write_picture
from vkcity.render.selftest import pictures as selftest

ROOT = Path(__file__).parents[1]
GALLERY_FOLDER, REFERENCE_FOLDER = ROOT / "docs/gallery", ROOT / "tests/references"
REFERENCE_SIZE = (256, 144)
WIDE, HALF = (1600, 900), (960, 540)
SUPERSAMPLING = 2


class Picture(NamedTuple):
    scene: str
    view: str
    overrides: dict[str, object]
    size: tuple[int, int] = HALF

    def render(self, size: tuple[int, int]) -> NDArray[np.uint8]:
        with vkcity.Renderer(vkcity.load_scene(self.scene, self.overrides), size) as renderer:
            return renderer.render(renderer.view(self.view)).color


GALLERY = {
    "city": Picture("city", "aerial", {"sky.hour": 18.95}, WIDE),
    "night": Picture("city_night", "aerial", {}),
    "street": Picture("city", "street", {}),
    "endless": Picture(
        "endless",
        "boroughs",
        {"sky.hour": 19.2, "views.boroughs.eye": [2300, 620, 1500], "views.boroughs.target": [0, 120, -1500]},
        WIDE,
    ),
    "room": Picture("office", "room", {"sky.hour": 9.5}),
    "window": Picture("office", "window", {"sky.hour": 21.5}),
    "terrain": Picture("terrain", "arch", {}),
    "particles": Picture("particles", "street", {}),
    "orbit": Picture("planets", "orbit", {}),
    "surface": Picture("planets", "surface", {}),
}

TOWN = {"city.buildings": 300, "seed": 1}
REFERENCES = {
    "street-noon": Picture("city", "street", {**TOWN, "sky.hour": 12}),
    "aerial-dusk": Picture("city", "aerial", {**TOWN, "sky.hour": 18.4, "render.quality": "low"}),
    "aerial-night": Picture("city_night", "aerial", TOWN),
}


def write_selftest_references() -> None:
    for scene, views in selftest.VIEWS.items():
        with vkcity.Renderer(vkcity.load_scene(scene), selftest.SIZE) as renderer:
            for view in views:
                frame = renderer.render(renderer.view(view))
                picture = selftest.Picture.of(frame.color, frame.depth)
                for path, pixels in zip(selftest.reference_files(scene, view), picture, strict=True):
                    Image.fromarray(pixels).save(path, optimize=True)
                    print(path.relative_to(ROOT))


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only these")
    parser.add_argument("--references", action="store_true")
    parser.add_argument("--selftest", action="store_true")
    options = parser.parse_args()
    if options.selftest:
        write_selftest_references()
        return
    pictures = REFERENCES if options.references else GALLERY
    if unknown := set(options.names) - pictures.keys():
        parser.error(f"there is no picture {min(unknown)}; there are {', '.join(pictures)}")
    for name in options.names or pictures:
        picture = pictures[name]
        if options.references:
            path, color = REFERENCE_FOLDER / f"{name}.png", picture.render(REFERENCE_SIZE)
        else:
            width, height = picture.size
            large = Image.fromarray(picture.render((width * SUPERSAMPLING, height * SUPERSAMPLING)))
            path, color = GALLERY_FOLDER / f"{name}.jpg", np.asarray(large.reduce(SUPERSAMPLING))
        path.parent.mkdir(exist_ok=True)
        write_picture(path, color)
        print(path.relative_to(ROOT))


if __name__ == "__main__":
    main()
