"""Helipads, radio masts and aircraft beacons on the tops of tall buildings."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from vkcity.arrays import Floats, Indices
from vkcity.model.builder import unit_quad
from vkcity.model.instances import Batch, Layer, Level
from vkcity.model.materials import Glow, Pattern, pack_material
from vkcity.util.hashing import choose, uniform
from vkcity.world.buildings.masses import Masses, stand, triples
from vkcity.world.buildings.records import Buildings, Family
from vkcity.world.buildings.roof_models import helipad_mesh, mast_mesh
from vkcity.world.buildings.rooftops import depth_inside

TALL = 70.0
BEACON_HEIGHT = 150.0  # A taller building always has a beacon.
PAD_RADIUS = (6.0, 9.5)
PAD_THICKNESS = 1.0
PAD_UNTIL = 1500.0
BEACON_SIZE = 1.5
BEACON_RED = 0xFF2010
MAST_COLOURS = ((0x9C9EA0, 0x84868A), (0x54565A, 0x6C6E72), (0xD0D0CC, 0xA8483C))
MAST_ODDS = (3, 2, 1)


class Summits(NamedTuple):
    """The top shapes of tall buildings, grouped by what stands on them."""

    pads: Indices
    pad_radii: Floats
    masts: Indices
    spires: Indices


def find_summits(masses: Masses) -> Summits:
    last = np.append(masses.ground[1:], len(masses.id)) - 1
    tops = last[(masses.top_above_ground[last] > TALL) & (masses.family[last] != Family.BOX)]
    flat = tops[masses.is_flat[tops]]
    radius = depth_inside(masses, flat, masses.centre[flat]) - 0.5
    pad = (radius > PAD_RADIUS[0]) & (uniform(masses.id[flat], "helipad") < 0.35)
    high = masses.top_above_ground[flat] > BEACON_HEIGHT
    mast = ~pad & (radius > 2) & (high | (uniform(masses.id[flat], "mast") < 0.25))
    return Summits(flat[pad], np.minimum(radius[pad], PAD_RADIUS[1]), flat[mast], tops[~masses.is_flat[tops]])


def helipads(buildings: Buildings) -> Floats:
    """The middle of each helipad's deck, N x 3."""
    masses = Masses(buildings)
    pads = find_summits(masses).pads
    return triples(masses.centre[pads, 0], masses.top[pads] + PAD_THICKNESS, masses.centre[pads, 1])


def summit_batches(masses: Masses, summits: Summits) -> Iterator[Batch]:
    pads = masses.cover(summits.pads, masses.top[summits.pads], PAD_THICKNESS)
    pads["size"][:, ::2] = 2 * summits.pad_radii[:, None]
    yield Batch(pads, [Level(helipad_mesh(), PAD_UNTIL)])

    roofs = masses.top[summits.masts]
    lengths = uniform(masses.id[summits.masts], "mast length", 0.05, 0.17)
    lengths *= masses.top_above_ground[summits.masts]
    masts = masses.cover(summits.masts, roofs, lengths)
    masts["size"][:, ::2] = np.minimum(1.2 + lengths * 0.06, 4)[:, None]
    colours = choose(masts["id"], "mast paint", MAST_COLOURS, MAST_ODDS)
    masts["material"] = pack_material(Pattern.MATTE, colours)
    yield Batch(masts, [Level(mast_mesh())])

    spires = summits.spires
    high = masses.top_above_ground[summits.pads] > BEACON_HEIGHT
    rims = summits.pads[high]
    shapes = np.concatenate([summits.masts, spires, rims])
    spire_tips = masses.top[spires] + masses.rise[spires]
    tips = np.concatenate([roofs + lengths, spire_tips, masses.top[rims] + PAD_THICKNESS])
    aside = np.concatenate([np.zeros(len(shapes) - len(rims)), summits.pad_radii[high] * 0.9])
    beacons = stand(masses.id[shapes], masses.point(shapes, aside, 0), tips, masses.axis[shapes], BEACON_SIZE)
    beacons["material"][:, 0] = pack_material(Glow.BEACON, BEACON_RED)
    yield Batch(beacons, [Level(unit_quad())], Layer.GLOW)
