"""Pitched roofs, with their eaves, chimneys and dormers in one mesh, and the pyramids on towers."""

from functools import cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Floats, Indices, Mask
from vkcity.model.builder import PRIMARY, SECONDARY, Part, box, faces, fit
from vkcity.model.instances import Batch, Level
from vkcity.model.materials import Pattern, pack_material
from vkcity.model.meshes import Meshes
from vkcity.model.plane import pairs
from vkcity.model.rotations import facing, headings_of
from vkcity.util.hashing import choose, uniform
from vkcity.world.buildings.elastic import elastic, opposite
from vkcity.world.buildings.masses import Masses, dot
from vkcity.world.buildings.records import Family, Roof, Use
from vkcity.world.buildings.styles import COPPER_COLOURS
from vkcity.world.buildings.walls import is_floodlit

EAVES = 0.35
FASCIA = 0.16
HEADROOM = 0.8  # Above the ridge, for chimneys.
RIDGE = 0.17  # Half the length of a hipped roof's ridge, as a share of the roof's width.
ATTIC_RISE = 2.6  # A lower roof has no room for dormers.
ORNATE_UNTIL = 210.0
TYPICAL_SIZE = (12.0, 4.0, 10.0)

WOODWORK = int(pack_material(Pattern.MATTE, 0xE4E0D6))
CHIMNEY = int(pack_material(Pattern.MATTE, 0x7C5A4E))
SOOT = int(pack_material(Pattern.MATTE, 0x34302E))
LEAD = int(pack_material(Pattern.MATTE, 0x62666C))
PANE = int(pack_material(Pattern.GLASS, 0x38444E))
ROOF_LIGHT = int(pack_material(Pattern.MATTE, 0xC8DAE0))


class RoofDesign(NamedTuple):
    hipped: bool = False
    verge: float = 0.0  # Metres of overhang at a gable; 0 where a neighbour may stand.
    chimneys: tuple[float, ...] = ()  # Along the ridge from its middle, as shares of the roof's width.
    dormers: tuple[float, ...] = ()
    roof_lights: int = 0


PLAIN, HALL, TERRACE, ATTIC, LOFTS, MANY_LOFTS, COTTAGE, DORMERED, VILLA = range(9)
DESIGNS = (
    RoofDesign(),
    RoofDesign(verge=EAVES, roof_lights=6),
    RoofDesign(chimneys=(0.38,)),
    RoofDesign(chimneys=(0.38,), dormers=(0,)),
    RoofDesign(chimneys=(-0.42, 0.42), dormers=(-0.3, 0, 0.3)),
    RoofDesign(chimneys=(-0.45, 0.1), dormers=(-0.38, -0.19, 0, 0.19, 0.38)),
    RoofDesign(verge=EAVES, chimneys=(-0.28,)),
    RoofDesign(verge=EAVES, chimneys=(0.33,), dormers=(-0.2, 0.2)),
    RoofDesign(hipped=True, verge=EAVES, chimneys=(0.1,)),
)


def roof_batch(masses: Masses, shapes: Indices, until: float, anchors: NDArray | None = None) -> Batch:
    """The pitched roofs of these shapes. `anchors`, if given, has a row for every building."""
    design = _choose_designs(masses, shapes)
    instances = masses.cover(shapes, masses.top[shapes], masses.rise[shapes] + HEADROOM, EAVES)
    ridge = masses.buildings.shapes["ridge"][shapes]
    along = np.abs(dot(pairs(headings_of(instances)), np.stack([np.cos(ridge), np.sin(ridge)], axis=1)))
    turned = (masses.family[shapes] == Family.MAPPED) & (along < np.sqrt(0.5))
    instances["rotation"][turned] = facing(pairs(1j * headings_of(instances[turned])))
    instances["size"][turned] = instances["size"][turned, ::-1]
    instances["size"][:, 0] += 2 * (np.array([each.verge for each in DESIGNS])[design] - EAVES)
    instances["mesh"] = design
    roofing = np.where(design == HALL, Pattern.METAL, Pattern.ROOF_TILES)
    instances["material"][:, 0] = masses.blank_material[shapes]
    instances["material"][:, 1] = pack_material(roofing, masses.of_building("roof_colour")[shapes])
    if anchors is not None:
        instances["anchor"] = anchors.take(masses.building[shapes], axis=0)
    return Batch(instances, [Level(_meshes(ornate=True), ORNATE_UNTIL), Level(_meshes(ornate=False), until)])


