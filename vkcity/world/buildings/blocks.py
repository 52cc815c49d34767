"""Mid-rise families: free-standing blocks, street blocks and warehouses."""

import numpy as np
from numpy.typing import NDArray

from vkcity.model.materials import Pattern
from vkcity.util.hashing import uniform
from vkcity.world.buildings.outlines import (
    BACK,
    FRONT,
    between,
    circle,
    courtyard,
    ell,
    horseshoe,
    rectangle,
    through,
)
from vkcity.world.buildings.records import Roof, Use
from vkcity.world.buildings.site import LEDGE, Site
from vkcity.world.ground.covers import KERB_HEIGHT

BLOCK_FACADES = {Pattern.BRICK: 4.0, Pattern.STONE: 2.0, Pattern.CONCRETE: 3.0, Pattern.RIBBON: 1.5}
STREET_FACADES = {Pattern.BRICK: 4.5, Pattern.STONE: 2.5, Pattern.PLASTER: 2.6, Pattern.CONCRETE: 0.8}
ATTIC_SETBACK = 1.6
NARROWEST_COURT = 9.0
YARD_DEPTH = 3.0


def _block(site: Site) -> tuple[NDArray, NDArray, NDArray]:
    """Style a free-standing block. Gives its wings' thickness, and its floors without and with the attic."""
    offices = site.chance("offices", 0.15 + 0.4 * site.centrality)
    floor_height = np.where(offices, site.number("floor", 3.5, 3.9), site.number("floor", 3.0, 3.3))
    shops = site.chance("shops", 0.6 * site.centrality)
    site.style(BLOCK_FACADES, floor_height, np.where(offices, Use.OFFICES, Use.FLATS), shops)
    thickest = (np.minimum(site.width, site.depth) - NARROWEST_COURT) / 2
    wing = np.minimum(site.number("wing", 12, 15.5), thickest)
    floors = (4 + site.centrality * site.number("floors", 2, 13)).astype(np.int64)
    return wing, floors, floors + (site.chance("attic", 0.5) & (wing > 11.5))


