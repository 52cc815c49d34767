import numpy as np
import shapely

from tests.world.buildings.samples import old_town
from vkcity.model.polygons import Polygons


def test_measures_agree_with_shapely():
    polygons = old_town().outlines
    shapes = polygons.to_shapely()
    np.testing.assert_allclose(polygons.areas, shapely.area(shapes))
    np.testing.assert_allclose(np.bincount(polygons.owner, polygons.lengths), shapely.length(shapes))
    middles = polygons.points + polygons.edges / 2
    assert shapely.contains_xy(shapes[polygons.owner], middles - polygons.normals * 0.01).all()
    assert not shapely.contains_xy(shapes[polygons.owner], middles + polygons.normals * 0.01).any()
    assert np.array_equal(polygons.following[polygons.preceding], np.arange(len(polygons.points)))


def test_taking_and_joining_keep_each_polygon_with_its_holes():
    polygons, chosen = old_town().outlines, np.array([7, 2, 2, 39, 0])
    joined = Polygons.join([polygons.take(chosen[:2]), polygons.take(chosen[2:])])
    assert shapely.equals_exact(joined.to_shapely(), polygons.to_shapely()[chosen]).all()
