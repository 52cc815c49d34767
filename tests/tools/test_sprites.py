import json

import numpy as np
import pytest
from PIL import Image

from tools import sprites
from vkcity.render.features.particles.sheets import OWN_POLYGONS
from vkcity.world.particles.effects import OWN_ATLASES


@pytest.mark.parametrize("atlas", OWN_ATLASES, ids=lambda atlas: atlas.path.stem)
def test_the_bundled_sprites_and_their_polygons_are_what_the_tool_makes(atlas):
    assert np.abs(np.asarray(Image.open(atlas.path), int) - sprites.painted(atlas)).max() <= 1
    stored = np.array(json.loads(OWN_POLYGONS.read_bytes())[atlas.path.stem])
    made = np.array(sprites.polygons(atlas))
    # Rounding may choose between equally small polygons, so their areas are compared.
    areas = [
        (each[..., 0] * np.roll(each[..., 1], -1, -1) - each[..., 1] * np.roll(each[..., 0], -1, -1)).sum(-1)
        for each in (stored, made)
    ]
    assert areas[0] == pytest.approx(areas[1], abs=1e-4)
