"""The user's own objects: glTF models that stand in the world."""

from typing import Annotated

import msgspec
from msgspec import Meta

from vkcity.scene.fields import Text, doc
from vkcity.scene.views import Place

FARTHEST_OBJECT = 30_000_000  # Metres along any axis. The GPU counts tiles of 1,024 m in 16 bits.

Metres = Annotated[float, Meta(ge=-FARTHEST_OBJECT, le=FARTHEST_OBJECT)]
Factor = Annotated[float, Meta(ge=0.0001, le=10_000)]
# Not tuple[Factor, Factor, Factor]: in a union with a bounded float, that crashes msgspec 0.23.
Factors = Annotated[tuple[Factor, ...], Meta(min_length=3, max_length=3)]
Quaternion = tuple[
    Annotated[float, Meta(ge=-1e9, le=1e9, title="x")],
    Annotated[float, Meta(ge=-1e9, le=1e9, title="y")],
    Annotated[float, Meta(ge=-1e9, le=1e9, title="z")],
    Annotated[float, Meta(ge=-1e9, le=1e9, title="w")],
]
ALTERNATIVES = (("position", "position_lonlat"), ("yaw", "rotation"))  # An object has at most one of each.


class ObjectSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A glTF model in its own metres. It is scaled, then turned, then moved, each about its origin."""

    model: Annotated[Text, doc("A `.glb` or `.gltf` file.")]
    position: Annotated[
        tuple[Metres, Metres, Metres] | None, doc("Where the model's origin is, in metres.")
    ] = None
    position_lonlat: Annotated[
        Place | None, doc("In place of `position`. The height is above the ground.")
    ] = None
    yaw: Annotated[
        Annotated[float, Meta(ge=-1_000_000_000, le=1_000_000_000)] | None,
        doc("Degrees about +Y, anticlockwise from above."),
    ] = None
    rotation: Annotated[Quaternion | None, doc("In place of `yaw`: a quaternion, as in glTF.")] = None
    scale: Annotated[Factor | Factors, doc("One factor, or one for each of the model's own axes.")] = 1.0
    animation: Annotated[
        Text | Annotated[int, Meta(ge=0)] | None,
        doc("The name or the number of one of the model's animations, to play in a loop."),
    ] = None
    category: Annotated[
        Text, doc("What it is, such as `building`, `bus` or `sofa`. This decides its label.")
    ] = "object"

    def __post_init__(self) -> None:
        for key, other in ALTERNATIVES:
            if getattr(self, key) is not None and getattr(self, other) is not None:
                raise ValueError(f"{key} and {other} are both set. Keep one.")
        if not (self.position or self.position_lonlat):
            raise ValueError("position is missing. Set it to [x, y, z], or set position_lonlat.")
        if self.rotation and not any(self.rotation):
            raise ValueError("rotation is all zeros, which is no rotation. Unturned is [0, 0, 0, 1].")


_ONE_POSITION = [{"required": [key]} for key in ALTERNATIVES[0]]
NamedObject = Annotated[ObjectSettings, Meta(extra_json_schema={"oneOf": _ONE_POSITION})]
