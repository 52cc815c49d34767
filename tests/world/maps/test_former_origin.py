import re

import numpy as np
import pytest

from tests.maps import feature, square, write_map
from vkcity import World, load_scene

# Its middle is about 400 m from the rounded origin. In vkcity 0.4.0 the tower was 20 m square about (10, 20).
HOUSES = [feature(square(200 + 30 * x, 300 + 30 * y), height=9) for x in range(4) for y in range(3)]
HOUSES[6]["properties"] = {"height": 40, "name": "tower"}
CITY = '[city]\nfootprints = "town.geojson"\n'
STORED = {
    "view": "[views.tower]\neye = [10, 20, 90]\ntarget = [10, 20, 20]\n",
    "keyframes": "".join(
        f"[keyframes.k{time}]\ntime = {time}\neye = [{time}, 2, 70]\ntarget = [0, 2, 0]\n" for time in (0, 5)
    ),
    "emitter": '[emitters.chimney]\neffect = "smoke"\nposition = [10, 40, 20]\n',
}


def opened(folder, text):
    write_map(folder, HOUSES)
    (folder / "scene.toml").write_text(text)
    return World(load_scene(folder / "scene.toml"))


@pytest.mark.parametrize("tables", STORED.values(), ids=STORED)
def test_a_stored_scene_is_told_once_of_its_former_origin(tmp_path, caplog, tables):
    world = opened(tmp_path, CITY + tables)
    assert caplog.messages == [world.source.notice]
    assert (
        f"town better. If the scene is that old, add `origin = {world.summary()['former_origin']}`"
        in caplog.text
    )


def test_the_line_that_it_gives_brings_the_view_back(tmp_path):
    def seen(world):
        view = world.view("tower")
        return world.raycast(view.eye, np.subtract(view.target, view.eye))

    stored = opened(tmp_path, CITY + STORED["view"])
    assert seen(stored) is None
    old, new = re.findall("`(.*?)`", stored.source.notice)
    mended = opened(tmp_path, f"{CITY}{old}\n{STORED['view']}")
    assert mended.feature(seen(mended).instance)["properties"]["name"] == "tower"
    assert seen(mended).distance == pytest.approx(60, abs=0.05)  # As in 0.4.0.
    kept = opened(tmp_path, f"{CITY}{new}\n{STORED['view']}")
    assert kept.summary()["origin"] == stored.summary()["origin"]
    assert mended.source.notice is kept.source.notice is None


@pytest.mark.parametrize(
    "tables",
    [
        "",
        "[views.tower]\neye = [270, 20, -260]\ntarget = [270, 20, -310]\n",
        "[views.tower]\neye_lonlat = [13.4, 52.5, 20]\ntarget_lonlat = [13.404, 52.503, 20]\n",
        '[emitters.fire]\neffect = "smoke"\nanchor = "street"\n',
    ],
)
def test_a_scene_that_fits_todays_origin_is_told_nothing(tmp_path, caplog, tables):
    opened(tmp_path, CITY + tables)
    assert not caplog.messages
