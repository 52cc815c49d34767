"""The reveals and frames round real panes, which match those of shaders/shading/patterns/facade.glsl."""

from functools import cache, partial

import numpy as np
from numpy.typing import NDArray

from vkcity.model.builder import PRIMARY, SECONDARY, Part, faces
from vkcity.model.colours import WHITE
from vkcity.model.faces import front_quads, quads
from vkcity.model.instances import place
from vkcity.model.materials import GLAZING, Label, Pattern, pack_material
from vkcity.model.meshes import Meshes
from vkcity.world.buildings.elastic import elastic
from vkcity.world.buildings.habits import facade_seed
from vkcity.world.interiors.plan import BuildingPlan
from vkcity.world.interiors.sheets import PROUD
from vkcity.world.interiors.surfaces import reveal
from vkcity.world.interiors.windows import WALL_THICKNESS, Openings, WindowStyle, thickness

SEAL = 0.001  # Metres by which a reveal is larger than its hole, and deeper than its wall, on each side.
REVEAL_SHADE = 0.78  # Of the wall's sRGB: a reveal sees little of the sky.
INNER_FRAMES_UNTIL = 32.0
FRAME_PROUD = 0.015  # How far a frame stands before its glass.
TYPICAL_SIZE = (1.5, 1.5, WALL_THICKNESS)
PALE_FRAME, DARK_FRAME = 0xD7D6D0, 0x303235
GLASSY = (Pattern.CURTAIN, Pattern.RIBBON)


def window_instances(
    plan: BuildingPlan, floor: int, holes: Openings, record: np.void
) -> tuple[NDArray[np.void], NDArray[np.void]]:
    """For each hole, the instance lit as outdoors and, where it has a frame, the one lit as indoors."""
    (edges, bounds, styles), outline = holes, plan.floors[floor].shell.outline
    (start, sill, end, head), depth = bounds.T, thickness(record["facade"])
    lengths, ways = outline.lengths[edges], outline.edges[edges]
    middles = outline.points[edges] + ways * (start + end)[:, None] / 2
    middles = plan.frame.to_world(middles - outline.normals[edges] * (depth - PROUD) / 2)
    position = np.insert(middles, 1, plan.base + floor * plan.floor_height + sill - SEAL, axis=1)
    size = np.column_stack([(end - start) * lengths, head - sill, np.full(len(edges), depth + PROUD)])
    way = plan.frame.origin - plan.frame.to_world(ways / lengths[:, None])
    outer = place(position, size=size + 2 * SEAL, heading=way, mesh=styles, id=plan.id, label=Label.BUILDING)
    frames, framed = _frame_colours(record, styles), styles > WindowStyle.SHEER
    reveals = np.where(styles == WindowStyle.SHEER, frames, _shaded(int(record["colour"])))
    outer["material"][:, 0] = pack_material(Pattern.REVEAL, reveals)
    outer["material"][:, 1] = pack_material(Pattern.REVEAL, frames)
    inner = outer[framed]
    inner["material"][:, 1], inner["label"] = pack_material(Pattern.MATTE, frames[framed]), Label.WALL
    return outer, inner


def _shaded(colour: int) -> int:
    return int.from_bytes(bytes(round(channel * REVEAL_SHADE) for channel in colour.to_bytes(3)))


def _frame_colours(record: np.void, styles: NDArray[np.int64]) -> NDArray[np.int64]:
    """The sRGB colour of each frame, chosen from the same seed as the facade shader's faked ones."""
    if own := int(record["style"]["frame_colour"]):
        return np.full(len(styles), own & WHITE)
    seed = int(facade_seed(record["id"])[0])
    is_pale = record["facade"] not in GLASSY and (seed >> 16 & 255) / 255 < GLAZING["PALE_FRAMES"]
    return np.where(is_pale & (styles < WindowStyle.SHOP), PALE_FRAME, DARK_FRAME)


@cache
def window_meshes() -> tuple[Meshes, Meshes]:
    """For each style, what is lit as outdoors and what as indoors. Reveals are PRIMARY, frames SECONDARY."""
    outer, inner = (
        Meshes.join([elastic(partial(side, style), TYPICAL_SIZE) for style in WindowStyle])
        for side in (_outer, _inner)
    )
    return outer, inner


def _outer(style: WindowStyle, width: float, height: float, depth: float) -> list[Part]:
    reveals = _tube(width / 2, 0, height, -depth / 2, depth / 2)
    parts = [faces(reveals[: 3 if style is WindowStyle.DOORWAY else 4], PRIMARY)]
    if style > WindowStyle.SHEER:
        parts.append(faces(_frame(style, width, height, _frame_front(depth)), SECONDARY))
    return parts


def _inner(style: WindowStyle, width: float, height: float, depth: float) -> list[Part]:
    """The parts of a frame that are lit as indoors. Those of styles with no frame are never drawn."""
    bar, back, front = GLAZING["FRAME"], -depth / 2, _frame_front(depth)
    inside = _tube(width / 2 - bar, bar, height - bar, back, front)
    parts = [_frame(style, width, height, back)[:, ::-1], inside]
    if style in (WindowStyle.CASEMENT, WindowStyle.SASH):
        parts.append(_tube(bar / 2, bar, height - bar, back, front)[:2, ::-1])
    return [faces(np.concatenate(parts), SECONDARY)]


def _frame_front(depth: float) -> float:
    return depth / 2 - GLAZING["RECESS"] + FRAME_PROUD


def _tube(x: float, bottom: float, top: float, back: float, front: float) -> NDArray[np.float64]:
    """Two sides, a top and a bottom, which face into an opening."""
    sill = quads((-x, bottom, front), (x, bottom, front), (x, bottom, back), (-x, bottom, back))
    return np.concatenate([*reveal(-x, x, bottom, top, back, front), sill])


def _frame(style: WindowStyle, width: float, height: float, z: float) -> NDArray[np.float64]:
    """A frame's bars, as quads that face +Z. They share one material, so they may overlap."""
    x, bar = width / 2, GLAZING["FRAME"]
    bars = [(-x, 0, bar - x, height), (x - bar, 0, x, height), (-x, 0, x, bar), (-x, height - bar, x, height)]
    if style in (WindowStyle.CASEMENT, WindowStyle.SASH):
        bars.append((-bar / 2, 0, bar / 2, height))
    if style in (WindowStyle.SASH, WindowStyle.SASHED_SHOP):
        y = height / 2 * (1 + GLAZING["TRANSOM" if style is WindowStyle.SASH else "SHOP_TRANSOM"])
        bars.append((-x, y - GLAZING["TRANSOM_BAR"] / 2, x, y + GLAZING["TRANSOM_BAR"] / 2))
    left, bottom, right, top = np.array(bars).T
    return front_quads(left, right, bottom, top, z)
