"""A generated city's surfaces in three layers: the ground's sheet, the roads, and the blocks.

Far districts draw no roads: their sheet is asphalt, and shows between the blocks.
"""

import numpy as np
from numpy.typing import ArrayLike

from vkcity.arrays import Indices, Mask, Records, Seeds
from vkcity.model.builder import unit_quad
from vkcity.model.faces import Faces
from vkcity.model.instances import Batch, Layer, Level, place
from vkcity.model.materials import Label
from vkcity.model.plane import Points, from_pairs, lift, pairs, sides, unit
from vkcity.model.rotations import facing, tilted
from vkcity.util.hashing import derive, uniform
from vkcity.world.city import parks
from vkcity.world.city.districts import ID_SPAN
from vkcity.world.city.lattice import RIVER_ROW
from vkcity.world.city.plan import Plan
from vkcity.world.city.zoning import RURAL, Land
from vkcity.world.ground import covers
from vkcity.world.ground.covers import KERB_HEIGHT, SHEET_HEIGHT
from vkcity.world.ground.ground import Ground
from vkcity.world.ground.surfaces import Surfaces, floors, labelled, solid, walls
from vkcity.world.roads import sections
from vkcity.world.roads.markings import Marking, marked_asphalt
from vkcity.world.roads.network import RoadNetwork
from vkcity.world.roads.sections import Road

SHEET_TILE = 6  # Cells along the side of one mesh of the sheet.
KERBS_UNTIL = 600.0  # From the middle of a district.
ROADS_UNTIL = PAVEMENTS_UNTIL = 2_800.0
CORNER_STEPS = 4
GREEN_YARDS = 0.6  # The share of perimeter blocks with a garden inside.

COVER = {
    Land.TOWER: covers.SQUARE,
    Land.BLOCK: covers.YARD,
    Land.STREET: covers.YARD,
    Land.ROW: covers.GARDEN,
    Land.HOUSE: covers.GARDEN,
    Land.INDUSTRY: covers.HARD_STANDING,
    Land.PARK: parks.LAWN,
    Land.PLAZA: covers.SQUARE,
    Land.CAR_PARK: covers.PARKING,
    Land.WOOD: covers.UNDERGROWTH,
    Land.FIELD: covers.FIELDS,
    Land.RIVER: parks.LAWN,
}


def sheet(plan: Plan, column: Indices, row: Indices, ground: Ground) -> list[Batch]:
    """Level ground over these cells, but for the river's row. It is asphalt under the districts."""
    column, row = column[row != RIVER_ROW], row[row != RIVER_ROW]
    quads, paved = plan.lattice.quads(column, row), plan.has_roads(column, row)
    ids = sheet_ids(plan, column, row, np.where(paved, Label.ROAD, Label.GROUND))
    return ground.mesh(quads[paved], ids[paved], is_paved=True) + ground.mesh(quads[~paved], ids[~paved])


