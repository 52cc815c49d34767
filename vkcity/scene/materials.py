"""The keys of a scene's own materials and facade styles."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Annotated, Literal, get_args

import msgspec
from msgspec import Meta

from vkcity.errors import InputError
from vkcity.scene.fields import Text, check_colours, doc, listed

MOST_FACADES = 32
Wall = Literal["brick", "stone", "concrete", "ribbon", "curtain", "plaster", "cladding"]
WALLS: tuple[str, ...] = get_args(Wall)
# The built-in surfaces that a material of the same name restyles. Later ones override `roofs`.
SURFACES = ("road", "pavement", "path", "car_park", "grass", "roofs", "flat_roofs", "pitched_roofs", *WALLS)
USES = ("offices", "flats", "houses", "storage")
TEXTURE_KEYS = tuple(
    f"{name}_texture" for name in ["colour", "normal", "roughness", "metallic", "emission", "occlusion"]
)

Share = Annotated[float, Meta(ge=0, le=1)]
Length = Annotated[float, Meta(ge=0.01, le=1000)]
Height = Annotated[float, Meta(ge=0, le=10_000)]


class MaterialSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What a surface is made of. It restyles the built-in surface of its name, or is a facade's `wall`."""

    colour: Annotated[
        Text | None, doc("As `#rrggbb`. It tints a `colour_texture`. With neither, a surface keeps its own.")
    ] = None
    roughness: Annotated[
        Share | None, doc("From polished to matt. Left unset it is 0.9, or what its texture says.")
    ] = None
    metallic: Annotated[
        Share | None, doc("1 for bare metal. Left unset it is 0, or what its texture says.")
    ] = None
    clear_coat: Annotated[Share, doc("1 for a glaze or a varnish over it.")] = 0.0
    emission: Annotated[
        Annotated[float, Meta(ge=0, le=100)] | None,
        doc("Its glow: 1 is about a lit window, and is the default with an emission colour or texture."),
    ] = None
    emission_colour: Annotated[
        Text | None, doc("Of that glow. Left unset, its texture's, or else `colour`.")
    ] = None
    colour_texture: Annotated[Text | None, doc("A picture of it, which repeats.")] = None
    normal_texture: Annotated[
        Text | None, doc("Its bumps, as a normal map in which green is up (OpenGL).")
    ] = None
    roughness_texture: Annotated[Text | None, doc("White where it is matt.")] = None
    metallic_texture: Annotated[Text | None, doc("White where it is metal.")] = None
    emission_texture: Annotated[Text | None, doc("Its glow.")] = None
    occlusion_texture: Annotated[Text | None, doc("Dark in hollows that the sky hardly reaches.")] = None
    size: Annotated[
        Length | Annotated[tuple[Length, ...], Meta(min_length=2, max_length=2)],
        doc("The metres that its pictures span. With only a width, they keep their shape."),
    ] = 1.0
    rotation: Annotated[float, doc("Degrees by which its pictures are turned.", ge=-360, le=360)] = 0.0
    normal_strength: Annotated[float, doc("Deepens or flattens its bumps.", ge=0, le=10)] = 1.0

    def __post_init__(self) -> None:
        check_colours(self, ("colour", "emission_colour"))


class FacadeSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A style of facade, and the buildings that get it: those that meet all of its conditions."""

    base: Annotated[Wall, doc("The built-in facade that gives whatever is left unset.")] = "plaster"
    wall: Annotated[Text | None, doc("The name of one of the scene's `materials`.")] = None
    bay_width: Annotated[
        Annotated[float, Meta(ge=1.6, le=6)] | None,
        doc("Metres from one window to the next, as nearly as whole bays fill each wall."),
    ] = None
    floor_height: Annotated[
        Annotated[float, Meta(ge=2.6, le=6)] | None, doc("Metres from floor to floor.")
    ] = None
    window_width: Annotated[Annotated[float, Meta(ge=0.2, le=0.95)] | None, doc("As a share of the bay.")] = (
        None
    )
    window_sill: Annotated[
        Annotated[float, Meta(ge=0.05, le=0.7)] | None, doc("Where a window starts, as a share of the floor.")
    ] = None
    window_head: Annotated[Annotated[float, Meta(ge=0.4, le=0.9)] | None, doc("Where it ends, likewise.")] = (
        None
    )
    window_bars: Annotated[
        Literal["none", "mullion", "cross"] | None,
        doc("What divides a window, unless the base is `curtain`."),
    ] = None
    frame_colour: Annotated[Text | None, doc("Of the windows' frames, as `#rrggbb`.")] = None
    glass_colour: Annotated[Text | None, doc("The tint of the glass's reflection.")] = None
    glass_reflectance: Annotated[
        Share | None, doc("What the glass reflects head on: 0.1 is clear, and 0.6 a mirror. A tint's is 0.3.")
    ] = None
    share: Annotated[Share, doc("Of the buildings that meet its conditions, the share that get it.")] = 1.0
    use: Annotated[
        Text | Annotated[tuple[Text, ...], Meta(min_length=1)] | None,
        doc(f"Only buildings of these uses: {', '.join(f'`{each}`' for each in USES)}."),
    ] = None
    min_height: Annotated[Height | None, doc("Only buildings at least this many metres high.")] = None
    max_height: Annotated[Height | None, doc("Only buildings lower than this.")] = None
    ids: Annotated[
        Text | int | Annotated[tuple[Text | int, ...], Meta(min_length=1)] | None,
        doc("Only these buildings: by a map's ids, such as `way/123`, or by instance id."),
    ] = None
    property: Annotated[Text | None, doc("Only a map's buildings that have this property,")] = None
    values: Annotated[
        Text | float | bool | Annotated[tuple[Text | float | bool, ...], Meta(min_length=1)] | None,
        doc("with one of these values."),
    ] = None

    def __post_init__(self) -> None:
        check_colours(self, ("frame_colour", "glass_colour"))
        for use in listed(self.use):
            if use.lower() not in USES:
                raise ValueError(f"use must be {', '.join(USES[:-1])} or {USES[-1]}, not {use!r}.")
        if self.values is not None and not self.property:
            raise ValueError("values is set without property, which names what has those values.")
        if self.max_height is not None and self.max_height <= (self.min_height or 0):
            raise ValueError("max_height must be over min_height, or no building is chosen.")


def check_names(materials: Mapping[str, MaterialSettings], facades: Mapping[str, FacadeSettings]) -> None:
    """Each wall must be a material, and each material must have a use, so that no misspelling passes."""
    if len(facades) > MOST_FACADES:
        raise InputError(f"facades has {len(facades)} styles, and the limit is {MOST_FACADES}.")
    for name, facade in facades.items():
        if facade.wall and facade.wall not in materials:
            advice = f' For the built-in one, set base = "{facade.wall}".' if facade.wall in WALLS else ""
            advice = advice or _guess(facade.wall, [*materials])
            raise InputError(f"facades.{name}.wall is {facade.wall!r}, which is no material.{advice}")
    used = {*SURFACES, *(facade.wall for facade in facades.values())}
    for name in materials:
        if name not in used:
            raise InputError(
                f"Nothing is made of materials.{name}.{_guess(name, [*SURFACES])} Make it a facade's wall, "
                f"or name it after a built-in surface: {', '.join(SURFACES)}."
            )


def _guess(name: str, known: list[str]) -> str:
    close = get_close_matches(name.lower(), known, n=1, cutoff=0.7)
    return f" Did you mean {close[0]}?" if close else ""
