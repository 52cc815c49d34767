import numpy as np
import shapely

from tests.world.city.conftest import lane_lines
from vkcity.model.instances import Layer
from vkcity.model.materials import Label
from vkcity.model.plane import pairs
from vkcity.model.rotations import headings_of
from vkcity.world.city import generate
from vkcity.world.city.lots import Zone
from vkcity.world.ground.covers import KERB_HEIGHT
from vkcity.world.props.cars import car_model
from vkcity.world.roads import sections


def outlines(geometry, instances):
    return geometry.rectangles(
        instances["position"][:, ::2], pairs(headings_of(instances)), *instances["size"][:, ::2].T
    )


def feet(geometry, *labels):
    """What each instance covers where it meets the ground. Groves, which have many trunks, are left out."""
    shapes = []
    for batch in geometry.solid(*labels):
        meshes, instances = batch.levels[0].meshes, batch.instances[batch.instances["size"][:, 0] < 20]
        for mesh in np.unique(instances["mesh"]):
            first, count, base = meshes.table[mesh].tolist()
            points = meshes.vertices["position"][meshes.indices[first : first + count] + base]
            low, high = (end(points[points[:, 1] < 0.02, ::2], axis=0) for end in (np.min, np.max))
            alike = instances[instances["mesh"] == mesh]
            (x, z), (cos, sin) = ((low + high) / 2 * alike["size"][:, ::2]).T, pairs(headings_of(alike)).T
            centres = alike["position"][:, ::2] + np.stack([x * cos - z * sin, x * sin + z * cos], axis=1)
            shapes.append(
                geometry.rectangles(
                    centres, pairs(headings_of(alike)), *((high - low) * alike["size"][:, ::2]).T
                )
            )
    return np.concatenate(shapes)


def test_props_stand_on_dry_ground_and_not_in_each_other(geometry):
    standing = feet(geometry, Label.STREET_FURNITURE, Label.VEGETATION)
    height, label = geometry.top(shapely.get_coordinates(shapely.centroid(standing)))
    assert np.allclose(height, KERB_HEIGHT, atol=1e-4)
    assert (label != Label.WATER).all()
    assert not geometry.overlap(np.concatenate([standing, outlines(geometry, geometry.instances(Label.CAR))]))


def test_nothing_stands_where_a_building_may(city, geometry):
    lots = city.lots
    garden = lots["zone"] == Zone.HOUSE
    centres = lots["centre"] + 1.5 * garden[:, None] * lots["axis"][:, ::-1] * (-1, 1)
    buildable = geometry.rectangles(
        centres, lots["axis"], lots["width"] - 4 * garden, lots["depth"] - 3 * garden
    )
    assert not geometry.overlap(
        feet(geometry, Label.STREET_FURNITURE, Label.VEGETATION, Label.CAR), buildable
    )


def test_parked_cars_leave_lanes_and_crossings_free(city, geometry):
    roads, cars = city.roads, geometry.instances(Label.CAR)
    lanes = shapely.buffer(shapely.linestrings(lane_lines(roads)), sections.LANE_WIDTH / 2, cap_style="flat")
    mouths, axes = (
        roads.mouths.ravel()[:, None].view(float),
        np.repeat(roads.headings, 2)[:, None].view(float),
    )
    crossings = geometry.rectangles(mouths, axes, 2 * sections.STOP_LINE, np.repeat(roads.edges["width"], 2))
    assert not geometry.overlap(outlines(geometry, cars), np.concatenate([lanes, crossings]))
    height, _ = geometry.top(shapely.get_coordinates(outlines(geometry, cars)))
    assert np.allclose(height.reshape(len(cars), -1), cars["position"][:, 1:2], atol=1e-4)


def test_cars_have_real_proportions():
    length, height, width = car_model().sizes.T
    assert ((length > 4) & (length < 5.3) & (height > 1.4) & (height < 2.2) & (width < 2.2)).all()


def test_faces_wind_as_their_normals_point(geometry):
    for meshes in {level.meshes for batch in geometry.batches for level in batch.levels}:
        base = np.repeat(meshes.table["first_vertex"], meshes.table["index_count"])
        corners = meshes.vertices[meshes.indices + base].reshape(-1, 3)
        a, b, c = corners["position"].swapaxes(0, 1)
        agreement = np.sum(np.cross(b - a, c - a) * corners["normal"][..., :3].sum(axis=1), axis=1)
        assert np.mean(agreement < -1e-7) < 0.03


def test_a_view_draws_little_of_a_full_city():
    city = generate(0, 15_000)
    batches = [batch for tile in city.batches() for batch in tile if batch.layers & Layer.SOLID]
    for eye, target in (city.street_view(), city.aerial_view()):
        forward, instances, triangles = complex(*np.subtract(target, eye)[::2]), 0, 0
        for batch in batches:
            x, _, z = (batch.instances["position"] - eye).T
            seen = batch.instances[np.abs(np.angle((x + 1j * z) / forward)) < np.pi / 4]
            level = np.searchsorted(
                [each.until for each in batch.levels], np.linalg.norm(seen["anchor"] - eye, axis=1)
            )
            for number, (meshes, _) in enumerate(batch.levels):
                instances += np.count_nonzero(level == number)
                triangles += meshes.table["index_count"][seen["mesh"][level == number]].sum() // 3
        assert instances < 7_000
        assert triangles < 110_000