def sheet_ids(plan: Plan, column: Indices, row: Indices, label: ArrayLike = Label.GROUND) -> Seeds:
    tile = (row // SHEET_TILE + ID_SPAN // 2) * ID_SPAN + column // SHEET_TILE + ID_SPAN // 2
    return derive(plan.lattice.seed, "sheet", label, tile)


def carriageways(roads: RoadNetwork, which: Mask) -> Batch:
    """A quad for each chosen edge, which climbs from one level junction to the next."""
    edges, (start, end) = roads.edges[which], roads.mouths[which].T
    in_town = edges["parking"][:, None].repeat(2, axis=1)
    flags = {Marking.CROSSING: in_town, Marking.STOP: in_town}
    low, high = roads.nodes["height"][edges["nodes"]].T
    run = np.abs(end - start)
    instances = place(
        lift((start + end) / 2, (low + high) / 2),
        size=np.stack([np.hypot(run, high - low), np.full(len(edges), KERB_HEIGHT), edges["width"]], axis=1),
        rotation=tilted(facing(pairs(roads.headings[which])), (high - low) / run),
        material=marked_asphalt(edges, roads.side, edges["kind"] >= Road.AVENUE, flags)[:, None],
        id=edges["id"],
        label=Label.ROAD,
    )
    return Batch(instances, [Level(unit_quad(), ROADS_UNTIL)], Layer.SOLID | Layer.KEEPS_DETAIL)


def junctions(roads: RoadNetwork, districts: Records, which: Mask, ground: Ground) -> Batch:
    """Asphalt between the mouths of the chosen nodes' arms. It runs on under the blocks' rounded corners."""
    arms = roads.arms
    mouth = roads.mouths[arms.edge, arms.end]
    across = 1j * arms.heading * roads.edges["width"][arms.edge] / 2
    middle = from_pairs(np.stack([np.bincount(arms.node, part) for part in pairs(mouth).T], axis=1))
    middle = (middle / np.bincount(arms.node))[arms.node]
    wedges = np.stack([middle, mouth - across, mouth + across, (mouth - across)[arms.following]], axis=1)
    chosen = which[arms.node]
    nodes = roads.nodes[arms.node[chosen]]
    faces = floors(nodes["district"], wedges[chosen], nodes["height"][:, None], covers.ASPHALT)
    surfaces = Surfaces(derive(districts["id"], "junctions"), [[faces]])
    return solid(surfaces, Label.ROAD, ROADS_UNTIL, anchor=ground.rough.lift(lift(districts["centre"], 0)))


def cover_of(blocks: Records) -> Seeds:
    is_green = (blocks["land"] == Land.STREET) & (uniform(blocks["id"], "yard") < GREEN_YARDS)
    return np.where(is_green, covers.GARDEN, np.array([COVER[land] for land in Land])[blocks["land"]])


def block_surfaces(blocks: Records, districts: Records) -> list[Batch]:
    """Pavements, grass verges and what they enclose, with one mesh for each district."""
    anchor, group = lift(districts["centre"], 0), blocks["district"]
    rural = np.isin(blocks["land"], RURAL)
    pavements = Surfaces(derive(districts["id"], "pavements"), _borders(blocks[~rural], covers.PAVEMENT))
    verges = Surfaces(derive(districts["id"], "verges"), _borders(blocks[rural], covers.GARDEN))
    cover = cover_of(blocks)
    dry, park, great = blocks["land"] != Land.RIVER, blocks["land"] == Land.PARK, parks.is_great(blocks)
    yards = dry & ~park
    near, ponds = [floors(group[yards], blocks["inner"][yards], KERB_HEIGHT, cover[yards])], []
    for which, design in ((park & great, parks.GREAT), (park & ~great, parks.POCKET)):
        lawns, pond = parks.surfaces(blocks[which], design)
        near.append(lawns)
        ponds.append(pond)
    far = [floors(group[dry], blocks["kerb"][dry], KERB_HEIGHT, cover[dry])]
    land, water = (derive(districts["id"], name) for name in ("land", "ponds"))
    return [
        solid(pavements, Label.PAVEMENT, KERBS_UNTIL, PAVEMENTS_UNTIL, anchor=anchor),
        solid(verges, Label.GROUND, KERBS_UNTIL, PAVEMENTS_UNTIL, anchor=anchor),
        *labelled(Surfaces(land, [near, far]), PAVEMENTS_UNTIL, np.inf, anchor=anchor),
        solid(Surfaces(water, [ponds]), Label.WATER, PAVEMENTS_UNTIL, anchor=anchor),
    ]


def _borders(blocks: Records, materials: Seeds) -> list[list[Faces]]:
    """Two levels of detail: with rounded corners and kerb faces, and without. v is metres from the kerb."""
    group = np.repeat(blocks["district"], 4)
    kerb, inner, heading = blocks["kerb"], blocks["inner"], unit(sides(blocks["kerb"]))

    def strips(lines: Points) -> Faces:
        outlines = np.concatenate([inner[..., None], lines, np.roll(inner, -1, axis=1)[..., None]], axis=2)
        uv = (outlines - kerb[..., None]) / heading[..., None]
        shape = len(group), outlines.shape[2]
        return floors(group, outlines.reshape(shape), KERB_HEIGHT, materials, uv.reshape(shape))

    rounded = rounded_sides(kerb, heading)
    kerbs = walls(
        group, rounded.reshape(len(group), rounded.shape[2]), SHEET_HEIGHT, KERB_HEIGHT, covers.KERB
    )
    return [[strips(rounded), kerbs], [strips(np.stack([kerb, np.roll(kerb, -1, axis=1)], axis=2))]]


def rounded_sides(corners: Points, heading: Points) -> Points:
    """Each side as a polyline from the middle of one rounded corner to the middle of the next."""
    along = np.linspace(0, 1, CORNER_STEPS + 1)
    pull = heading[..., None] * along**2 - np.roll(heading, 1, axis=1)[..., None] * (1 - along) ** 2
    curves, half = corners[..., None] + sections.CORNER_ROUNDING * pull, CORNER_STEPS // 2
    return np.concatenate([curves[..., half:], np.roll(curves, -1, axis=1)[..., : half + 1]], axis=2)
