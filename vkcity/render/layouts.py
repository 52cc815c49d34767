"""The records that culling and drawing share. The shaders' declarations are generated from them."""

import numpy as np

from vkcity.model.meshes import MESH

TILE = 1024.0  # Metres. A position is a tile and a float32 within it, as exact far out as at the origin.
NEAR = 0.1  # Metres from the eye to the near plane. There is no far one.
OUT_OF_SIGHT = 1e18  # Metres. An anchor at this height is past every level of detail.
REGION_SIZE = 64  # Instances: at most 64, a bit each in two words. Chosen by `python -m tools.bench regions`.
MOST_VIEWS = 64
# An instance is an occluder, and is drawn first, within this many times its width of the eye.
OCCLUDER_REACH = 10.0
# So is this share of a region's instances, the tallest, when the eye is above them all.
SKYLINE_SHARE = 0.2

# An instance on the GPU. Drawing and culling each read five of its six 16-byte texels.
GPU_INSTANCE = np.dtype([
    ("position", "f4", 3),
    ("tile", "i2", 2),
    ("size", "f4", 3),
    ("seed", "u4"),
    ("rotation", "f4", 4),
    ("material", "u4", 2),
    ("grid", "u2", 4),
    ("anchor", "f4", 3),
    ("mesh", "u4"),
    ("pose", "u2", 4),
    ("building_index", "u4"),
    ("hidden", "u4"),  # Layers whose views skip it.
])  # fmt: skip

# A mesh in a page, with the first bounds of its clusters, or 0 if they have none.
GPU_MESH = np.dtype([*MESH.descr, ("first_bounds", "u4")])

# Neighbouring instances at one level of detail. Each level has its own regions over the same instances.
REGION = np.dtype([
    ("low", "f4", 3),  # Bounds of the instances and of their anchors.
    ("high", "f4", 3),
    ("tile", "i2", 2),
    ("first_instance", "u4"),
    ("count", "u4"),
    ("first_mesh", "u4"),
    ("near", "f4"),
    ("far", "f4"),
    ("layers", "u4"),
    ("widest", "f4"),  # The width of its widest occluder, in metres.
    ("skyline", "f4"),  # Instances that rise above this height are its tallest.
    ("spare", "u4"),
])  # fmt: skip

# A run of objects on one floor, to be made into instances.
EXPANSION = np.dtype([
    ("origin", "f4", 3),  # Of the building's frame, at the floor's level.
    ("tile", "i2", 2),
    ("axis", "f4", 2),
    ("building_index", "u4"),
    ("first_object", "u4"),
    ("first_instance", "u4"),
    ("count", "u4"),
])  # fmt: skip

VIEW = np.dtype([
    ("clip_from_eye", "f4", (4, 4)),  # Column-major, from positions relative to the eye.
    ("eye", "f4", 3),  # In its tile. Levels of detail are measured from here.
    ("layers", "u4"),  # With no layers the view is skipped.
    ("tile", "i4", 2),
    ("size", "f4", 2),  # Pixels.
    ("margin", "f4"),  # Pixels by which what is drawn may spill over its box.
    ("lod_scale", "f4"),  # Distances are multiplied by this to choose levels of detail.
])  # fmt: skip

# What culling counted for one view.
TALLY = np.dtype([("commands", "u4"), ("in_frustum", "u4"), ("drawn", "u4"), ("triangles", "u4")])

CASCADE_COUNT = 5
# The axes of the light, and the eye along them from each shadow cascade's centre. `level_lift` is the
# share of the normal offset that a level surface keeps.
CASCADES = np.dtype([("basis", "f4", (3, 3)), ("eye", "f4", (CASCADE_COUNT, 3)), ("level_lift", "f4")])
