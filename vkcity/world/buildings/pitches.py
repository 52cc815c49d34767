"""Pitched roofs, domes and undersides on any footprint, each as a mesh of its own.

Triangles here are T x 3 x 3 metres in their shape's box, with y from the top of its walls.
"""

import numpy as np
import shapely

from vkcity.arrays import Floats, Geometries, Indices, Records
from vkcity.model.builder import PRIMARY, SECONDARY, face_normals
from vkcity.model.faces import Faces, fit_faces
from vkcity.model.instances import Batch, Level
from vkcity.model.materials import Pattern, pack_material
from vkcity.model.polygons import Polygons, quarter_turn
from vkcity.model.triangulation import delaunay
from vkcity.world.buildings.extrusion import local_outlines
from vkcity.world.buildings.masses import Masses, dot, triples
from vkcity.world.buildings.records import Roof

Triangles = tuple[Indices, Floats]  # Each triangle's shape, as an index into those chosen, and its corners.

_ARC = np.linspace(0, np.pi / 2, 7)
# Sections across the ridge: from -1 at one eave to 1 at the other, and the share of the rise there.
SECTIONS = {
    Roof.GABLED: ((-1, 0, 1), (0, 1, 0)),
    Roof.SKILLION: ((-1, 1), (1, 0)),
    Roof.GAMBREL: ((-1, -0.6, 0, 0.6, 1), (0, 0.7, 1, 0.7, 0)),
    Roof.ROUND: (tuple(-np.cos(2 * _ARC)), tuple(np.sin(2 * _ARC).round(6))),
}
# Rings from the eaves to the peak: each one's share of the outline's size, and of the rise.
TAPERS = {
    Roof.PYRAMIDAL: ((1, 0), (0, 1)),
    Roof.DOME: (tuple(np.cos(_ARC)), tuple(np.sin(_ARC))),
    Roof.ONION: ((0.7, 0.95, 1, 0.85, 0.45, 0.14, 0), (0, 0.12, 0.27, 0.43, 0.6, 0.78, 1)),
}
# How far from the walls the slopes end, as a share of the footprint's mean width.
INSETS = {Roof.HIPPED: 0.47, Roof.MANSARD: 0.15}
GABLE_CELL, TILE_CELL = 4.0, 256.0  # Metres in one unit of uv.
LEAST_AREA = 1e-4
SOFFIT = pack_material(Pattern.MATTE, 0xB4B0A8)
SOFFIT_DEPTH = 0.01


def pitch_batch(masses: Masses, shapes: Indices, until: float, anchors: Floats) -> Batch:
    """The pitched roofs of these shapes. `anchors` has a row for every building."""
    found = []
    for roof in np.unique(masses.roof[shapes]).tolist():
        chosen = np.flatnonzero(masses.roof[shapes] == roof)
        outlines = local_outlines(masses, shapes[chosen])
        if roof in SECTIONS:
            axis = masses.axis[shapes[chosen]]
            ridge = masses.buildings.shapes["ridge"][shapes[chosen]] - np.arctan2(axis[:, 1], axis[:, 0])
            across = np.stack([-np.sin(ridge), np.cos(ridge)], axis=1)
            shape, corners = _swept(outlines, across, *SECTIONS[roof])
        elif roof in TAPERS:
            shape, corners = _tapered(outlines, *TAPERS[roof])
        else:
            shape, corners = _inset(outlines, INSETS[roof])
        found.append((chosen[shape], corners * triples(1, masses.rise[shapes[chosen[shape]]], 1)[:, None]))
    instances = masses.cover(shapes, masses.top[shapes], masses.rise[shapes])
    tiled = ~np.isin(masses.roof[shapes], (Roof.DOME, Roof.ONION, Roof.ROUND))
    roofing = np.where(tiled, Pattern.ROOF_TILES, Pattern.MATTE)
    instances["material"][:, 0] = masses.blank_material[shapes]
    instances["material"][:, 1] = pack_material(roofing, masses.of_building("roof_colour")[shapes])
    instances["anchor"] = anchors[masses.building[shapes]]
    shape, corners = (np.concatenate(column) for column in zip(*found, strict=True))
    return _batch(instances, shape, corners, until)


def underside_batch(masses: Masses, shapes: Indices, exposed: Geometries) -> Batch:
    """The undersides of raised shapes. `exposed` has the polygon of each that shows, in world (x, z)."""
    shape, corners = delaunay(exposed)
    reach, axis = corners - masses.centre[shapes[shape], None], masses.axis[shapes[shape], None]
    corners = triples(dot(reach, axis), 0, dot(reach, quarter_turn(axis)))[:, ::-1]
    instances = masses.cover(shapes, masses.bottom[shapes], SOFFIT_DEPTH)
    instances["material"] = SOFFIT
    return _batch(instances, shape, corners, np.inf)


