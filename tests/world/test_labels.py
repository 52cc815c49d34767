"""Each label of the ground, against the material that its triangles are painted with."""

from collections import defaultdict

import numpy as np
import pytest

from vkcity import Label, World, load_scene
from vkcity.world.batches import Layer
from vkcity.world.materials import MATERIAL_SHIFT, Material

LOOKS_LIKE = {
    Material.GRASS: {Label.GROUND},
    Material.FIELDS: {Label.GROUND},
    Material.PAVING: {Label.PAVEMENT},
    Material.PATH: {Label.PAVEMENT},
    Material.ASPHALT: {Label.ROAD},
    Material.PARKING: {Label.ROAD},
    Material.WATER: {Label.WATER},
}
GROUNDS = (Label.GROUND, Label.PAVEMENT, Label.ROAD, Label.WATER, Label.STREET_FURNITURE)


@pytest.fixture(scope="module")
def world():
    return World(load_scene("city", {"city.buildings": 3000, "city.hills": False}))


def test_verges_squares_paths_car_parks_and_fountains_are_labelled_as_they_look(world):
    found = defaultdict(set)
    for batch in (batch for tile in world.tiles() for batch in tile if batch.layers & Layer.SOLID):
        for level in batch.levels:
            for material in np.unique(level.meshes.vertices["paint"] >> MATERIAL_SHIFT).tolist():
                found[material] |= {*np.unique(batch.things["label"]).tolist()} & {*GROUNDS}
    assert {material: found[material] for material in LOOKS_LIKE} == LOOKS_LIKE
