"""People: a jointed figure in several builds and three levels of detail, dressed by its id."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vkcity.model.builder import PRIMARY, SECONDARY, Part, box, combine, fit, lathe, transform
from vkcity.model.instances import Level, place
from vkcity.model.materials import Label, Pattern, pack_material
from vkcity.model.meshes import Meshes
from vkcity.model.skeletons import ANKLE, ELBOW, FIGURE_BOX, HIP, KNEE, SHOULDER, Joint, jointed
from vkcity.util.hashing import choose, derive, uniform

UNTIL = (20.0, 55.0, 380.0)
SCALES = (0.9, 1.05)
TOPS = (0xE6E2D8, 0x22262C, 0x2C4468, 0xA83228, 0x3C6448, 0xC89838, 0x7C8088, 0x6C9CC4, 0x7A4A30, 0xC8788C)
TROUSERS = (0x1C2028, 0x2A3C58, 0x3C5474, 0x44464A, 0x9C8C6C, 0x2A2420)
SHOE = int(pack_material(Pattern.MATTE, 0x201C1A))
BAG = int(pack_material(Pattern.MATTE, 0x3A342C))
SKIN, HAIR = (int(pack_material(Pattern.MATTE, stand_in)) for stand_in in (1, 2))
LEG_OUT, ARM_OUT = 0.09, 0.225


class Physique(NamedTuple):
    skin: int
    hair: int
    long_hair: bool = False
    coat: bool = False
    bag: bool = False


BUILDS = (
    Physique(0xE0B090, 0x4A3220),
    Physique(0x7A4E34, 0x141210, bag=True),
    Physique(0xE8BEA0, 0xB89050, long_hair=True),
    Physique(0xC08C64, 0x1C1612, long_hair=True, coat=True),
    Physique(0xDCAC8C, 0x9A9894, coat=True),
    Physique(0x5C3A28, 0x141210, long_hair=True),
    Physique(0xD4A478, 0x241A14, bag=True),
)


def _limb(profile: ArrayLike, sides: int, colour: int, joint: ArrayLike, depth: float = 1.0) -> Part:
    """A profile revolved about the Y axis, `depth` times as deep as it is wide."""
    part = lathe(profile, sides, colour)
    return jointed(part if depth == 1 else transform(part, np.diag([depth, 1, 1])), joint)


def _moved(part: Part, x: float = 0.0, z: float = 0.0) -> Part:
    vertices = part.vertices.copy()
    vertices["position"] += (x, 0, z)
    return Part(vertices, part.triangles)


def _both(out: float, *parts: Part) -> list[Part]:
    return [_moved(part, z=side) for part in parts for side in (-out, out)]


def _near_body() -> list[Part]:
    """A limb is one skin across its joints, so that it bends without a gap."""
    shin = [(0.04, ANKLE), (0.06, 0.35), (0.056, KNEE - 0.03)]
    leg = [*shin, (0.064, KNEE + 0.04), (0.088, HIP - 0.06), (0.05, 1.0)]
    arm = [(0.032, 0.88), (0.044, ELBOW - 0.03), (0.046, ELBOW + 0.03), (0.056, SHOULDER - 0.02), (0, 1.46)]
    trunk = [(0.18, 0.95), (0.16, 1.1), (0.19, 1.32), (0.195, SHOULDER), (0.06, 1.49)]
    head = [(0.048, 1.47), (0.046, 1.53), (0.074, 1.57), (0.082, 1.66), (0.06, 1.72)]
    hair = [(0.075, 1.6), (0.09, 1.67), (0.07, 1.74), (0, 1.765)]
    shoe = box((-0.06, 0, -0.045), (0.18, ANKLE, 0.045), SHOE)
    shoe.vertices["position"][shoe.vertices["position"][:, 0] > 0, 1] *= 0.5
    return [
        *_both(LEG_OUT, _limb(leg, 6, SECONDARY, np.repeat([Joint.SHIN, Joint.THIGH], 18))),
        *_both(LEG_OUT, jointed(shoe, Joint.FOOT)),
        *_both(ARM_OUT, _limb(arm, 5, PRIMARY, np.repeat([Joint.FOREARM, Joint.UPPER_ARM], [10, 15]))),
        *_both(ARM_OUT, _limb([(0, 0.75), (0.036, 0.82), (0.024, 0.89)], 4, SKIN, Joint.FOREARM)),
        _limb([(0, 0.82), (0.17, 0.86), (0.172, 0.96)], 8, SECONDARY, Joint.TRUNK, 0.62),
        _limb(trunk, 8, PRIMARY, Joint.TRUNK, 0.62),
        _moved(_limb(head, 8, SKIN, Joint.TRUNK, 1.15), x=0.016),
        _moved(_limb(hair, 8, HAIR, Joint.TRUNK, 1.12), x=-0.006),
    ]


def _middle_body() -> list[Part]:
    leg = [(0.055, 0), (0.068, KNEE), (0.098, HIP + 0.04)]
    arm = [(0.035, 0.8), (0.052, ELBOW), (0.06, SHOULDER + 0.02)]
    return [
        *_both(LEG_OUT, _limb(leg, 4, SECONDARY, np.repeat([Joint.SHIN, Joint.THIGH], [4, 8]))),
        *_both(ARM_OUT, _limb(arm, 3, PRIMARY, np.repeat([Joint.FOREARM, Joint.UPPER_ARM], [3, 6]))),
        _limb([(0.18, 0.88), (0.21, SHOULDER), (0, 1.52)], 6, PRIMARY, Joint.TRUNK, 0.62),
        _limb([(0.04, 1.48), (0.1, 1.66)], 4, SKIN, Joint.TRUNK),
        _limb([(0.1, 1.66), (0.08, 1.74), (0, 1.765)], 4, HAIR, Joint.TRUNK),
    ]


def _far_body() -> list[Part]:
    return [
        *_both(LEG_OUT, _limb([(0, 0), (0.15, HIP)], 3, SECONDARY, Joint.THIGH)),
        _limb([(0.22, 0.86), (0.26, 1.47)], 4, PRIMARY, Joint.TRUNK, 0.7),
        _limb([(0.13, 1.45), (0, 1.8)], 3, SKIN, Joint.TRUNK),
    ]


def _extras() -> dict[str, Part]:
    """The optional parts, by the name of the `Physique` field that asks for each."""
    locks = _limb([(0.085, 1.4), (0.092, 1.6), (0.07, 1.7)], 5, HAIR, Joint.TRUNK, 0.85)
    return {
        "long_hair": _moved(locks, x=-0.045),
        "coat": _limb([(0.21, 0.8), (0.17, 1.08)], 8, PRIMARY, Joint.TRUNK, 0.75),
        "bag": jointed(box((-0.25, 1.02, -0.13), (-0.1, 1.4, 0.13), BAG, without="+x"), Joint.TRUNK),
    }


def _coloured(meshes: Meshes, build: Physique) -> Meshes:
    vertices = meshes.vertices.copy()
    for stand_in, colour in ((SKIN, build.skin), (HAIR, build.hair)):
        vertices["material"][vertices["material"] == stand_in] = pack_material(Pattern.MATTE, colour)
    return Meshes(vertices, meshes.indices, meshes.table)


@cache
def figure_levels() -> list[Level]:
    """Each level has a mesh for each of BUILDS."""
    body, extras = combine(_near_body()), _extras()
    near = [
        fit([body, *(part for name, part in extras.items() if getattr(build, name))], FIGURE_BOX)
        for build in BUILDS
    ]
    farther = ([fit(parts, FIGURE_BOX)] * len(BUILDS) for parts in (_middle_body(), _far_body()))
    return [
        Level(Meshes.join(list(map(_coloured, meshes, BUILDS))), until)
        for meshes, until in zip((near, *farther), UNTIL, strict=True)
    ]


def figures(ids: NDArray[np.uint32]) -> NDArray[np.void]:
    """An instance for each person, standing at the origin."""
    clothes = np.stack([choose(ids, "top", TOPS), choose(ids, "trousers", TROUSERS)], axis=1)
    return place(
        np.zeros((len(ids), 3)),
        size=uniform(ids, "stature", *SCALES)[:, None] * FIGURE_BOX,
        mesh=derive(ids, "build") % len(BUILDS),
        material=pack_material(Pattern.MATTE, clothes),
        id=ids,
        label=Label.PERSON,
    )