def _swept(outlines: Polygons, across: Floats, stops: tuple, heights: tuple) -> Triangles:
    """A cross-section swept along the ridge and clipped to the outline, with its gables. Its rise is 1."""
    owner, starts = outlines.owner, outlines.point_starts[:-1]
    reach = dot(outlines.points, across[owner])
    low, high = np.minimum.reduceat(reach, starts), np.maximum.reduceat(reach, starts)
    lines = low[:, None] + (high - low)[:, None] * np.add(stops, 1) / 2

    def lifted(shape: Indices, points: Floats) -> Floats:
        place = (dot(points, across[shape, None]) - low[shape, None]) / (high - low)[shape, None] * 2 - 1
        return triples(points[..., 0], np.interp(place, stops, heights), points[..., 1])

    length = np.maximum.reduceat(np.abs(outlines.points).sum(axis=1), starts)[:, None, None]
    along, sides = quarter_turn(across)[:, None] * length, lines[..., None] * across[:, None]
    near, far = sides[:, :-1], sides[:, 1:]
    strips = shapely.polygons(np.stack([near - along, near + along, far + along, far - along], axis=2))
    polygons = shapely.make_valid(outlines.to_shapely())
    strip, slopes = delaunay(shapely.intersection(polygons[:, None], strips).ravel())
    shape = strip // (len(stops) - 1)

    run = reach[outlines.following] - reach
    crossings = (lines[owner, 1:-1] - reach[:, None]) / np.where(run == 0, np.inf, run)[:, None]
    shares = np.sort(np.pad(crossings.clip(0, 1), ((0, 0), (1, 1)), constant_values=(0, 1)), axis=1)
    tops = lifted(owner, outlines.points[:, None] + shares[..., None] * outlines.edges[:, None])
    gables = _between(tops * (1, 0, 1), tops)
    owners = np.concatenate([shape, np.repeat(owner, gables.shape[1])])
    return owners, np.concatenate([lifted(shape, slopes), gables.reshape(-1, 3, 3)])


def _tapered(outlines: Polygons, sizes: tuple, heights: tuple) -> Triangles:
    peak = shapely.get_coordinates(shapely.centroid(outlines.to_shapely()))[outlines.owner, None]
    rings = peak + (outlines.points[:, None] - peak) * np.array(sizes)[:, None]
    ribs = triples(rings[..., 0], heights, rings[..., 1])
    corners = _between(ribs[outlines.following], ribs)
    return np.repeat(outlines.owner, corners.shape[1]), corners.reshape(-1, 3, 3)


def _inset(outlines: Polygons, share: float) -> Triangles:
    """Slopes from every wall up to a level top, which follows the wings of the footprint."""
    polygons = shapely.make_valid(outlines.to_shapely())
    depth = share * 2 * shapely.area(polygons) / shapely.length(polygons)
    tops = shapely.buffer(polygons, -depth, join_style="mitre")
    top, level = delaunay(tops)
    shape, slopes = delaunay(shapely.difference(polygons, tops))
    inland = shapely.distance(shapely.points(slopes), shapely.boundary(polygons)[shape, None])
    heights = inland > depth[shape, None] / 2
    raised = heights.any(axis=1)  # The others would lie in the flat roof below.
    slopes = triples(slopes[..., 0], heights, slopes[..., 1])[raised]
    return np.append(top, shape[raised]), np.concatenate([triples(level[..., 0], 1, level[..., 1]), slopes])


def _between(first: Floats, second: Floats) -> Floats:
    """N x 2(K - 1) triangles that join N pairs of lines of K points."""
    a, b, c, d = first[:, :-1], second[:, :-1], second[:, 1:], first[:, 1:]
    return np.concatenate([np.stack([a, b, c], axis=2), np.stack([a, c, d], axis=2)], axis=1)


def _batch(instances: Records, shape: Indices, corners: Floats, until: float) -> Batch:
    """A mesh for each instance. Vertical triangles take its first material, and the others its second."""
    normals = face_normals(corners)
    areas = np.linalg.norm(normals, axis=1)
    kept = areas > LEAST_AREA
    shape, corners, normals = shape[kept], corners[kept], normals[kept] / areas[kept, None]
    upright, size = np.abs(normals[:, 1]) < LEAST_AREA, instances["size"][shape, None]
    level = np.exp(1j * np.angle(normals[:, 2] - 1j * normals[:, 0]))
    along = triples(level.real, 0, level.imag)
    metres = corners @ np.stack([along, np.cross(normals, along)], axis=2)
    cell = np.where(upright, GABLE_CELL, TILE_CELL)[:, None, None]
    origin = np.where(upright[:, None, None], np.floor(metres.min(axis=1, keepdims=True) / cell), -0.5)
    corners = corners.clip(size * (-0.5, 0, -0.5), size * (0.5, 1, 0.5))
    materials = np.where(upright, PRIMARY, SECONDARY)
    faces = Faces(corners, materials, shape, normals, metres / cell - origin, cell[:, 0])
    meshes = fit_faces([faces], np.zeros((len(instances), 3)), instances["size"])
    instances["mesh"] = np.arange(len(instances))
    return Batch(instances[meshes.table["index_count"] > 0], [Level(meshes, until)])