def chimney_tops(masses: Masses) -> tuple[Indices, Floats]:
    """The shapes that have chimneys, and the (x, y, z) of the top of the first chimney on each."""
    shapes = np.flatnonzero(~masses.is_flat & ~masses.is_tower)
    design = _choose_designs(masses, shapes)
    place = np.array([(*each.chimneys, np.nan)[0] for each in DESIGNS])[design]
    along = place * (masses.width[shapes] + 2 * np.array([each.verge for each in DESIGNS])[design])
    shapes, along = shapes[~np.isnan(along)], along[~np.isnan(along)]
    heights = masses.top[shapes] + masses.rise[shapes] + HEADROOM
    return shapes, np.insert(masses.point(shapes, along, 0), 1, heights, axis=1)


def pyramid_batch(masses: Masses, shapes: Indices) -> Batch:
    instances = masses.cover(shapes, masses.top[shapes], masses.rise[shapes])
    pattern = np.where(is_floodlit(masses, shapes), Pattern.FLOODLIT, Pattern.MATTE)
    instances["material"][:, 0] = pack_material(pattern, choose(masses.id[shapes], "copper", COPPER_COLOURS))
    return Batch(instances, [Level(_pyramid_mesh())])


@cache
def _pyramid_mesh() -> Meshes:
    sides = [[(-0.5, 0, 0.5), (0.5, 0, 0.5), (0, 1, 0)], [(0.5, 0, 0.5), (0.5, 0, -0.5), (0, 1, 0)]]
    return fit([faces(opposite(sides))])


def _choose_designs(masses: Masses, shapes: Indices) -> Indices:
    family, has_attic = masses.family[shapes], uniform(masses.id[shapes], "attic") < 0.45
    mapped, use, rise = family == Family.MAPPED, masses.of_building("use")[shapes], masses.rise[shapes]
    rules: list[tuple[Mask, int | Indices]] = [
        (masses.floors[shapes] == 0, PLAIN),
        (masses.roof[shapes] == Roof.HIPPED, VILLA),
        (mapped & (use == Use.HOUSE), np.where(has_attic & (rise > ATTIC_RISE), ATTIC, TERRACE)),
        (mapped & ((use != Use.FLATS) | (rise < ATTIC_RISE)), PLAIN),
        (family == Family.WAREHOUSE, HALL),
        (family == Family.DETACHED_HOUSE, np.where(has_attic, DORMERED, COTTAGE)),
        (family == Family.ROW_HOUSE, np.where(has_attic, ATTIC, TERRACE)),
    ]
    lofts = np.where(masses.width[shapes] > 18, MANY_LOFTS, LOFTS)
    return np.select([applies for applies, _ in rules], [design for _, design in rules], lofts)


@cache
def _meshes(ornate: bool) -> Meshes:
    return Meshes.join([elastic(partial(_model, design, ornate), TYPICAL_SIZE) for design in DESIGNS])


def _model(design: RoofDesign, ornate: bool, width: float, height: float, depth: float) -> list[Part]:
    x, z, ridge = width / 2, depth / 2, height - HEADROOM
    parts = _hips(x, z, ridge, RIDGE * width) if design.hipped else _gables(x, z, ridge, design.verge, ornate)
    if design.roof_lights:
        parts.append(_roof_lights(design.roof_lights, width, ridge, z))
    if ornate:
        parts.append(_eaves(x, z, design))
        parts += [_chimney(place * width, height) for place in design.chimneys]
        if design.dormers:
            parts += _dormers(np.multiply(design.dormers, width), ridge, z)
    return parts