def l_block(site: Site) -> None:
    wing, floors, top = _block(site)
    on_right, inset = site.chance("hand", 0.5), 2 * ATTIC_SETBACK
    site.storeys(ell(site.width, site.depth, wing, on_right), 0, floors)
    site.entrance(np.where(on_right, 2, 4), site.bays(site.width) // 2)
    site.storeys(ell(site.width - inset, site.depth - inset, wing - inset, on_right), floors, top)
    x = (site.width - wing) / 2 * np.where(on_right, 1, -1)
    site.stair_head(x, (wing - site.depth) / 2, top)
    site.stair_head(-x, (site.depth - wing) / 2, top)


def u_block(site: Site) -> None:
    """A U-shaped block, whose door is at the back of its forecourt."""
    wing, floors, top = _block(site)
    inset = 2 * ATTIC_SETBACK
    site.storeys(horseshoe(site.width, site.depth, wing), 0, floors)
    site.entrance(4, site.bays(site.width - 2 * wing) // 2)
    site.storeys(horseshoe(site.width - inset, site.depth - inset, wing - inset), floors, top)
    for side in (-1, 1):
        site.stair_head(side * (site.width - wing) / 2, (wing - site.depth) / 2, top)


def courtyard_block(site: Site) -> None:
    wing, floors, top = _block(site)
    inset = 2 * ATTIC_SETBACK
    site.storeys(courtyard(site.width, site.depth, wing), 0, floors, rings=(4, 4))
    site.entrance(FRONT, site.bays(site.width) // 2)
    site.storeys(courtyard(site.width - inset, site.depth - inset, wing - inset), floors, top, rings=(4, 4))
    for side in (-1, 1):
        site.stair_head(side * (site.width - wing) / 2, side * (site.depth - wing) / 2, top)


def back_extension(site: Site, back: NDArray, where: NDArray[np.bool_]) -> None:
    """One storey in the yard, from the wall at z = `back` to the end of the lot, across whole bays."""
    bays = site.bays(site.width)
    covered = np.maximum(bays // 2, 1)
    first = (site.number("extension") * (bays - covered + 1)).astype(np.int64)
    left, right = (site.width * (bay / bays - 0.5) for bay in (first, first + covered))
    outlines = between(left, right, -site.depth / 2, back)
    site.solid(outlines, KERB_HEIGHT, site.floor_height, blank=np.arange(4) != BACK, where=where)


def extra_floors(ids: NDArray, centrality: NDArray) -> NDArray[np.float64]:
    """By how many floors each street block rises above its neighbours. For most that is 0."""
    return (uniform(ids, "taller") < 0.2 * centrality) * uniform(ids, "taller by", 2, 7)


def street_block(site: Site) -> None:
    """Wall to wall along the pavement. A block agrees on a cornice height and on pitched or flat roofs."""
    offices = site.chance("offices", 0.5 * site.centrality**2)
    shops = site.chance("shops", site.custom("trade", 0.1, 0.8) + 0.5 * site.centrality)
    use = np.where(offices, Use.OFFICES, Use.FLATS)
    site.style(STREET_FACADES, site.custom("floor", 3.1, 3.6), use, shops)
    usual = 3.2 + site.centrality * site.custom("floors", 2, 6)
    floors = (usual + site.number("floors", 0, 1.7) + extra_floors(site.id, site.centrality)).astype(np.int64)
    pitched = site.custom("pitched") + site.number("pitched", -0.15, 0.15) > 0.2 + site.centrality
    pitched &= floors < 8
    has_yard = site.depth > 14
    back, front = YARD_DEPTH * has_yard - site.depth / 2, site.depth / 2
    site.storeys(
        between(-site.width / 2, site.width / 2, back, front),
        0,
        floors,
        blank=site.party_walls,
        roof=np.where(pitched, Roof.GABLED, Roof.FLAT),
        rise=site.floor_height * site.custom("pitch", 1.0, 1.3),
    )
    site.entrance(FRONT, site.bays(site.width) // 2)
    back_extension(site, back, has_yard)

    penthouse = ~pitched & site.chance("penthouse", 0.45)
    half = site.width / 2 - np.where(site.party_walls.any(axis=1), LEDGE, ATTIC_SETBACK)
    upper = between(-half, half, back + LEDGE, front - site.number("terrace", 2.0, 2.8))
    site.storeys(upper, floors, floors + penthouse, blank=site.party_walls)
    site.stair_head(site.number("stairs", -1, 1) * (half - 2.8), back + 4, floors + penthouse, ~pitched)


def warehouse(site: Site) -> None:
    """One tall storey, flat or low-pitched, with a lean-to at the back and sometimes a chimney or silos."""
    site.style({Pattern.CLADDING: 4, Pattern.BRICK: 1}, site.number("floor", 6.5, 10), Use.STORAGE)
    brick = site.records["facade"] == Pattern.BRICK
    site.records["floor_height"][brick & (site.records["style"]["floor_height"] == 0)] = 4.2
    floors = np.where(brick, site.number("floors", 2, 5), 1).astype(np.int64)
    yard = site.number("yard", 5.5, 7)
    back, middle = yard - site.depth / 2, (yard - site.depth) / 2
    site.storeys(
        between(-site.width / 2, site.width / 2, back, site.depth / 2),
        0,
        floors,
        roof=np.where(~brick & site.chance("pitched", 0.45), Roof.GABLED, Roof.FLAT),
        rise=(site.depth - yard) * 0.09,
    )
    bays = site.bays(site.width)
    site.entrance(FRONT, 1)
    lean_to = between(-site.width / 2, site.width * (bays // 2 / bays - 0.5), -site.depth / 2, back)
    site.solid(lean_to, KERB_HEIGHT, 4.2)
    flue = site.number("flue", 1.8, 2.8)
    chimney = rectangle(flue, flue, site.width / 2 - 3, middle)
    site.solid(chimney, KERB_HEIGHT, site.number("chimney", 24, 42), where=brick)
    silos = ~brick & site.chance("silos", 0.3)
    for place in (3, 8):
        silo = circle(np.full(len(bays), 2.2), 10) + through((site.width / 2 - place, middle))
        site.solid(silo, KERB_HEIGHT, site.number("silo", 11, 17), where=silos)
