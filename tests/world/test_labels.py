"""Each label of the ground, against the material that its triangles are painted with."""

from collections import defaultdict

import numpy as np
import pytest

from vkcity import Label, World, load_scene
from vkcity.model.instances import Layer
from vkcity.model.materials import PATTERN_SHIFT, Pattern

LOOKS_LIKE = {
    Pattern.GRASS: {Label.GROUND},
    Pattern.FIELDS: {Label.GROUND},
    Pattern.PAVING: {Label.PAVEMENT},
    Pattern.PATH: {Label.PAVEMENT},
    Pattern.ASPHALT: {Label.ROAD},
    Pattern.PARKING: {Label.ROAD},
    Pattern.WATER: {Label.WATER},
}
GROUNDS = (Label.GROUND, Label.PAVEMENT, Label.ROAD, Label.WATER, Label.STREET_FURNITURE)


@pytest.fixture(scope="module")
def world():
    return World(load_scene("city", {"city.buildings": 3000, "city.hills": False}))


def test_verges_squares_paths_car_parks_and_fountains_are_labelled_as_they_look(world):
    found = defaultdict(set)
    for batch in (batch for tile in world.source.tiles() for batch in tile if batch.layers & Layer.SOLID):
        for level in batch.levels:
            for pattern in np.unique(level.meshes.vertices["material"] >> PATTERN_SHIFT).tolist():
                found[pattern] |= {*np.unique(batch.instances["label"]).tolist()} & {*GROUNDS}
    assert {pattern: found[pattern] for pattern in LOOKS_LIKE} == LOOKS_LIKE
