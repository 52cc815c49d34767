"""Every key of a scene. Validation, the JSON Schema and the reference in docs/scenes.md all come from here.

Stored scenes must open in later releases: add keys, but never rename one or narrow what it allows.
"""

import datetime
import difflib
import zoneinfo
from functools import cache
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, field

from vkcity.errors import InputError
from vkcity.scene.fields import Files, Text, doc, listed
from vkcity.scene.keyframes import CameraPath, Keyframe
from vkcity.scene.materials import TEXTURE_KEYS, FacadeSettings, MaterialSettings, check_names
from vkcity.scene.objects import NamedObject
from vkcity.scene.optics import NEEDING_SAMPLES, CameraSettings
from vkcity.scene.particles import Emitter, Weather
from vkcity.scene.planets import Planet, check_system
from vkcity.scene.terrain import MOST_SURFACES, Surface
from vkcity.scene.traffic import TrafficSettings
from vkcity.scene.views import Latitude, Longitude, NamedView, ViewSettings

MAX_BUILDINGS = 4_000_000
MOST_RELIEF = 1_000
MOST_SAMPLES = 1024
# In a city of more buildings than this, or an endless one, `traffic.radius` is at most WIDEST_PLANNED metres,
# because all the streets within it are made at the start.
MOST_PLANNED_WHOLE, WIDEST_PLANNED = 250_000, 6_000
PATH_KEYS = (
    *("city.footprints", "city.elevation", "city.boxes", "models.NAME"),
    *("traffic.car_model", "traffic.person_model", "emitters.NAME.sprite", "objects.NAME.model"),
    *(f"materials.NAME.{key}" for key in TEXTURE_KEYS),
)
YEARS = range(1900, 2201)  # Those for which the sun's position is known to be right.
ONE_SOURCE = "a scene is built from only one"

ModelFile = Annotated[Text, doc("A glTF file to draw for this kind of object, such as `sofa`.")]


