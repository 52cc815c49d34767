"""The lights near the eye. Until it comes near a building or a lit street, they allocate nothing."""

from typing import TYPE_CHECKING

import numpy as np

from vkcity.arrays import Floats, Records
from vkcity.gpu.resources import Buffer
from vkcity.render.context import FrameContext
from vkcity.render.dirty_regions import DirtyRegions
from vkcity.render.features.lights.casters import TrackedBatches
from vkcity.render.features.lights.cells import CELL_REACH, cell_centre
from vkcity.render.features.lights.layouts import LAMP_CEILING, MAP_SIZES
from vkcity.render.features.lights.mirrors import in_sight
from vkcity.render.features.lights.ranking import CANDIDATE
from vkcity.render.features.lights.shadow_maps import ShadowAtlas
from vkcity.render.features.lights.streets import StreetLamps
from vkcity.render.features.lights.tables import LightTables
from vkcity.render.gpu_scene import GpuScene
from vkcity.render.page import Capacity, Page
from vkcity.scene.settings import Render
from vkcity.world.world import World

if TYPE_CHECKING:
    from vkcity.render.features.lights.rooms import RoomLights
    from vkcity.world.lighting.shadowing import Mirror

CASTER_ROOM = Capacity(instances=1 << 14, vertices=1 << 18, indices=1 << 19, meshes=1 << 11, regions=1 << 11)


class ResidentLights:
    """Each part is made when first needed and then kept, since adding one rebuilds the frame's passes."""

    def __init__(self, world: World, scene: GpuScene) -> None:
        self._world, self._scene = world, scene
        self.tables: LightTables | None = None
        self.rooms: RoomLights | None = None
        self.street: StreetLamps | None = None
        self.casters: TrackedBatches | None = None
        self._atlases: dict[tuple[int, int], ShadowAtlas] = {}
        self.candidates: Records = np.zeros(0, CANDIDATE)  # A new array whenever they change.
        self.mirrors: list[Mirror] = []  # Those that reflect in this frame.
        self.has_mirrors = self.has_lamps = False
        self.lamps_shine = False  # Near the eye, in this frame.
        self.altitude = np.inf  # Of the eye, while the street lamps are on.
        self.near_heights = (0.0, 1.0)  # The bottom and the top of the floors that have casters.
        self.still_changed = self.moving_changed = False  # Since the sun's near layers were drawn.
        self._goal: object = None
        self._settled, self.light_count = True, 0
        self._mirrors_for: object = None
        self._any_mirrors = False

    @property
    def variant(self) -> tuple:
        """Passes are good for as long as this stays the same."""
        return self.rooms, self.street, self.has_mirrors, self.has_lamps, self.buffers

    @property
    def buffers(self) -> list[Buffer]:
        tables = self.tables.bindings.values() if self.tables else ()
        return [*tables, *(self.casters.page.buffers if self.casters else ())]

    @property
    def gpu_bytes(self) -> int:
        images = (image for atlas in self._atlases.values() for image in atlas.images)
        return sum(resource.allocation.size for resource in (*self.buffers, *images))

    @property
    def atlas(self) -> ShadowAtlas | None:
        """The one in use, once there is one."""
        return next(iter(self._atlases.values()), None)

    def follow_moved(self, dirty: DirtyRegions) -> None:
        """Invalidate the maps that moving instances changed. The GPU finds those that traffic did."""
        self.moving_changed |= bool(dirty.moved) or dirty.traffic_moved
        for atlas in self._atlases.values():
            for moved in dirty.moved if atlas.pool.states.any() else ():
                atlas.pool.changed(*moved())
            if dirty.traffic_moved and atlas.has_dynamic_casters:
                atlas.pool.mark_outdoors_unverified()

    def atlas_for(self, settings: Render) -> ShadowAtlas:
        key = settings.shadow_lights, MAP_SIZES[settings.quality]
        if key not in self._atlases:
            self._atlases[key] = ShadowAtlas(self._scene.device, *key, settings.quality == "high")
        return self._atlases[key]

    def keep_only(self, atlas: ShadowAtlas) -> None:
        for key in [key for key, other in self._atlases.items() if other is not atlas]:
            self._atlases.pop(key).close()

    def stream(self, context: FrameContext) -> bool:
        eye, is_dark = context.camera.eye, context.lamps_on and bool(self._scene.pools)
        self.altitude = context.altitude if is_dark else np.inf
        self.lamps_shine = self.altitude < LAMP_CEILING
        self.has_lamps = self.lamps_shine or (is_dark and bool(self.street))
        if self._follow_street(eye) | self._follow_rooms(context):
            self._gather()
        self._find_mirrors(context)
        return self._settled

    def open_tables(self) -> LightTables:
        self.tables = self.tables or LightTables(self._scene.device)
        return self.tables

    def _follow_street(self, eye: tuple[float, ...]) -> bool:
        if self.has_lamps and not self.street:
            self.street = StreetLamps(self.open_tables(), self._scene)
        return bool(self.street and self.street.follow(eye if self.lamps_shine else None))

    def _follow_rooms(self, context: FrameContext) -> bool:
        """Load the lights of the floors near the eye. Returns whether anything changed."""
        interiors, night = self._world.interiors, context.time_of_day.is_night
        if not interiors or not interiors.radius:
            return False
        centre = cell_centre(context.camera.eye)
        if (goal := (centre, night, context.edits)) != self._goal:
            self._goal = goal
            # New passes stall a frame, so with a budget they are added at once, before the camera moves.
            if not self.rooms and (
                context.is_budgeted or interiors.nearby(centre, interiors.radius + CELL_REACH)
            ):
                from vkcity.render.features.lights.rooms import RoomLights

                page = Page(self._scene.device, first_slot=0, materials=self._scene.materials)
                page.reserve(CASTER_ROOM)
                self.casters = TrackedBatches(page, self._floor_changed)
                self.rooms = RoomLights(interiors, self.open_tables(), self.casters)
            if self.rooms:
                self.rooms.aim(centre, night)
                self._settled = False
        if self._settled or not self.rooms or not self.casters:
            return False
        self._settled = self.rooms.work(context.deadline)
        self.casters.page.commit()
        return True

    def _floor_changed(self, low: Floats, high: Floats) -> None:
        self.still_changed = True
        for atlas in self._atlases.values():
            atlas.pool.rebuilt(low, high)

    def _gather(self) -> None:
        storeys = list(self.rooms.storeys.values()) if self.rooms else []
        parts = [storey.candidates for storey in storeys if len(storey.candidates)]
        street = [self.street.candidates] if self.street else []
        if (data := b"".join(part.tobytes() for part in parts + street)) or len(self.candidates):
            self.candidates = np.frombuffer(data, CANDIDATE)
        self.light_count = sum(storey.light_count for storey in storeys) + sum(map(len, street))
        self._mirrors_for, self._any_mirrors = None, any(storey.mirrors for storey in storeys)
        self.near_heights = self.rooms.near_heights() if self.rooms else self.near_heights

    def _find_mirrors(self, context: FrameContext) -> None:
        if not self._any_mirrors:
            self.mirrors = []
        elif self.rooms and context.camera != self._mirrors_for:
            self._mirrors_for = context.camera
            self.mirrors = in_sight(self.rooms.mirrors_about(context.camera.eye), context.camera)
            self.has_mirrors |= bool(self.mirrors)

    def close(self) -> None:
        for atlas in self._atlases.values():
            atlas.close()
        if self.tables:
            self.tables.close()
        if self.casters:
            self.casters.page.close()
