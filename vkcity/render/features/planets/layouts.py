"""The records that the planets' shaders read, and the declarations generated from them."""

import numpy as np

from vkcity.geometry.planet.programs import generated as shared_with_meshes
from vkcity.gpu import glsl
from vkcity.scene.planets import MOST_PLANETS
from vkcity.world.planets import quadtree
from vkcity.world.planets.kinds import AIR, PALETTE
from vkcity.world.planets.relief import RELIEF

CELLS = {"high": 24, "low": 10}  # Along a patch's side. Even, so that every other point is its parent's.
COLUMN_BITS = 5  # A vertex's index is its row and, in these low bits, its column.
PATCH_GROUP_SIZE = 64
PATH_SEGMENTS = 256
SCALE_HEIGHT = 0.003  # Radii. Over twice the Earth's, so that the air shows from orbit.
AIR_TOP = 1 + 8 * SCALE_HEIGHT
POINT_BYTES = 16

# Lengths are in metres, here and in the next two.
LEAF = np.dtype([("anchor", "f4", 3), ("slot", "u4")])  # The anchor is on the sphere, relative to the eye.
BOUND = np.dtype([("centre", "f4", 3), ("top", "f4"), ("half_size", "f4", 3), ("spare", "f4")])
GLOBE = np.dtype([
    ("lift", "f4", 3),  # To the eye, from the point of the sphere where detail is wanted.
    ("altitude", "f4"),
    ("up", "f4", 3),  # That point.
    ("radius", "f4"),
    ("lowest", "f4"),  # The surface's least height: 0 where there is a sea.
    ("sunk", "f4"),  # The depth of the horizon culling's occluder: a smaller sphere that the patches cover.
    ("horizon", "f4"),  # The angle at the centre from the eye to that one's horizon.
    ("spare", "f4"),
])  # fmt: skip

CAMERA = np.dtype([
    ("corner", "f4", 3),  # Rays, as in `LENS`.
    ("across", "f4", 3),
    ("down", "f4", 3),
    ("half_extent", "f4", 2),
    ("shift", "f4", 2),  # The sample's, in pixels.
    ("pixel", "f4"),
    ("sun", "f4", 3),
    ("turn", "f4", 2),  # The cosine and sine of the stars' turn.
    ("darkness", "f4"),  # 0 where daylight drowns the stars.
    ("exposure", "f4"),  # Over 1 near the ground at night.
])  # fmt: skip

# What changes of a PLANET in each frame. Lengths are in its radii.
PLANET_POSE = np.dtype([
    ("anchor", "f4", 3),  # Under the eye, as in `PATCH`.
    ("excess", "f4"),
    ("eye", "f4", 3),  # From the anchor.
    ("sun", "f4", 3),
])  # fmt: skip
PLANET = np.dtype([
    *((name, PLANET_POSE[name]) for name in PLANET_POSE.names or ()),
    ("radius", "f4"),  # Metres.
    ("reach", "f4"),  # From the centre to beyond the mountains, clouds and air.
    ("cloud_radius", "f4"),
    ("site", "f4", 3),  # Where the tour lands.
])  # fmt: skip

BODY = np.dtype(
    [("camera", CAMERA), ("planet", PLANET), ("relief", RELIEF), ("palette", PALETTE), ("air", AIR)]
)

PATH = np.dtype([
    ("hub", "f4", 3),  # Relative to the eye.
    ("arm", "f4", 3),  # From the hub to the planet.
    ("light", "f4", 3),
    ("gap", "f4"),  # Radians to either side of the planet.
    ("pixel", "f4"),
])  # fmt: skip


def generated() -> dict[str, str]:
    tree = glsl.named(vars(quadtree), "ROOT_SIZE SPLIT_RANGE MORPH_START")
    records = {"patch": quadtree.PATCH, "leaf": LEAF, "bound": BOUND, "globe": GLOBE}
    planets = glsl.constants({"MOST_PLANETS": MOST_PLANETS})
    sizes = glsl.named(globals(), "COLUMN_BITS PATCH_GROUP_SIZE")
    includes = {
        "patches": [planets, tree, sizes, *map(glsl.fetched, records, records.values())],
        "body": [glsl.named(globals(), "SCALE_HEIGHT AIR_TOP"), glsl.relayed("Body", BODY)],
        "paths": [planets, glsl.named(globals(), "PATH_SEGMENTS"), glsl.struct("Path", PATH)],
    }
    return shared_with_meshes() | glsl.includes(includes)
