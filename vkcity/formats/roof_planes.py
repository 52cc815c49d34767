"""From the faces of a 3D building to prisms: walls up to the eaves, and one under each plane of the roof."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely

from vkcity.arrays import Floats, Indices

STEEPEST = 0.1  # The least upward part of a roof's unit normal. Steeper faces are walls.
PARALLEL, COPLANAR = np.cos(np.radians(3)), 0.08  # A cosine and metres, for faces to share a plane.
LEVEL = 0.15  # Metres. A plane that rises less is flat.
FLOOR = 0.5  # Metres. A face that stays this near the bottom is no roof.
LEAST_PLANE = 0.25  # Square metres in plan.
MOST_PLANES = 500  # A roof with more is drawn flat.
SEAM = 0.1  # Metres. Planes this near in plan touch.
SAME_EAVES = 1.0  # Metres. Planes that touch, and start this near in height, share their walls.
KNEE = 0.06  # Metres of wall between a wing's top and its lowest plane, since every prism has walls.

Face = list[Floats]  # An outline and its holes, each N x 3 metres: east, north and up.


class Prism(NamedTuple):
    """A polygon in plan whose top is level, or else a plane that falls `rise` metres from `top`."""

    shape: shapely.Geometry
    bottom: float
    top: float
    rise: float = 0.0
    bearing: float = np.nan  # Down the slope, in degrees clockwise from +Y.

    @property
    def eaves(self) -> float:
        return self.top - self.rise


def prisms_of(faces: Sequence[Face]) -> tuple[shapely.Geometry, list[Prism]]:
    """A building's outline, and prisms that fill the space under its roof. Its bottom is at 0.

    It has no prisms if it is flat on the ground.
    """
    outlines = [face[0] for face in faces]
    counts = np.array([len(ring) for ring in outlines])
    points, starts = np.concatenate(outlines), np.cumsum(counts) - counts
    following = np.arange(1, len(points) + 1)
    following[starts + counts - 1] = starts
    normals = np.add.reduceat(np.cross(points, points[following]), starts)  # Newell's method.
    areas = np.linalg.norm(normals, axis=1)
    normals /= np.maximum(areas, 1e-12)[:, None]
    lows, highs = np.minimum.reduceat(points[:, 2], starts), np.maximum.reduceat(points[:, 2], starts)
    lying = np.abs(normals[:, 2]) > STEEPEST
    above = lying & (highs > FLOOR)
    if not above.any():
        return _plan(faces, np.flatnonzero(lying)), []
    # The highest face is a roof, whichever way the file winds it.
    normals *= np.sign(normals[np.where(above, lows + highs, 0).argmax(), 2])
    roofs = np.flatnonzero(above & (normals[:, 2] > 0))
    middles = np.add.reduceat(points, starts) / counts[:, None]
    groups = _coplanar(roofs[np.argsort(-areas[roofs], kind="stable")], normals, middles)
    planes = [_plane(_plan(faces, own), lows[own].min(), highs[own].max(), normals[own[0]]) for own in groups]
    planes = [plane for plane in planes if shapely.area(plane.shape) >= LEAST_PLANE]
    if not planes or len(groups) > MOST_PLANES:
        return (outline := _plan(faces, roofs)), [Prism(outline, 0.0, highs[roofs].max())]
    prisms = [prism for wing in _wings(planes) for prism in _under(wing)]
    return _joined([prism for prism in prisms if not prism.bottom]), prisms


def _coplanar(faces: Indices, normals: Floats, middles: Floats) -> list[Indices]:
    """The faces in groups that each lie in the plane of their first. It stops after MOST_PLANES + 1."""
    groups: list[Indices] = []
    while len(faces) and len(groups) <= MOST_PLANES:
        normal = normals[faces[0]]
        near = np.abs((middles[faces] - middles[faces[0]]) @ normal) < COPLANAR
        same = near & (normals[faces] @ normal > PARALLEL)
        groups.append(faces[same])
        faces = faces[~same]
    return groups


def _plan(faces: Sequence[Face], chosen: Indices) -> shapely.Geometry:
    """What these faces cover, seen from above."""
    polygons = [shapely.Polygon(faces[n][0][:, :2], [hole[:, :2] for hole in faces[n][1:]]) for n in chosen]
    shapes = np.array(polygons, object)
    broken = ~shapely.is_valid(shapes)
    shapes[broken] = shapely.make_valid(shapes[broken], method="structure", keep_collapsed=False)
    return shapely.union_all(shapes)


def _plane(shape: shapely.Geometry, low: float, high: float, normal: Floats) -> Prism:
    if high - low < LEVEL:
        return Prism(shape, 0.0, (low + high) / 2)
    return Prism(shape, 0.0, high, high - low, np.degrees(np.arctan2(normal[0], normal[1])) % 360)


def _wings(planes: list[Prism]) -> list[list[Prism]]:
    """Planes that share their walls, lowest first. A dormer joins the slope that it rises from."""
    # Each polygon of a plane has the range of heights of its own corners.
    planes = sorted((piece for plane in planes for piece in _pieces(plane)), key=lambda plane: plane.eaves)
    shapes = [plane.shape for plane in planes]
    wing_of = list(range(len(planes)))
    upper, lower = shapely.STRtree(shapes).query(shapes, "dwithin", SEAM)
    for own, other in sorted(zip(upper.tolist(), lower.tolist(), strict=True)):
        reach = max(planes[other].top + LEVEL, planes[other].eaves + SAME_EAVES)
        if other < own and planes[own].eaves <= reach:
            wing_of[own] = wing_of[other]
    wings: dict[int, list[Prism]] = {}
    for wing, plane in zip(wing_of, planes, strict=True):
        wings.setdefault(wing, []).append(plane)
    return list(wings.values())


def _pieces(plane: Prism) -> list[Prism]:
    down = np.array([np.sin(np.radians(plane.bearing)), np.cos(np.radians(plane.bearing))])
    pieces = []
    for polygon in shapely.get_parts(plane.shape):
        piece = plane._replace(shape=polygon)
        if plane.rise:
            whole, own = (shapely.get_coordinates(shape) @ down for shape in (plane.shape, polygon))
            slope = plane.rise / np.ptp(whole)
            piece = piece._replace(
                top=plane.top - slope * (own.min() - whole.min()), rise=slope * np.ptp(own)
            )
        pieces += [piece] if polygon.area >= LEAST_PLANE else []
    return pieces


def _joined(prisms: list[Prism]) -> shapely.Geometry:
    """What they cover in plan, without the cracks that rounding leaves between them."""
    if len(prisms) == 1:
        return prisms[0].shape
    grown = shapely.buffer([prism.shape for prism in prisms], SEAM, join_style="mitre")
    return shapely.union_all(grown).buffer(-SEAM, join_style="mitre").simplify(SEAM / 10)


def _under(wing: list[Prism]) -> list[Prism]:
    """The wing's walls, and its planes standing on them."""
    if len(wing) == 1:
        return wing
    top = max(wing[0].eaves - KNEE, FLOOR)
    walls = Prism(_joined(wing), 0.0, top)
    return [walls, *(plane._replace(bottom=top) for plane in wing if plane.top > top)]
