"""The roads and the blocks of a plan on hills, and the ground that they make together."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from vkcity.arrays import Floats, Geometries, Indices, Mask, Records, Seeds
from vkcity.model.faces import Faces
from vkcity.model.instances import Batch
from vkcity.model.materials import Label, Pattern, pack_material
from vkcity.model.plane import inset, lift, sides, unit
from vkcity.util.hashing import derive
from vkcity.world.city import parcels, parks, paving
from vkcity.world.city.hillside import land
from vkcity.world.city.hillside.grading import (
    BACKSTOP,
    Facets,
    GradedQuads,
    cells_of,
    corners_of,
    mouths_beside,
    points_in,
    side_beside,
    subdivide,
)
from vkcity.world.city.hillside.land import LandCover
from vkcity.world.city.hillside.terraces import Doors, Terraces, make_terraces
from vkcity.world.city.lots import Zone
from vkcity.world.city.paving import PAVEMENTS_UNTIL
from vkcity.world.city.plan import Plan
from vkcity.world.city.relief import CityRelief
from vkcity.world.city.zoning import RURAL, Land
from vkcity.world.ground import covers
from vkcity.world.ground.covers import KERB_HEIGHT, SHEET_HEIGHT
from vkcity.world.ground.ground import Ground
from vkcity.world.ground.surfaces import Surfaces, floors, labelled, skirts, slopes, solid
from vkcity.world.ground.triangles import TriangulatedGround
from vkcity.world.roads import sections
from vkcity.world.roads.network import RoadNetwork

TERRACES_UNTIL = 900.0  # From the middle of a district, as kerbs do. Those of free-standing buildings last.
COARSE_SPACING = 130.0
# Metres by which the asphalt under a far block reaches past the middles of its roads, and lies below them.
UNDERLAY_LAP, UNDERLAY_DEPTH = 4.0, 2.5
LOWEST_UNDERLAY = SHEET_HEIGHT + 0.01  # So that it meets the river's banks, from just above.
SEAM_DEPTH = 0.5  # Of the skirts where two surfaces meet at one height, which stop any crack.
RETAINING_WALL = pack_material(Pattern.PAVING, 0x8A8377)


class GradedBlocks:
    """`ground` is made of the very triangles that `batches` draws, so what stands on one stands on both."""

    def __init__(self, plan: Plan, roads: RoadNetwork, relief: CityRelief, doors: Doors) -> None:
        self._plan, self._roads, self._relief, self._doors = plan, roads, relief, doors
        self._chosen = _own_and_facing(plan, roads)
        self._blocks = plan.blocks[self._chosen]
        self._is_dry = plan.own[self._blocks["district"]] & (self._blocks["land"] != Land.RIVER)
        self._has_lots = self._blocks["land"] <= max(Zone)

    @cached_property
    def ground(self) -> Ground:
        """Exact in the plan's own districts, and on the roads and pavements round them."""
        block, corners, levels = self._terraces.tops
        halves = [Facets(block, corners[:, half], levels[:, half]) for half in ([0, 1, 2], [0, 2, 3])]
        parts = [self._quads.roadbeds, self._pavements, self._yards.facets, self._open.facets, *halves]
        return TriangulatedGround(*Facets.join(parts)[1:], self._relief)

    def levels_of(self, lots: Records) -> Floats:
        """The y of each LOT's terrace. Outside the plan's own districts, that is only rough."""
        levels = self._relief.height(*lots["centre"].T)
        _, own, terrace = np.intersect1d(lots["id"], self._terraces.ids, return_indices=True)
        levels[own] = self._terraces.levels[terrace]
        return levels

    def batches(self, districts: Mask) -> list[Batch]:
        """As `paving.block_surfaces`, with the asphalt under the roads and the walls between the lots."""
        every, shown = self._plan.grid.districts, districts[self._blocks["district"]]
        anchor = self._relief.lift(lift(every["centre"], 0))
        dry, rural = shown & self._is_dry, np.isin(self._blocks["land"], RURAL)

        def surfaces(name: str, *levels: list[Faces]) -> Surfaces:
            return Surfaces(derive(every["id"], name), list(levels))

        pavements = surfaces("pavements", *self._borders(shown & ~rural, covers.PAVEMENT))
        verges = surfaces("verges", *self._borders(shown & rural, covers.GARDEN))
        coarse, underlay = self._coarse(dry)
        far = self._faces(LandCover(coarse, paving.cover_of(self._blocks)[coarse.owner]), dry)
        beds = self._quads.roadbeds._replace(owner=self._quads.roadbeds.owner // 4)
        beds = beds.take(dry[beds.owner])
        roadbeds = slopes(self._district(beds), beds.points, beds.heights + SHEET_HEIGHT, covers.ASPHALT)
        ponds = self._open.take(self._open.materials == parks.POND)
        untils = TERRACES_UNTIL, PAVEMENTS_UNTIL
        batches = [
            solid(pavements, Label.PAVEMENT, *untils, anchor=anchor),
            solid(verges, Label.GROUND, *untils, anchor=anchor),
            *labelled(surfaces("land", *self._land(dry), [far]), *untils, np.inf, anchor=anchor),
            solid(surfaces("ponds", [self._faces(ponds, dry)]), Label.WATER, PAVEMENTS_UNTIL, anchor=anchor),
            solid(surfaces("walls", *self._walls(dry)), Label.GROUND, *untils, anchor=anchor),
            solid(surfaces("sheet", [roadbeds], underlay), Label.ROAD, TERRACES_UNTIL, np.inf, anchor=anchor),
        ]
        return [replace(batch, layers=self._relief.layers) for batch in batches if len(batch.instances)]

    def painted(self, materials: Seeds, labelled_as: Seeds, stand_in: np.ndarray) -> list[Batch]:
        """The plan's own districts from afar. Each dry block has a material, and one for its label."""
        ids, (facets, underlay) = self._plan.grid.districts["id"], self._coarse(self._is_dry)
        block = (self._is_dry.cumsum() - 1)[facets.owner]
        tops = slopes(self._district(facets), facets.points, facets.heights + KERB_HEIGHT, materials[block])
        batches = [
            *labelled(Surfaces(derive(ids, "land"), [[tops]]), covers=labelled_as[block], stand_in=stand_in),
            solid(Surfaces(derive(ids, "sheet"), [underlay]), Label.ROAD),
        ]
        return [replace(batch, layers=self._relief.layers) for batch in batches]

    def _coarse(self, shown: Mask) -> tuple[Facets, list[Faces]]:
        """Blocks out to their kerbs, most as one quad, and the asphalt that shows between them."""
        quads, chosen = self._quads, np.flatnonzero(shown)
        block, u, v = subdivide(cells_of(quads.kerb[chosen], COARSE_SPACING))
        block = chosen[block]
        lapped = inset(quads.outer, -UNDERLAY_LAP)
        inner, kerb, outer = (points_in(each[block], u, v) for each in (quads.inner, quads.kerb, lapped))
        tops = Facets(block, kerb, quads.height(block.repeat(4), inner.ravel()).reshape(-1, 4))
        below = tops.heights + self._relief.under(outer) - self._relief.under(kerb) - UNDERLAY_DEPTH
        underlay = slopes(self._district(tops), outer, below.clip(LOWEST_UNDERLAY), covers.ASPHALT)
        districts = np.unique(self._district(tops))
        backstop = floors(districts, self._plan.grid.districts["quad"][districts], BACKSTOP, covers.ASPHALT)
        return tops, [underlay, backstop]

    def _district(self, facets: Facets) -> Indices:
        return self._blocks["district"][facets.owner]

    @cached_property
    def _quads(self) -> GradedQuads:
        blocks, beside = self._blocks, self._roads.edges["blocks"]
        outer = inset(blocks["kerb"], -sections.WIDTH[blocks["road"]] / 2)
        edge, hand = np.nonzero(np.isin(beside, self._chosen))
        block = np.searchsorted(self._chosen, beside[edge, hand])
        side = 4 * block + side_beside(outer[block], self._roads.ends[edge].mean(axis=1))
        knots = mouths_beside(self._roads, edge, side)
        return GradedQuads(outer, blocks["kerb"], blocks["inner"], knots, self._relief)

    @cached_property
    def _terraces(self) -> Terraces:
        return make_terraces(self._plan, self._chosen, self._quads, self._doors)

    @cached_property
    def _pavements(self) -> Facets:
        return self._quads.kerbs.band_to(self._quads.rim)

    @cached_property
    def _rims(self) -> Geometries:
        return land.rims(self._quads)

    @cached_property
    def _yards(self) -> LandCover:
        return land.yards(
            self._quads, self._blocks, np.flatnonzero(self._is_dry & self._has_lots), self._rims
        )

    @cached_property
    def _open(self) -> LandCover:
        chosen = np.flatnonzero(self._is_dry & ~self._has_lots)
        return land.open_land(self._quads, self._blocks, chosen, self._rims)

    def _borders(self, shown: Mask, material: Seeds) -> Iterator[list[Faces]]:
        """Two levels of detail: with rounded corners and kerb faces, and without. v counts from the kerb."""
        quads, district = self._quads, self._blocks["district"].repeat(4)
        corners, headings, shown = quads.kerb.ravel(), unit(sides(quads.kerb)), shown.repeat(4)

        def faces(facets: Facets) -> Faces:
            side, points, heights = facets.take(shown[facets.owner])
            uv = (points - corners[side, None]) / headings.ravel()[side, None]
            return slopes(district[side], points, heights + KERB_HEIGHT, material, uv)

        rounded = paving.rounded_sides(quads.kerb, headings)
        kerbs = quads.profile(rounded)
        stones = kerbs.stretches()
        side, ends, heights = stones.take(shown[stones.owner])
        yield [
            faces(kerbs.band_to(quads.profile(corners_of(quads.inner, rounded.shape[2] // 2)))),
            skirts(district[side], ends, heights + KERB_HEIGHT, KERB_HEIGHT - SHEET_HEIGHT, covers.KERB),
        ]
        yield [faces(self._pavements)]

    def _faces(self, cover: LandCover, shown: Mask, is_smooth: bool = False) -> Faces:
        """u runs along each block's first side, where a car park's bays expect it."""
        facets, materials = cover.take(shown[cover.facets.owner])
        inner = self._quads.inner[facets.owner]
        uv = (facets.points - inner[:, :1]) / unit(inner[:, 1:2] - inner[:, :1])
        normals = self._relief.normals if is_smooth else None
        return slopes(
            self._district(facets), facets.points, facets.heights + KERB_HEIGHT, materials, uv, normals
        )

    def _land(self, shown: Mask) -> tuple[list[Faces], list[Faces]]:
        """Two levels of detail: with every terrace, and with only the large ones, on even slopes."""
        materials, built = paving.cover_of(self._blocks), np.flatnonzero(shown & self._has_lots)
        tops = LandCover(self._terraces.tops, materials[self._terraces.block])
        dry = self._faces(self._open.take(self._open.materials != parks.POND), shown, is_smooth=True)
        even = land.draped(self._quads, built, self._rims[built], materials[built])
        return (
            [dry, self._faces(self._yards, shown, is_smooth=True), self._faces(tops, shown)],
            [dry, self._faces(even, shown, is_smooth=True), self._faces(tops, shown & self._has_large_lots)],
        )

    @property
    def _has_large_lots(self) -> Mask:
        return np.isin(self._blocks["land"], parcels.FREE_STANDING)

    def _walls(self, shown: Mask) -> tuple[list[Faces], list[Faces]]:
        """A wall hangs from every surface's edge, down past what lies beside it. Levels are as in `_land`."""
        terraces, depths = self._terraces, np.full(len(self._blocks), SEAM_DEPTH)
        down, up = terraces.wall_heights(self._quads)
        np.maximum.at(depths, terraces.block, up)

        def hung(edges: Facets, depths: Floats, shown: Mask) -> Faces:
            kept = shown[edges.owner]
            edges = edges.take(kept)
            tops = edges.heights + KERB_HEIGHT
            return skirts(self._district(edges), edges.points, tops, depths[kept], RETAINING_WALL)

        ends = corners_of(terraces.corners).reshape(-1, 2)
        sides = Facets(terraces.block.repeat(4), ends, terraces.levels.repeat(8).reshape(-1, 2))
        side, points, heights = self._quads.rim.stretches()
        backs = Facets(side // 4, points[:, ::-1], heights[:, ::-1])
        around = Facets.join([backs, land.open_edges(self._yards.facets), land.open_edges(self._open.facets)])
        return (
            [hung(sides, down.repeat(4), shown), hung(around, depths[around.owner], shown)],
            [hung(sides, down.repeat(4), shown & self._has_large_lots)],
        )


def _own_and_facing(plan: Plan, roads: RoadNetwork) -> Indices:
    """The plan's own blocks, and those that share a junction with one."""
    beside, nodes = roads.edges["blocks"], roads.edges["nodes"]
    is_own = (plan.own[plan.blocks["district"]][beside] & (beside >= 0)).any(axis=1)
    near = beside[np.isin(nodes, nodes[is_own]).any(axis=1)]
    return np.unique(near[near >= 0])
