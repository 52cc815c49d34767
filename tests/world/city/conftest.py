from functools import cached_property

import numpy as np
import pytest
import shapely

from vkcity.model.instances import Layer
from vkcity.model.materials import Label
from vkcity.model.plane import pairs
from vkcity.model.rotations import headings_of
from vkcity.world.city import generate


def rectangles(centres, axes, lengths, widths):
    across = axes[:, ::-1] * (-1, 1)
    signs = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])[None] / 2
    along_part = signs[..., :1] * (axes * np.reshape(lengths, (-1, 1)))[:, None]
    return shapely.polygons(
        centres[:, None] + along_part + signs[..., 1:] * (across * np.reshape(widths, (-1, 1)))[:, None]
    )


def lane_lines(roads):
    """N x 2 x 2: the (x, z) of each lane's start and end."""
    return pairs(np.stack([roads.lanes.start, roads.lanes.end], axis=1))


class Geometry:
    """Batches as the renderer would place them, as shapely shapes."""

    rectangles = staticmethod(rectangles)

    def __init__(self, batches):
        self.batches = batches

    def solid(self, *labels):
        return [b for b in self.batches if b.layers & Layer.SOLID and b.instances["label"][0] in labels]

    def instances(self, *labels):
        return np.concatenate([batch.instances for batch in self.solid(*labels)])

    @staticmethod
    def corners(batch, level=0):
        """T x 3 x 3 world positions, and the instance of each triangle."""
        meshes, instances = batch.levels[level].meshes, batch.instances
        table = meshes.table[instances["mesh"]]
        owner = np.repeat(np.arange(len(instances)), table["index_count"])
        index = np.concatenate([np.arange(first, first + count) for first, count, _ in table.tolist()])
        local = meshes.vertices["position"][meshes.indices[index] + table["first_vertex"][owner]]
        x, y, z = (local.astype(float) * instances["size"][owner]).T
        cos, sin = pairs(headings_of(instances))[owner].T
        world = np.stack([x * cos - z * sin, y, x * sin + z * cos], axis=1) + instances["position"][owner]
        return world.reshape(-1, 3, 3), owner[::3]

    @cached_property
    def floors(self):
        """The ground's upward triangles: shapes, heights and labels."""
        found = []
        for batch in self.solid(Label.GROUND, Label.ROAD, Label.PAVEMENT, Label.WATER):
            corners, owner = self.corners(batch)
            normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
            level = np.ptp(corners[..., 1], axis=1) < 1e-3
            assert (normals[level, 1] > -0.05).all(), "a level face looks down"
            is_fountain = (batch.instances["label"][owner] == Label.WATER) & (corners[:, 0, 1] > 0.3)
            up = level & (normals[:, 1] > 0.05) & ~is_fountain
            found.append(
                (
                    shapely.polygons(corners[up][..., ::2]),
                    corners[up, 0, 1],
                    batch.instances["label"][owner[up]],
                )
            )
        return [np.concatenate(column) for column in zip(*found, strict=True)]

    def top(self, points):
        """The height and label of the highest ground at each (x, z); -inf where there is none."""
        shapes, heights, labels = self.floors
        point, shape = shapely.STRtree(shapes).query(shapely.points(points), predicate="intersects")
        order = np.argsort(heights[shape])
        height, label = np.full(len(points), -np.inf), np.zeros(len(points), int)
        height[point[order]], label[point[order]] = heights[shape[order]], labels[shape[order]]
        return height, label

    @staticmethod
    def overlap(shapes, others=None, slack=0.01):
        """How many pairs overlap by more than the slack."""
        shrunk = shapely.buffer(shapes, -slack, join_style="mitre")
        first, second = shapely.STRtree(shapes if others is None else others).query(
            shrunk, predicate="intersects"
        )
        return np.count_nonzero(first != second) if others is None else len(first)

    def coplanar_overlaps(self):
        shapes, heights, _ = self.floors
        layers = np.round(heights, 2)
        assert np.diff(np.unique(layers)).min() > 0.099
        near = (
            shapely.distance(shapes, shapely.Point(0, 0)) < 3_000
        )  # Far pieces are too large for the slack.
        return sum(self.overlap(shapes[near & (layers == layer)]) for layer in np.unique(layers))


@pytest.fixture(scope="session")
def geometry_of():
    return Geometry


@pytest.fixture(scope="session", params=[(1, 50), (-7, 300), (2**70 + 3, 2_000)], ids=str)
def city(request):
    return generate(*request.param)


@pytest.fixture(scope="session")
def geometry(city):
    return Geometry([batch for tile in city.batches() for batch in tile])


@pytest.fixture(scope="session")
def lot_shapes(city):
    return rectangles(city.lots["centre"], city.lots["axis"], city.lots["width"], city.lots["depth"])
