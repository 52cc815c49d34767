"""The tutorial, followed step by step on the real map."""

import numpy as np
import pytest
from PIL import Image

from tests.maps import real_map
from tests.test_docs import FENCE, ROOT
from vkcity.app.cli import main


def test_the_tower_takes_sun_from_its_north_alone(tmp_path, monkeypatch):
    (tmp_path / "helsinki.osm.pbf").symlink_to(real_map("helsinki.osm.pbf"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("vkcity.sensors.sun_hours.study.MAP_SIDES", (512, 512))  # Coarser, and quicker.
    blocks, names = dict(FENCE.findall((ROOT / "docs/tutorial.md").read_text(encoding="utf-8"))), {}
    (tmp_path / "before.toml").write_text(blocks["toml"], encoding="utf-8")
    (tmp_path / "tower.geojson").write_text(blocks["json"], encoding="utf-8")
    with pytest.raises(SystemExit, match="0"):
        main([*blocks["sh"].split()[1:], "--set", "render.shading=flat", "--set", "interiors.radius=0"])
    exec(blocks["py"], names)

    lost = names["lost"]
    assert np.nanmin(lost.hours) > -0.05
    assert np.nanmax(lost.hours[lost.grid.z > names["z"] + 25]) < 0.05
    assert np.count_nonzero(lost.hours > 0.5) > 3000
    assert all(Image.open(f"{name}.png").width > 600 for name in ("tower", "before", "after", "lost"))
