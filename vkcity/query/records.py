"""The records that the index holds and that a search fills in."""

import numpy as np

# An instance, or a link: the box round a tree of instances that is made only when a search reaches it.
ITEM = np.dtype([
    ("position", "f8", 3),
    ("size", "f4", 3),
    ("rotation", "f4", 4),
    ("far", "f4"),  # A link with an outline is followed within this distance of its prism.
    ("first_edge", "i4"),  # Of that outline,
    ("edges", "i4"),  # and how many it has.
    ("root", "i4"),  # Of its mesh's tree, or a link's own, which is NOTHING until that is made.
    ("to_cut_out", "i4"),  # With `has_holes`, what to add to the row of a TRIANGLE for that of its CUT_OUT.
    ("id", "u4"),
    ("label", "u1"),
    ("role", "u1"),
    ("has_holes", "?"),
], align=True)  # fmt: skip
NOTHING = -1

# Roles. Seen from near, a floor replaces the WALLs and street doors (LEAF) that its building has outside.
PLAIN, GLASS, WALL, LEAF, LINK, FLOOR_LINK = range(6)
LINK_MARGIN = 0.125  # Metres by which a link's box exceeds its prism, so that it holds the street door.

TRIANGLE = np.dtype([("position", "f4", (3, 3)), ("offset", "f4", (3, 3))])
# A triangle has a hole where its corners' alpha times its texture's is under `shown_from`.
CUT_OUT = np.dtype([
    ("first", "i8"),  # Of its texture's alphas.
    ("texel", "f4", (3, 2)),  # Each corner's place in that texture, in texels.
    ("alpha", "f4", 3),
    ("shown_from", "f4"),
    ("size", "u2", 2),
    ("wrap", "u2", 2),
    ("nearest", "?"),
], align=True)  # fmt: skip
PENDING = np.dtype([("node", "i8"), ("distance", "f8")])  # On the stack.

# A ray, or with a zero direction a sphere.
PROBE = np.dtype([("origin", "f8", 3), ("direction", "f8", 3), ("reach", "f8")])

FOUND = np.dtype([
    ("distance", "f8"),
    ("point", "f8", 3),
    ("normal", "f8", 3),
    ("instance", "u4"),
    ("label", "u1"),
    ("probe", "i4"),  # The number of the ray or the sphere.
    ("wanted", "i4"),  # A link that must be made before the search can be trusted, or NOTHING.
], align=True)  # fmt: skip