def _hips(x: float, z: float, ridge: float, end: float) -> list[Part]:
    slope = [(-x, FASCIA, z), (x, FASCIA, z), (end, ridge, 0), (-end, ridge, 0)]
    slopes = faces(opposite([slope]), SECONDARY)
    slopes.vertices["uv"] = np.tile([(0, 0), (1, 0), (0.5 + RIDGE, 0.6), (0.5 - RIDGE, 0.6)], (2, 1))
    ends = faces(opposite([[(x, FASCIA, z), (x, FASCIA, -z), (end, ridge, 0)]]), SECONDARY)
    ends.vertices["uv"] = np.tile([(0, 0), (1, 0), (0.5, 0.6)], (2, 1))
    return [slopes, ends, box((-x, 0, -z), (x, FASCIA, z), WOODWORK, "+y -y")]


def _gables(x: float, z: float, ridge: float, verge: float, ornate: bool) -> list[Part]:
    """A gabled roof. Its slopes start at the top of the wall or, if `ornate`, at the top of a fascia."""
    edge, wall = FASCIA * ornate, x - verge
    slopes = faces(opposite([[(-x, edge, z), (x, edge, z), (x, ridge, 0), (-x, ridge, 0)]]), SECONDARY)
    slopes.vertices["uv"] *= (1, 0.6)
    corners = [[(wall, 0, z), (wall, 0, -z), (wall, ridge - edge, 0)]]
    gables = faces(opposite(corners), PRIMARY)
    gables.vertices["uv"] = np.tile([(0, 0), (1, 0), (0.5, 0.8)], (2, 1))
    if not ornate:
        return [slopes, gables]
    boards = [
        [(x, 0, z), (x, ridge - FASCIA, 0), (x, ridge, 0), (x, FASCIA, z)],
        [(x, ridge - FASCIA, 0), (x, 0, -z), (x, FASCIA, -z), (x, ridge, 0)],
        [(-x, 0, z), (x, 0, z), (x, FASCIA, z), (-x, FASCIA, z)],
    ]
    if verge:
        boards.append([(-x, ridge - FASCIA, 0), (x, ridge - FASCIA, 0), (x, 0, z), (-x, 0, z)])
    return [slopes, gables, faces(opposite(boards), WOODWORK)]


def _eaves(x: float, z: float, design: RoofDesign) -> Part:
    reach = x if design.hipped else x - design.verge
    return faces([[(-reach, 0, -z), (reach, 0, -z), (reach, 0, z), (-reach, 0, z)]], WOODWORK)


def _chimney(x: float, top: float) -> Part:
    sides = [CHIMNEY, CHIMNEY, SOOT, CHIMNEY, CHIMNEY]
    return box((x - 0.3, top - 1.8, -0.5), (x + 0.3, top, 0.5), sides, "-y")


def _dormers(places: NDArray, ridge: float, z: float) -> list[Part]:
    """Dormers on the street side. Each is a wedge whose flat top runs back into the slope."""

    def on_slope(part: float) -> tuple[float, float]:
        return FASCIA + (ridge - FASCIA) * part, z * (1 - part)

    (sill, front), (head, back) = on_slope(0.22), on_slope(0.66)
    half, frame = 0.7, 0.14
    pane = front + 0.04
    quads = [
        [(-half, sill, front), (half, sill, front), (half, head, front), (-half, head, front)],
        [(-half, head, front), (half, head, front), (half, head, back), (-half, head, back)],
        [(frame - half, sill + frame, pane), (half - frame, sill + frame, pane),
         (half - frame, head - frame, pane), (frame - half, head - frame, pane)],
    ]  # fmt: skip
    cheeks = [
        [(half, sill, front), (half, head, back), (half, head, front)],
        [(-half, sill, front), (-half, head, front), (-half, head, back)],
    ]
    shifts = places[:, None, None, None] * (1, 0, 0)
    return [
        faces((quads + shifts).reshape(-1, 4, 3), [WOODWORK, LEAD, PANE] * len(places)),
        faces((cheeks + shifts).reshape(-1, 3, 3), LEAD),
    ]


def _roof_lights(count: int, width: float, ridge: float, z: float) -> Part:
    """Strips of glazing just above both slopes."""
    low, high = (0.2 * ridge + 0.3, 0.8 * z), (0.85 * ridge + 0.2, 0.15 * z)
    places = ((np.arange(count) + 0.5) / count - 0.5) * width
    strips = [[(x - 0.8, *low), (x + 0.8, *low), (x + 0.8, *high), (x - 0.8, *high)] for x in places]
    return faces(opposite(strips), ROOF_LIGHT)
