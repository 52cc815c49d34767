"""Renders the README's gallery: `python -m tools.gallery [NAME...]`."""

from argparse import ArgumentParser
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import vkcity
from vkcity.formats.pictures import write_picture

ROOT = Path(__file__).parents[1]
FOLDER = ROOT / "docs/gallery"
WIDE, HALF = (1600, 900), (960, 540)
STILL = {"render.samples": 32, "render.detail": 2}


class Picture(NamedTuple):
    scene: str
    view: str
    overrides: dict[str, object]
    size: tuple[int, int] = HALF

    def render(self) -> NDArray[np.uint8]:
        with vkcity.Renderer(vkcity.load_scene(self.scene, STILL | self.overrides), self.size) as renderer:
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
    "hills": Picture("hills", "hillside", {}, WIDE),
    "room": Picture("office", "room", {"sky.hour": 9.5}),
    "window": Picture("office", "window", {"sky.hour": 21.5}),
    "terrain": Picture("terrain", "arch", {}),
    "particles": Picture("particles", "street", {}),
    "orbit": Picture("planets", "orbit", {}),
    "surface": Picture("planets", "surface", {}),
}


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only these")
    names = parser.parse_args().names
    if unknown := set(names) - GALLERY.keys():
        parser.error(f"there is no picture {min(unknown)}; there are {', '.join(GALLERY)}")
    for name in names or GALLERY:
        write_picture(path := FOLDER / f"{name}.jpg", GALLERY[name].render())
        print(path.relative_to(ROOT))


if __name__ == "__main__":
    main()
