"""Divides blocks into lots. Each side of a block gets its own strip of land, which is cut into lots."""

import numpy as np

from vkcity.arrays import Floats, Indices, Mask, Records, Seeds
from vkcity.model.plane import cross, pairs, sides, unit
from vkcity.model.polygons import spread
from vkcity.util.hashing import derive, uniform
from vkcity.world.city.lots import LOT, Zone
from vkcity.world.city.zoning import Rings
from vkcity.world.roads.sections import Road

RULE = np.dtype([
    ("narrowest", "f8"),
    ("widest", "f8"),
    ("width", "f8", 2),  # The range from which each block draws its typical lot width.
    ("unevenness", "f8"),  # How far a boundary between lots is jittered, in lot widths.
    ("gap", "f8"),  # Between neighbours.
    ("depth", "f8", 2),
    ("setback", "f8"),  # From the pavement.
    ("passage", "f8"),  # Between one side's strip and another's.
])  # fmt: skip
RULES = np.array([
    (28, 70, (34, 56), 0.10, 5, (28, 64), 0.5, 5),  # Zone.TOWER, and so on in order.
    (32, 90, (44, 80), 0.08, 7, (30, 76), 0.5, 7),
    (10, 30, (15, 21), 0.15, 0, (11, 18), 0.0, 0.4),
    (5.5, 8, (6, 7.2), 0.0, 0, (9, 12), 1.8, 5),
    (15, 24, (17, 21), 0.05, 0, (18, 27), 0.5, 1.2),
    (30, 90, (42, 80), 0.10, 9, (24, 44), 7.0, 16),
], RULE)  # fmt: skip
FREE_STANDING = (Zone.TOWER, Zone.BLOCK, Zone.INDUSTRY)
TERRACED = (Zone.STREET, Zone.ROW)
AVENUE_PRIORITY = 2.0  # Longer sides get the corners. A side on an avenue counts as this many times as long.
SHALLOWEST_SHARE = 0.78  # Of its strip's depth, for a lot in the middle of a street front.
PARALLEL = 1e-9


def make_strips(blocks: Records) -> Floats:
    """`BLOCK["strips"]` for blocks whose land is a `Zone`. Depths count from the pavement."""
    rule, quads = RULES[blocks["land"]], blocks["inner"]
    length, heading = np.abs(sides(quads)), unit(sides(quads))
    free = np.isin(blocks["land"], FREE_STANDING)
    priority = length * np.where((blocks["road"] >= Road.AVENUE) & ~free[:, None], AVENUE_PRIORITY, 1)
    rank = np.argsort(np.argsort(-priority, axis=1), axis=1)
    # [block, i, k]: how far corner i is inside side k, and how that changes along and behind side i.
    inside = cross(heading[:, None], quads[:, :, None] - quads[:, None])
    along, behind = (cross(heading[:, None], turn * heading[:, :, None]) for turn in (1, 1j))
    depth = _depth(inside[np.arange(len(blocks)), :, length.argmax(axis=1)], rule, free)[:, None, None]
    setback, passage = rule["setback"][:, None, None], rule["passage"][:, None, None]
    taken = np.where(rank[:, None] < rank[:, :, None], depth + passage, setback)
    room = inside + np.minimum(behind * setback, behind * depth) - taken
    room[:, np.arange(4), np.arange(4)] = 0
    limit = -room / np.where(np.abs(along) < PARALLEL, PARALLEL, along)
    start = np.where(along > -PARALLEL, limit, 0).max(axis=2).clip(0)
    end = np.minimum(np.where(along <= -PARALLEL, limit, np.inf).min(axis=2), length)
    strips = np.stack(np.broadcast_arrays(start, end, depth[..., 0]), axis=-1)
    return np.where((end - start >= rule["narrowest"][:, None])[..., None], strips, 0)


def _depth(corner_depths: Floats, rule: Records, free: Mask) -> Floats:
    """Each block's strip depth in metres: half its breadth, or all of it for free-standing buildings."""
    breadth = np.sort(corner_depths, axis=1)[:, 2] - 0.01
    shallowest, deepest = (rule["depth"] + rule["setback"][:, None]).T
    half, whole = (breadth - rule["passage"]) / 2, breadth - rule["setback"]
    return np.where(free & (whole < deepest + shallowest / 2), whole, half).clip(shallowest, deepest)


