"""What each tile of a city holds. It depends on the tile alone, so any process can make it."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from vkcity.arrays import Floats, Records
from vkcity.errors import InputError
from vkcity.model.instances import Batch, Level, StandIn, beyond
from vkcity.scene.settings import Landmark
from vkcity.world.buildings import massing
from vkcity.world.buildings.batching import building_batches
from vkcity.world.buildings.chunks import BuildingChunk
from vkcity.world.buildings.elevation import raise_to
from vkcity.world.buildings.facade_styles import FacadeStyles
from vkcity.world.buildings.generated import from_lots
from vkcity.world.buildings.masses import Masses
from vkcity.world.buildings.plots import plots_on
from vkcity.world.buildings.records import Buildings
from vkcity.world.city import City, planting
from vkcity.world.city.bounded import Bounded
from vkcity.world.city.endless import FARTHEST, Endless
from vkcity.world.city.horizon import worlds_end
from vkcity.world.city.lattice import SPACING, Patch
from vkcity.world.city.plan import Plan
from vkcity.world.city.zoning import Land
from vkcity.world.ground.ground import FLAT, FlatGround, Ground
from vkcity.world.particles.emitters import Emitters
from vkcity.world.particles.urban import city_emitters
from vkcity.world.roads.lanes import DrivingSide
from vkcity.world.tiles import impostors
from vkcity.world.tiles.tile import EYE_CELL, OVERHANG, TALLEST, Cell, Detail, Tile, nearest, refine, sharpen

SKYLINE_HEIGHT = 120.0  # In an endless city, only towers above this are seen from past Detail.TOWERS.
SKYLINE_REACH = 1.1  # In radii of downtown. Farther out, hardly any is so tall.
COARSEST_RIVER = 8  # The detail beyond which the river is under a pixel wide.


class TileContents(NamedTuple):
    batches: list[Batch]
    chunk: BuildingChunk | None = None  # Of a whole tile that has buildings.
    emitters: Sequence[Emitters] = ()


@dataclass(frozen=True, eq=False)
class Tiling:
    master: Bounded | Endless
    landmark: Landmark | None
    landmark_id: int | None
    has_particles: bool
    ground: Ground = FLAT
    side: DrivingSide = DrivingSide.RIGHT
    styles: FacadeStyles | None = None

    @property
    def span(self) -> tuple[float, float]:
        """The least and the greatest y of anything in a tile."""
        return self.ground.span[0] + impostors.FLAT_HEIGHT - 1.0, self.ground.span[1] + TALLEST

    def eye_cell(self, eye: Sequence[float]) -> Cell:
        """The cube that an eye is in. Heights count from the top of the tallest tower."""
        x, y, z = eye
        return int(x // EYE_CELL), int(max(y - self.span[1], 0) // EYE_CELL), int(z // EYE_CELL)

    def shown_from(self, cell: Cell, scale: float = 1.0) -> list[Tile]:
        """The tiles all round an eye, for levels of detail that go by distance times `scale`."""
        lattice, extent = self.master.lattice, self.master.extent
        if extent:
            return refine(Tile.over(extent, Detail.TOWERS), cell, lattice, extent, scale)
        x, y, z = (EYE_CELL * number for number in cell)
        if max(abs(x), abs(z)) > FARTHEST:
            raise InputError(f"An endless city is drawn up to {FARTHEST / 1000:,.0f} km from the origin.")
        reach = worlds_end(y + TALLEST + EYE_CELL)
        patch = lattice.patch_over(x - reach, z - reach, x + reach, z + reach)
        roots = Tile.over(patch, math.ceil(math.log2(reach / SPACING)))
        return refine(roots, cell, lattice, None, scale)

    def sharpened(self, tiles: list[Tile], eye: Sequence[float], normals: Floats, scale: float) -> list[Tile]:
        """The same ground, with finer tiles in a frustum. Its planes meet at the eye, and face inwards."""
        (bottom, top), planes = self.span, normals.tolist()

        def gap_of(tile: Tile) -> float:
            west, north, east, south = tile.bounds(self.master.lattice)
            spans = (west - OVERHANG, east + OVERHANG), (bottom, top), (north - OVERHANG, south + OVERHANG)
            ends = [(low - at, high - at) for (low, high), at in zip(spans, eye, strict=True)]
            if any(
                sum(way * pair[way > 0] for way, pair in zip(plane, ends, strict=True)) < 0
                for plane in planes
            ):
                return math.inf
            return scale * math.hypot(*(max(low, -high, 0) for low, high in ends))

        return sharpen(tiles, gap_of, self.master.extent)

    def city(self, patch: Patch) -> City | None:
        """The part of the city in a patch, or None if that has no districts."""
        plan = self.master.part(patch)
        return City(plan, self.ground, self.side) if plan.own.any() else None

    def chunk(self, city: City | None) -> BuildingChunk | None:
        if not city or not len(city.lots):
            return None
        return BuildingChunk(self.build_on(city.lots, city), city.plan.built.numbers)

    def build_on(self, lots: Records, city: City | None = None) -> Buildings:
        """The buildings on these LOTs. Without their part of the city, their elevations are only rough."""
        levels = city.levels_of(lots) if city else self.ground.rough.height(*lots["centre"].T)
        return raise_to(
            from_lots(lots, self.landmark, self.landmark_id, self.ground.rough, self.styles), levels
        )

    def plots(self, west: float, north: float, east: float, south: float) -> Records:
        """The PLOTs on the blocks that meet a rectangle."""
        plan = self.master.part(self.master.lattice.patch_over(west, north, east, south).grown(-1))
        x, z = plan.blocks["inner"].real, plan.blocks["inner"].imag
        meets = (
            (x.max(axis=1) > west)
            & (x.min(axis=1) < east)
            & (z.max(axis=1) > north)
            & (z.min(axis=1) < south)
        )
        lots = plan.built_on(meets).lots
        return plots_on(lots, self.ground.rough, massing.DRAWN_SHARE[lots["zone"]] * nearest(Detail.TOWERS))

    def contents(self, tile: Tile) -> TileContents:
        if isinstance(self.master, Endless) and tile.detail >= Detail.SKYLINE:
            return TileContents(_trimmed(self._horizon(self.master, tile), tile))
        if not (city := self.city(tile.patch)):
            return TileContents([])
        batches = [] if self.master.extent else city.groundwork(tile.patch)
        if Detail.STAND_INS <= tile.detail <= Detail.ROWS:
            batches += self.ground.rough.stand([impostors.far_lamps(city.plan, nearest(Detail.TOWERS))])
        if tile.detail >= Detail.ROWS:
            return TileContents(_trimmed([*batches, *self._massing(city, tile.detail)], tile))
        chunk, is_whole = self.chunk(city), tile.detail == Detail.WHOLE
        for part in building_batches(chunk.buildings, is_whole, city.surface) if chunk else ():
            batches += part
        batches += city.district_batches(city.plan.own, is_whole)
        sources = city_emitters(city, chunk.buildings) if chunk and self.has_particles else []
        sources = [each for each in sources if each.effect.until > nearest(tile.detail)]
        return TileContents(_trimmed(batches, tile), chunk if is_whole else None, sources)

    def _massing(self, city: City, detail: int) -> Iterator[Batch]:
        plan, ground = city.plan, self.ground.rough
        kind = StandIn.BLOCKS if detail == Detail.TOWERS else StandIn.BETWEEN_ROWS
        yield from impostors.painted_blocks(city, kind)
        if detail == Detail.TOWERS:
            yield from self._tower_boxes(self._towers(plan), 0.0)
            return
        until = nearest(Detail.TOWERS)
        woods = planting.woods(plan.blocks[plan.own[plan.blocks["district"]]])
        yield from ground.lay([replace(woods, levels=[Level(woods.levels[-1].meshes, until)])])
        if len(plan.built.lots):
            lots, counts = massing.merge_rows(plan.built.lots, plan.built.strips)
            masses = Masses(self.build_on(lots))
            yield from massing.row_batches(masses, counts, until, ground)
            yield from self._tower_boxes(masses, until)

    def _horizon(self, master: Endless, tile: Tile) -> Iterator[Batch]:
        patch = tile.patch
        yield impostors.painted_boroughs(master, patch, self.ground.rough)
        if patch.has_river and tile.detail <= COARSEST_RIVER:
            yield from FlatGround(self.ground.span[0]).stand([impostors.bare_river(master, patch)])
        if tile.detail == Detail.SKYLINE:
            column, row = patch.cells()
            distance = master.rings.distance(master.lattice.quads(column, row).mean(axis=1))
            central = distance < SKYLINE_REACH * master.rings.downtown + SPACING
            if central.any():
                towers = self._towers(master.of_cells(patch, column[central], row[central]))
                yield from self._tower_boxes(towers, 0.0)

    def _towers(self, plan: Plan) -> Masses | None:
        lots = plan.built_on(plan.own[plan.blocks["district"]] & (plan.blocks["land"] == Land.TOWER)).lots
        return Masses(self.build_on(lots)) if len(lots) else None

    def _tower_boxes(self, masses: Masses | None, near: float) -> Iterator[Batch]:
        """The towers' boxes. Each ends before its tile does, so that towers vanish one by one."""
        if not masses:
            return
        batch = replace(massing.tower_boxes(masses), near=near)
        if self.master.extent:
            yield batch
            return
        is_tall = batch.instances["size"][:, 1] > SKYLINE_HEIGHT
        for chosen, detail in ((~is_tall, Detail.SKYLINE), (is_tall, Detail.SKYLINE + 1)):
            levels = [Level(batch.levels[0].meshes, nearest(detail))]
            yield replace(batch, instances=batch.instances[chosen], levels=levels)


def _trimmed(batches: Iterable[Batch], tile: Tile) -> list[Batch]:
    return [
        kept for batch in batches if len(batch.instances) and (kept := beyond(batch, nearest(tile.detail)))
    ]