class Table(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A table of a scene file."""


class CitySettings(Table, frozen=True):
    """What stands in the world: a generated city, a map's buildings, or bare boxes."""

    buildings: Annotated[
        int, doc("How many buildings to generate. Maps and boxes ignore it.", ge=1, le=MAX_BUILDINGS)
    ] = 15_000
    endless: Annotated[bool, doc("Generate a city with no edge instead, and so no ring of hills.")] = False
    relief: Annotated[
        float,
        doc(
            "Metres from a generated city's river up to its top, if its streets can climb so far. 0 is flat.",
            ge=0,
            le=MOST_RELIEF,
        ),
    ] = 0.0
    footprints: Annotated[
        Files | None,
        doc(
            "A map's file to build from instead. In a list, later buildings replace those that they overlap."
        ),
    ] = None
    layer: Annotated[
        Text | None, doc("The layer that holds a map's buildings, where its file leaves that in doubt.")
    ] = None
    height_field: Annotated[Text, doc("The property that holds a map's heights.")] = "height"
    height_unit: Annotated[
        Literal["m", "metres", "meters", "ft", "feet"], doc("The unit of a map's heights that name none.")
    ] = "m"
    crs: Annotated[
        Text | None, doc("A map's coordinate system, such as `EPSG:2263`, where the file does not name it.")
    ] = None
    origin: Annotated[
        tuple[Longitude, Latitude] | None,
        doc("Where x = z = 0 is on Earth. A map's is by default its middle, rounded to 0.01°."),
    ] = None
    elevation: Annotated[
        Files | None, doc("A GeoTIFF or SRTM file, or a list of tiles, with the heights of a map's ground.")
    ] = None
    elevation_unit: Annotated[
        Literal["m", "metres", "meters", "ft", "feet"] | None,
        doc("The unit of those heights, where the file does not name it."),
    ] = None
    colour_by: Annotated[
        Text | None, doc("A property of a map's buildings to colour them by. Pictures get a legend.")
    ] = None
    boxes: Annotated[
        Text | None, doc("An `.npy` array of N x 6 (min xyz, max xyz) to draw instead, with no ground.")
    ] = None
    particles: Annotated[
        bool, doc("Smoke from a generated city's chimneys, steam from its drains, and fountains.")
    ] = True
    hills: Annotated[bool, doc("A ring of hills on a generated city's horizon.")] = True
    countryside: Annotated[
        bool | None, doc("Invent fields round the town. Left unset, a cut from a city has more city there.")
    ] = None

    def __post_init__(self) -> None:
        if self.footprints and self.boxes:
            raise ValueError(f"footprints and boxes are both set, and {ONE_SOURCE}.")
        if self.elevation and not self.footprints:
            raise ValueError("elevation is set without footprints, and only a map stands on real ground.")
        if self.colour_by and not self.footprints:
            raise ValueError(
                "colour_by is set without footprints, and only a map's buildings have properties."
            )
        if self.relief and not self.is_generated:
            raise ValueError("relief is set with footprints or boxes. A map takes its hills from elevation.")
        if self.endless and not self.is_generated:
            raise ValueError(
                "endless is set with footprints or boxes, and only a generated city can be endless."
            )

    @property
    def elevation_files(self) -> tuple[str, ...]:
        return listed(self.elevation)

    @property
    def map_files(self) -> tuple[str, ...]:
        return listed(self.footprints)

    @property
    def is_generated(self) -> bool:
        return not self.boxes and not self.footprints


class Landmark(Table, frozen=True):
    """An office tower in a generated city. The views `room` and `window` show it, and the tour goes in."""

    floors: Annotated[
        int, doc("Its storeys; under 2 for no tower. Others keep to half as many, or 8.", ge=0, le=100)
    ] = 0
    width: Annotated[float, doc("Metres along the street, if its lot allows.", ge=24, le=70)] = 50.0
    depth: Annotated[float, doc("Metres from front to back, if its lot allows.", ge=24, le=64)] = 34.0


class InteriorSettings(Table, frozen=True):
    """The rooms and furniture behind the windows."""

    radius: Annotated[
        float, doc("Floors within this many metres have real panes and rooms. 0 for none.", ge=0, le=60)
    ] = 40.0
    memory: Annotated[
        int, doc("MiB of GPU memory in which objects stay after they leave sight.", ge=1, le=32)
    ] = 8


class SkySettings(Table, frozen=True):
    """The sun, the sky and the lights that come on at dusk."""

    hour: Annotated[float, doc("The time of day: 21.5 is half past nine.", ge=0, le=24)] = 15.5
    date: Annotated[
        datetime.date | None, doc("The day of the sun's path. Left unset, a map has the March equinox.")
    ] = None
    timezone: Annotated[
        Text | None, doc("The IANA zone of `hour`, such as `Europe/Helsinki`. Left unset, a map's own.")
    ] = None

    def __post_init__(self) -> None:
        if self.date and self.date.year not in YEARS:
            raise ValueError(f"date must be in the years {YEARS[0]} to {YEARS[-1]}, not {self.date}.")
        if self.timezone:
            msgspec.structs.force_setattr(self, "timezone", _zone_named(self.timezone))


@cache
def _zone_named(name: str) -> str:
    """IANA's own spelling of a zone's name, which may be in any letter case and have spaces."""
    # "localtime" is not IANA's, and would give each machine a different sun.
    zones = {zone.lower(): zone for zone in sorted(zoneinfo.available_timezones() - {"localtime"})}
    if zone := zones.get(typed := "_".join(name.lower().split())):
        return zone
    zones |= {key.rpartition("/")[2]: zone for key, zone in zones.items()}
    close = difflib.get_close_matches(typed, zones, n=1, cutoff=0.75)
    # An offset is no misspelling, and the nearest name, such as Etc/GMT+2, has the opposite sign.
    guess = f" Did you mean {zones[close[0]]}?" if close and not any(map(str.isdigit, name)) else ""
    raise ValueError(f"timezone must be an IANA name, such as Europe/Helsinki, not {name!r}.{guess}")


class Render(Table, frozen=True):
    """How the world is drawn."""

    quality: Annotated[
        Literal["high", "low"], doc("`low` is faster. Left unset, the window picks it by the device's speed.")
    ] = "high"
    samples: Annotated[
        int,
        doc(
            "Samples a pixel, for a still. Each is drawn as a frame. The window draws one.",
            ge=1,
            le=MOST_SAMPLES,
        ),
    ] = 1
    exposure: Annotated[float, doc("Stops above the default: 1 doubles the light.", ge=-10, le=10)] = 0.0
    window_scale: Annotated[
        Annotated[float, Meta(ge=0.1, le=1)] | None,
        doc("The share of each side that the window renders. Left unset, it follows the speed."),
    ] = None
    detail: Annotated[float, doc("Each level of detail lasts this many times as far.", ge=0.25, le=64)] = 1.0
    shading: Annotated[
        Literal["full", "flat"], doc("`flat` is a massing model with sunlit faces and no effects.")
    ] = "full"
    culling: Annotated[
        Literal["occlusion", "frustum", "none"],
        doc("What is left undrawn. It changes the speed and not the picture."),
    ] = "occlusion"
    shadow_cache: Annotated[bool, doc("Keep shadow maps between frames. `false` shows what that saves.")] = (
        True
    )
    shadow_lights: Annotated[
        int, doc("How many of the best-ranked lights get a shadow map.", ge=0, le=256)
    ] = 64
    light_clusters: Annotated[
        bool, doc("Bin lights into clusters. `false` tries a floor's every light at each pixel.")
    ] = True
    show: Annotated[
        Literal["picture", "clusters"],
        doc("`clusters` colours each pixel by how many lights its cluster lists."),
    ] = "picture"
    trim_particles: Annotated[
        bool, doc("Draw particles as polygons and not quads. `false` shows what that saves.")
    ] = True
    drop_buried: Annotated[
        bool, doc("Drop terrain's triangles inside other surfaces. `false` shows what that saves.")
    ] = True
    cull_triangles: Annotated[
        bool, doc("Cull clusters and triangles within a mesh too. `false` shows what that saves.")
    ] = True


class Scene(Table, frozen=True):
    """A world and how to draw it. Every key has a default, so an empty file is a scene."""

    seed: Annotated[int, doc("Decides the whole world.")] = 0
    city: CitySettings = CitySettings()
    sky: SkySettings = SkySettings()
    render: Render = Render()
    camera: CameraSettings = CameraSettings()
    # Those that are wholly in metres become `Camera`s.
    views: Annotated[dict[str, NamedView], doc("Named cameras. The first is the scene's default view.")] = (
        field(default_factory=dict)
    )
    interiors: InteriorSettings = InteriorSettings()
    landmark: Landmark = Landmark()
    models: Annotated[dict[str, ModelFile], doc("Your own models for kinds of furniture.")] = field(
        default_factory=dict
    )
    objects: Annotated[dict[str, NamedObject], doc("Your own models, each at a place in the world.")] = field(
        default_factory=dict
    )
    materials: Annotated[
        dict[str, MaterialSettings], doc("Your own materials, for a city's surfaces and for `facades`.")
    ] = field(default_factory=dict)
    facades: Annotated[dict[str, FacadeSettings], doc("Your own styles for a city's buildings.")] = field(
        default_factory=dict
    )
    planets: Annotated[
        dict[str, Planet], doc("Planets and moons, in place of a city. The tour lands on the first.")
    ] = field(default_factory=dict)
    weather: Weather = Weather()
    emitters: Annotated[dict[str, Emitter], doc("Named sources of particles.")] = field(default_factory=dict)
    terrain: Annotated[dict[str, Surface], doc("Surfaces made of shapes and noise, in place of a city.")] = (
        field(default_factory=dict)
    )
    traffic: TrafficSettings = TrafficSettings()
    keyframes: Annotated[
        dict[str, Keyframe], doc("Cameras with times. A path through them replaces the tour.")
    ] = field(default_factory=dict)

    def world_part(self) -> "Scene":
        """The scene without its objects and how it is drawn. Scenes equal in it can share a world."""
        return msgspec.structs.replace(
            self, sky=SkySettings(), render=Render(), camera=CameraSettings(), objects={}
        )

    def __post_init__(self) -> None:
        check_system(self.planets)
        self._check_restyling()
        for key, effect in NEEDING_SAMPLES.items():
            if getattr(self.camera, key) and self.render.samples == 1:
                raise InputError(f"camera.{key} is set, and {effect} needs render.samples, such as 64.")
        views = {name: v.simplest() if isinstance(v, ViewSettings) else v for name, v in self.views.items()}
        msgspec.structs.force_setattr(self, "views", views)
        if self.city.origin and self.planets:
            raise InputError("city.origin is set with planets, and only a city or terrain lies on Earth.")
        if self.keyframes:
            CameraPath(self.keyframes)
        if self.terrain and (self.planets or self.city.footprints or self.city.boxes):
            raise InputError(f"terrain is set with planets, a map or boxes, and {ONE_SOURCE}.")
        is_large = self.city.endless or self.city.buildings > MOST_PLANNED_WHOLE
        if is_large and self.traffic.radius > WIDEST_PLANNED:
            raise InputError(
                f"traffic.radius is at most {WIDEST_PLANNED:,} in a city of over {MOST_PLANNED_WHOLE:,} "
                "buildings. Beyond it, traffic runs on timetables."
            )
        if self.city.endless and (self.terrain or self.planets):
            raise InputError(f"city.endless is set with terrain or planets, and {ONE_SOURCE}.")
        if self.planets and (self.emitters or self.weather.kind != "clear"):
            raise InputError("planets is set with emitters or weather, which need a city or terrain.")
        if self.planets and self.objects:
            raise InputError("planets is set with objects, which need a city or terrain.")
        if self.planets and (self.sky.date or self.sky.timezone):
            raise InputError("planets is set with sky.date or sky.timezone, which are for the Earth's sun.")
        if len(self.terrain) > MOST_SURFACES:
            raise InputError(f"terrain has {len(self.terrain)} surfaces, and the limit is {MOST_SURFACES}.")

    def _check_restyling(self) -> None:
        check_names(self.materials, self.facades)
        if (self.materials or self.facades) and (self.terrain or self.planets or self.city.boxes):
            raise InputError(
                "materials or facades is set with terrain, planets or boxes, and they restyle a city."
            )
        for name, facade in self.facades.items() if self.city.is_generated else ():
            if facade.property:
                raise InputError(
                    f"facades.{name}.property is set, and only a map's buildings have properties."
                )
            if odd := [each for each in listed(facade.ids) if not str(each).isdecimal()]:
                raise InputError(
                    f"facades.{name}.ids has {odd[0]!r}. A generated city's ids are whole numbers."
                )