def make_lots(blocks: Records, seed: Seeds, rings: Rings) -> tuple[Records, Indices]:
    """Every lot of the blocks' strips, in order along them, and the strip of each: block * 4 + side."""
    strip, number, near, far = frontages(blocks)
    block, side = np.divmod(strip, 4)
    land = blocks["land"][block]
    rule = RULES[land]
    lots = np.zeros(len(strip), LOT)
    lots["id"] = lot_ids(blocks, seed, strip, number)
    lots["block"], lots["zone"] = blocks["id"][block], land
    lots["width"] = np.minimum(far - near, rule["widest"])
    depth = blocks["strips"][block, side, 2] - rule["setback"]
    varied = (land == Zone.STREET) & (number > 0) & (np.roll(number, -1) > 0)
    shallower = np.maximum(depth * uniform(lots["id"], "depth", SHALLOWEST_SHARE, 1), rule["depth"][:, 0])
    lots["depth"] = depth = np.where(varied, shallower, depth)
    heading = unit(sides(blocks["inner"]))[block, side]
    centre = blocks["inner"][block, side] + heading * ((near + far) / 2 + 1j * (rule["setback"] + depth / 2))
    lots["centre"], lots["axis"] = pairs(centre), pairs(-heading)
    lots["centrality"] = rings.centrality(centre)
    return lots, strip


def lot_ids(blocks: Records, seed: Seeds, strip: Indices, number: Indices) -> Seeds:
    """Each lot's id. `derive` is a bijection of its last key, so distinct serials give distinct ids."""
    return np.maximum(derive(seed, "lot", blocks["serial"][strip >> 2] ^ ((strip & 3) << 8 | number)), 1)


def count_lots(blocks: Records) -> Indices:
    """N x 4: the number of lots on each side of each block."""
    rule, length = RULES[blocks["land"], None], np.diff(blocks["strips"][..., :2])[..., 0]
    usual = uniform(blocks["id"][:, None], "width", rule["width"][..., 0], rule["width"][..., 1])
    length += rule["gap"]
    counts = np.maximum(np.round(length / (usual + rule["gap"])), 1)
    return np.minimum(counts, length // (rule["narrowest"] + rule["gap"])).astype(np.intp)


def frontages(blocks: Records) -> tuple[Indices, Indices, Floats, Floats]:
    """Each lot's strip, its number there, and where along the side it starts and ends."""
    rule = np.repeat(RULES[blocks["land"]], 4)
    seeds = derive(blocks["id"][:, None], "side", np.arange(4)).ravel()
    start, end, _ = blocks["strips"].reshape(-1, 3).T
    gap, length = rule["gap"], end - start + rule["gap"]
    counts = count_lots(blocks).ravel()
    pitch = length / np.maximum(counts, 1)
    jitter = np.minimum(rule["unevenness"] * pitch, (pitch - gap - rule["narrowest"]) / 2)
    jitter = np.minimum(jitter, (rule["widest"] + gap - pitch) / 2).clip(0)
    strip, number = spread(counts)

    def boundary(index: Indices) -> Floats:
        inner = (index > 0) & (index < counts[strip])
        shift = uniform(derive(seeds[strip], index), "boundary", -1, 1) * jitter[strip] * inner
        return start[strip] + index * pitch[strip] + shift

    return strip, number, boundary(number), boundary(number + 1) - gap[strip]


def party_walls(lots: Records, strip: Indices, built: Mask) -> Mask:
    """`LOT["party_walls"]`, given which lots are built on."""
    step = -np.sum(np.diff(lots["centre"], axis=0) * lots["axis"][1:], axis=1)
    touching = np.isclose(step, (lots["width"][1:] + lots["width"][:-1]) / 2) & (np.diff(strip) == 0)
    joined = touching & built[1:] & built[:-1] & np.isin(lots["zone"][1:], TERRACED)
    return np.stack([np.append(joined, False), np.append(False, joined)], axis=1)
