"""The tutorial, followed step by step on the real map."""

import numpy as np
import pytest
from PIL import Image

from tests.maps import real_map
from tests.test_docs import FENCE, ROOT
from vkcity.app.cli import main

PLAIN = ("render.shading=flat", "interiors.radius=0", "traffic.cars=0", "traffic.people=0")


def test_the_tower_takes_sun_from_its_north_alone(tmp_path, monkeypatch):
    (tmp_path / "helsinki.osm.pbf").symlink_to(real_map("helsinki.osm.pbf"))
    monkeypatch.chdir(tmp_path)
    for name, value in {"MAP_SIDES": 512, "STEP_LIMITS": 10}.items():  # Coarser, and quicker.
        monkeypatch.setattr(f"vkcity.sensors.sun_hours.study.{name}", (value, value))
    blocks, names = dict(FENCE.findall((ROOT / "docs/tutorial.md").read_text(encoding="utf-8"))), {}
    (tmp_path / "before.toml").write_text(blocks["toml"], encoding="utf-8")
    (tmp_path / "tower.geojson").write_text(blocks["json"], encoding="utf-8")
    with pytest.raises(SystemExit, match="0"):
        main([*blocks["sh"].split()[1:], *(f"--set={key}" for key in PLAIN)])
    exec(blocks["py"], names)

    lost = names["lost"]
    assert np.nanmin(lost.hours) > -0.05
    assert np.nanmax(lost.hours[lost.grid.z > names["z"] + 25]) < 0.05
    assert np.count_nonzero(lost.hours > 0.5) > 3000
    assert all(Image.open(f"{name}.png").width > 600 for name in ("tower", "before", "after", "lost"))
