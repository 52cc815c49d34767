"""Every key of a scene. Validation, the JSON Schema and the reference in docs/scenes.md all come from here.

Stored scenes must open in later releases: add keys, but never rename one or narrow what it allows.
"""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from vkcity.errors import InputError
from vkcity.scene.camera import Camera
from vkcity.scene.keyframes import CameraPath, Keyframe
from vkcity.scene.particles import Emitter, Weather
from vkcity.scene.planets import Planet, check_system
from vkcity.scene.terrain import MOST_SURFACES, Surface
from vkcity.scene.traffic import TrafficSettings

MAX_BUILDINGS = 4_000_000
MOST_STEPPED_WHOLE, WIDEST_STEPPED = (
    250_000,
    6_000,
)  # Buildings, and metres: all within it is made at the start.
PATH_KEYS = (
    "city.footprints",
    "city.boxes",
    "models.NAME",
    "traffic.car_model",
    "traffic.person_model",
    "emitters.NAME.sprite",
)

Text = Annotated[str, Meta(min_length=1)]


class Table(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A table of a scene file."""


class CitySettings(Table, frozen=True):
    """What stands in the world: a generated city, a map's buildings, or bare boxes."""

    buildings: Annotated[
        int,
        Meta(ge=1, le=MAX_BUILDINGS, description="How many buildings to generate. Maps and boxes ignore it."),
    ] = 15_000
    endless: Annotated[bool, Meta(description="Generate a city with no edge instead, and so no hills.")] = (
        False
    )
    footprints: Annotated[
        Text | None, Meta(description="An OpenStreetMap or GeoJSON file to build from instead.")
    ] = None
    height_field: Annotated[Text, Meta(description="The property that holds a map's heights.")] = "height"
    height_unit: Annotated[
        Literal["m", "metres", "meters", "ft", "feet"],
        Meta(description="The unit of a map's heights that name none."),
    ] = "m"
    crs: Annotated[
        Text | None,
        Meta(description="A map's coordinate system, such as `EPSG:2263`, where the file does not name it."),
    ] = None
    boxes: Annotated[
        Text | None,
        Meta(description="An `.npy` array of N x 6 (min xyz, max xyz) to draw instead, with no ground."),
    ] = None
    particles: Annotated[
        bool,
        Meta(description="Smoke from a generated city's chimneys, steam from its drains, and fountains."),
    ] = True
    hills: Annotated[bool, Meta(description="A ring of hills on a generated city's horizon.")] = True

    def __post_init__(self) -> None:
        if self.footprints and self.boxes:
            raise ValueError("footprints and boxes are both set, and a scene is built from only one.")
        if self.endless and not self.is_generated:
            raise ValueError(
                "endless is set with footprints or boxes, and only a generated city can be endless."
            )

    @property
    def is_generated(self) -> bool:
        return not self.boxes and not self.footprints


class Landmark(Table, frozen=True):
    """An office tower in a generated city. The views `room` and `window` show it, and the tour goes in."""

    floors: Annotated[
        int,
        Meta(
            ge=0, le=100, description="Its storeys; under 2 for no tower. Others keep to half as many, or 8."
        ),
    ] = 0
    width: Annotated[float, Meta(ge=24, le=70, description="Metres along the street, if its lot allows.")] = (
        50.0
    )
    depth: Annotated[
        float, Meta(ge=24, le=64, description="Metres from front to back, if its lot allows.")
    ] = 34.0


class InteriorSettings(Table, frozen=True):
    """The rooms and furniture behind the windows."""

    radius: Annotated[
        float,
        Meta(
            ge=0, le=60, description="Floors within this many metres have real panes and rooms. 0 for none."
        ),
    ] = 40.0
    memory: Annotated[
        int, Meta(ge=1, le=32, description="MiB of GPU memory in which objects stay after they leave sight.")
    ] = 8


class SkySettings(Table, frozen=True):
    """The sun, the sky and the lights that come on at dusk."""

    hour: Annotated[float, Meta(ge=0, le=24, description="The time of day: 21.5 is half past nine.")] = 15.5


class Render(Table, frozen=True):
    """How the world is drawn."""

    quality: Annotated[
        Literal["high", "low"],
        Meta(description="`low` is faster. Left unset, the window picks it by the device's speed."),
    ] = "high"
    window_scale: Annotated[
        Annotated[float, Meta(ge=0.1, le=1)] | None,
        Meta(description="The share of each side that the window renders. Left unset, it follows the speed."),
    ] = None
    shading: Annotated[
        Literal["full", "flat"],
        Meta(description="`flat` is a massing model with sunlit faces and no effects."),
    ] = "full"
    culling: Annotated[
        Literal["occlusion", "frustum", "none"],
        Meta(description="What is left undrawn. It changes the speed and not the picture."),
    ] = "occlusion"
    shadow_cache: Annotated[
        bool, Meta(description="Keep shadow maps between frames. `false` shows what that saves.")
    ] = True
    shadow_lights: Annotated[
        int, Meta(ge=0, le=256, description="How many of the best-ranked lights get a shadow map.")
    ] = 64
    light_clusters: Annotated[
        bool, Meta(description="Bin lights into clusters. `false` tries a floor's every light at each pixel.")
    ] = True
    show: Annotated[
        Literal["picture", "clusters"],
        Meta(description="`clusters` colours each pixel by how many lights its cluster lists."),
    ] = "picture"
    trim_particles: Annotated[
        bool, Meta(description="Draw particles as polygons and not quads. `false` shows what that saves.")
    ] = True
    drop_buried: Annotated[
        bool,
        Meta(description="Drop terrain's triangles inside other surfaces. `false` shows what that saves."),
    ] = True


class Scene(Table, frozen=True):
    """A world and how to draw it. Every key has a default, so an empty file is a scene."""

    seed: Annotated[int, Meta(description="Decides the whole world.")] = 0
    city: CitySettings = CitySettings()
    sky: SkySettings = SkySettings()
    render: Render = Render()
    views: Annotated[
        dict[str, Camera], Meta(description="Named cameras. The first is the scene's default view.")
    ] = msgspec.field(default_factory=dict)
    interiors: InteriorSettings = InteriorSettings()
    landmark: Landmark = Landmark()
    models: Annotated[
        dict[
            str,
            Annotated[Text, Meta(description="A glTF file to draw for this kind of object, such as `sofa`.")],
        ],
        Meta(description="Your own models for kinds of furniture."),
    ] = msgspec.field(default_factory=dict)
    planets: Annotated[
        dict[str, Planet],
        Meta(description="Planets and moons, in place of a city. The tour lands on the first."),
    ] = msgspec.field(default_factory=dict)
    weather: Weather = Weather()
    emitters: Annotated[dict[str, Emitter], Meta(description="Named sources of particles.")] = msgspec.field(
        default_factory=dict
    )
    terrain: Annotated[
        dict[str, Surface], Meta(description="Surfaces made of shapes and noise, in place of a city.")
    ] = msgspec.field(default_factory=dict)
    traffic: TrafficSettings = TrafficSettings()
    keyframes: Annotated[
        dict[str, Keyframe], Meta(description="Cameras with times. A path through them replaces the tour.")
    ] = msgspec.field(default_factory=dict)

    def world_part(self) -> "Scene":
        """Equal for scenes that one world can serve."""
        return msgspec.structs.replace(self, sky=SkySettings(), render=Render())

    def __post_init__(self) -> None:
        check_system(self.planets)
        if self.keyframes:
            CameraPath(self.keyframes)
        if self.terrain and (self.planets or self.city.footprints or self.city.boxes):
            raise InputError(
                "terrain is set with planets, a map or boxes, and a scene is built from only one."
            )
        if (
            self.city.endless or self.city.buildings > MOST_STEPPED_WHOLE
        ) and self.traffic.radius > WIDEST_STEPPED:
            raise InputError(
                f"traffic.radius is at most {WIDEST_STEPPED:,} in a city of over {MOST_STEPPED_WHOLE:,} "
                "buildings. Beyond it, traffic runs on timetables."
            )
        if self.city.endless and (self.terrain or self.planets):
            raise InputError(
                "city.endless is set with terrain or planets, and a scene is built from only one."
            )
        if self.planets and (self.emitters or self.weather.kind != "clear"):
            raise InputError("planets is set with emitters or weather, which need a city or terrain.")
        if len(self.terrain) > MOST_SURFACES:
            raise InputError(f"terrain has {len(self.terrain)} surfaces, and the limit is {MOST_SURFACES}.")
