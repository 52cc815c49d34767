"""Ground whose material depicts the buildings on it, for where they are too small to draw."""

from dataclasses import replace

import numpy as np

from vkcity.arrays import Floats
from vkcity.model.builder import unit_quad
from vkcity.model.faces import grid_quads
from vkcity.model.instances import Batch, Layer, Level, StandIn, place
from vkcity.model.materials import Label, Pattern, pack_material
from vkcity.model.plane import Points, lift, sides, unit
from vkcity.util.hashing import derive, uniform
from vkcity.world.city import City, parcels, paving, river
from vkcity.world.city.endless import Endless
from vkcity.world.city.horizon import LOOKS
from vkcity.world.city.lattice import SPACING, Patch
from vkcity.world.city.plan import Plan
from vkcity.world.city.zoning import RURAL, Land
from vkcity.world.ground.covers import KERB_HEIGHT
from vkcity.world.ground.ground import Ground
from vkcity.world.ground.surfaces import Surfaces, floors, labelled, slopes, solid
from vkcity.world.props import lamps
from vkcity.world.roads.sections import WIDTH, Road

FLAT_HEIGHT = -12.0  # Under the river, and under the edges of finer tiles, so that no crack shows the sky.
FLAT_LAP = 400.0
HILL_STEPS, FEWEST_HILL_STEPS = 32 * 32, 8  # Along a tile on hills: over its side in cells, and at least.
BORDER_DIP = 0.15  # Of the relief: more than such a grid errs by.
BACKSTOP_DEPTH = 0.5  # Metres under that border.
FAR_LAMP_WIDTH, FAR_LAMP_HEIGHT = 1.7, 14.0
RIVER_STATIONS = 3  # In a cell.


def painted_blocks(city: City, kind: StandIn) -> list[Batch]:
    """A mesh for each district. A block's colour holds its three LOOKS numbers, a byte for each."""
    plan = city.plan
    blocks = plan.blocks[plan.own[plan.blocks["district"]] & (plan.blocks["land"] != Land.RIVER)]
    covers, built = paving.cover_of(blocks), blocks["buildings"] > 0
    roofs, height, green = LOOKS[blocks["land"][built]].T
    roofs = roofs * blocks["buildings"][built] / parcels.count_lots(blocks[built]).sum(axis=1)
    roofs, height, green = np.rint([255 * roofs, height, 255 * green]).astype(np.uint32)
    materials = covers.copy()
    materials[built] = pack_material(Pattern.IMPOSTOR, roofs << 16 | height << 8 | green)
    if city.hills:
        return city.hills.town.painted(materials, covers, np.array(kind))
    faces = floors(blocks["district"], blocks["kerb"], KERB_HEIGHT, materials)
    surfaces = Surfaces(derive(plan.grid.districts["id"], "land"), [[faces]])
    return city.ground.stand(labelled(surfaces, covers=covers, stand_in=np.array(kind)))


def far_lamps(plan: Plan, until: float) -> Batch:
    """Glows for beyond the distance at which street lamps end. One by each block stands for several."""
    blocks = plan.blocks[plan.own[plan.blocks["district"]] & ~np.isin(plan.blocks["land"], RURAL)]
    block, side = np.nonzero((blocks["road"] >= Road.AVENUE) | (np.arange(4) == blocks["id"][:, None] % 4))
    ids, road = derive(blocks["id"][block], "far lamp", side), blocks["road"][block, side]
    start, along = blocks["kerb"][block, side], sides(blocks["kerb"])[block, side]
    points = start + along * uniform(ids, "along") - 1j * unit(along) * WIDTH[road] / 2
    colours = np.where(road >= Road.AVENUE, lamps.WARM_WHITE, lamps.SODIUM)
    glows = lamps.night_lights(lift(points, FAR_LAMP_HEIGHT), colours, ids, FAR_LAMP_WIDTH)
    return replace(glows, levels=[Level(unit_quad(), until)], near=lamps.GLOW_UNTIL)


def painted_boroughs(master: Endless, patch: Patch, ground: Ground) -> Batch:
    """One quad or, on hills, a grid of them, on which the shader finds the boroughs from the seed."""
    west, north, east, south = master.lattice.bounds(patch)
    material, id_ = (
        pack_material(Pattern.BOROUGHS, master.borough_seed),
        derive(master.lattice.seed, "boroughs"),
    )
    if not ground.is_level:
        points, heights = _hill_grid(patch, (west, north, east, south), ground)
        quads, whole = grid_quads(points), points[None, [0, 0, -1, -1], [0, -1, -1, 0]]
        hills = slopes(0, quads, grid_quads(heights), material, 0 * quads)
        # A ray that slips between two nearer tiles goes on under the hills, and must not find the sky.
        backstop = floors(0, whole, heights.min() - BACKSTOP_DEPTH, material, 0 * whole)
        surfaces = Surfaces(np.array([id_]), [[hills, backstop]])
        return replace(solid(surfaces, Label.GROUND, stand_in=np.array(StandIn.BOROUGHS)), layers=Layer.SOLID)
    instances = place(
        [((west + east) / 2, ground.span[0] + FLAT_HEIGHT, (north + south) / 2)],
        size=(east - west + FLAT_LAP, KERB_HEIGHT, south - north + FLAT_LAP),
        material=material,
        id=id_,
        label=Label.GROUND,
        stand_in=StandIn.BOROUGHS,
    )
    return Batch(instances, [Level(unit_quad())], Layer.SOLID)


def _hill_grid(patch: Patch, bounds: tuple[float, ...], ground: Ground) -> tuple[Points, Floats]:
    """Points and their heights. Its border dips under its neighbours, to where the flat quad would be."""
    (west, north, east, south), (low, high) = bounds, ground.span
    steps = max(HILL_STEPS // (patch.east - patch.west), FEWEST_HILL_STEPS)
    x, z = (
        np.r_[first - FLAT_LAP / 2, np.linspace(first, last, steps + 1), last + FLAT_LAP / 2]
        for first, last in ((west, east), (north, south))
    )
    points = x + 1j * z[:, None]
    heights = np.full(points.shape, low)
    heights[1:-1, 1:-1] = ground.under(points[1:-1, 1:-1]) - BORDER_DIP * (high - low)
    heights[2:-2, 2:-2] += BORDER_DIP * (high - low)
    heights[: 3 * patch.has_river] = low  # The river runs along its northern side.
    return points, heights.clip(low) + FLAT_HEIGHT


def bare_river(master: Endless, patch: Patch) -> Batch:
    """The river's water across a patch, without banks or bridges."""
    column = np.arange(patch.west * RIVER_STATIONS, patch.east * RIVER_STATIONS + 1)[None] / RIVER_STATIONS
    middle, half = SPACING * column + 1j * master.lattice.river(column), 1j * river.HALF_WIDTH
    water = river.ribbon(np.zeros(1, np.intp), middle - half, middle + half, river.WATER_LEVEL, river.WATER)
    return solid(Surfaces(derive(master.lattice.seed, "river", [patch.west]), [[water]]), Label.WATER)
