"""The lights' passes: binning, stale shadow maps, the sun's near layers, the street and mirrors."""

import numpy as np

from vkcity.gpu.descriptors import Bindings
from vkcity.gpu.drawing import Draw, Target
from vkcity.gpu.graph import groups_for
from vkcity.gpu.pipelines import Constants
from vkcity.gpu.resources import Image, Sampled
from vkcity.gpu.schedule import Run
from vkcity.render.cached_map import DOWN_BASIS, EVERY_LAYER
from vkcity.render.context import FrameContext
from vkcity.render.drawing import SAME_DEPTH, WRITE_DEPTH
from vkcity.render.feature import FrameSetup
from vkcity.render.features.lights.cache_validation import UINT
from vkcity.render.features.lights.layouts import LAMP_DISTANCE, NEAR_SIZES
from vkcity.render.features.lights.mirrors import MirrorPasses
from vkcity.render.features.lights.near_sun import NearSun
from vkcity.render.features.lights.ranking import rank
from vkcity.render.features.lights.resident import ResidentLights
from vkcity.render.features.lights.shadow_maps import MOST_AT_ONCE, LayeredRedraws, Redraws, shadow_words
from vkcity.render.frame_constants import WITH_FRAME
from vkcity.render.gpu_scene import GpuScene
from vkcity.render.targets import HDR

MAPS_ON_A_BUDGET = 16  # The most that a frame with a budget redraws.


class LightPasses:
    """Exists once there are light tables. It adds its first passes before the camera's geometry."""

    def __init__(self, setup: FrameSetup, scene: GpuScene, lighting: ResidentLights) -> None:
        graph, settings = setup.graph, setup.settings
        self._graph, self._scene, self._lighting, self._settings = graph, scene, lighting, settings
        self._record, self._size = setup.constants.record, setup.size
        self.has_stale_maps = False  # Whether a frame with a budget left shadow maps stale.
        self._tables, self._atlas = lighting.open_tables(), lighting.atlas_for(settings)
        self._floors = [lighting.casters.page] if lighting.casters else []
        self._tables.add_binning(graph)
        self._redraws: dict[bool, Redraws | LayeredRedraws] = {}
        self._stale = np.zeros(self._atlas.image.layers, UINT)
        redrawn = graph.values(self._stale)
        self._report = graph.report(redrawn, self._stale.nbytes)
        with graph.section("light shadows"):
            if lighting.rooms and scene.moving and settings.shadow_cache:
                self._redraws[True] = LayeredRedraws(graph, self._atlas, self._floors, scene.moving, redrawn)
            elif lighting.rooms:
                self._redraws[True] = Redraws(graph, self._atlas, self._floors + scene.moving, True, redrawn)
            if lighting.has_lamps:
                pages = scene.outdoors + scene.moving
                self._redraws[False] = Redraws(graph, self._atlas, pages, False, redrawn)
        self._sun = NearSun(graph, scene, self._floors, setup.constants, NEAR_SIZES[settings.quality])
        self._mirrors: MirrorPasses | None = None
        self._ranked_for: tuple = (None, None)
        self.slots = np.zeros(0, np.intp)
        self._lights: list[int] = []
        self._weights = np.zeros(0)
        self._outdoors_shown = self._outdoors_fading = True
        self._bindings: Bindings = {
            **self._tables.bindings,
            **self._sun.bindings,
            "light_shadows": Sampled(self._atlas.image, "compare"),
        }
        self.for_shading: Constants = {
            "HIGH_QUALITY": settings.quality == "high",
            "STREET_LAMPS": lighting.has_lamps,
            "SUNLIT": setup.is_sunlit,
            "CLUSTERED": settings.light_clusters,
            "SHOW_CLUSTERS": settings.show == "clusters",
            "MAP_SIZE": float(self._atlas.map_size),
            "NEAR_SIZE": float(NEAR_SIZES[settings.quality][0]),
            "INTERIOR_RADIUS": float(lighting.rooms.interiors.radius if lighting.rooms else 0),
        }

    def add_street(self, reads: Bindings) -> Bindings:
        """Add the passes that light outdoor pixels by street lamps. Returns the bindings for shading."""
        lighting, graph, reads = self._lighting, self._graph, {**reads, **self._bindings}
        if not lighting.has_lamps:
            return self._bindings
        width, height = groups_for(self._size, 1 if self._settings.quality == "high" else 2)
        image = graph.image((width, height), HDR, storage=True)
        with graph.section("street lights", lambda: self._outdoors_shown):
            marks = Target(graph.image((width, height), "D16_UNORM"))
            mask = Draw(WITH_FRAME, "lights/street_mask", 3, WRITE_DEPTH, reads, self.for_shading)
            graph.render([mask], depth=marks)
            lamps = Draw(WITH_FRAME, "lights/street", 3, SAME_DEPTH, reads, self.for_shading)
            graph.render([lamps], [Target(image, clear=True)], marks)
        with graph.section("street lights", lambda: self._outdoors_fading):
            graph.render([], [Target(image, clear=True)])
        return {**self._bindings, "street_light": Sampled(image)}

    def add_mirrors(self, reads: Bindings, constants: Constants, picture: Image) -> None:
        if self._lighting.has_mirrors:
            pages, constants = self._floors + self._scene.moving, {**constants, **self.for_shading}
            self._mirrors = MirrorPasses(self._graph, pages, reads, constants, picture)

    def update(self, context: FrameContext) -> None:
        lighting, is_cached = self._lighting, self._settings.shadow_cache
        self._tables.start_frame()
        if context.dirty:
            self._follow_streaming(context)
        self._update_maps(context)
        shown = lighting.lamps_shine
        self._outdoors_fading, self._outdoors_shown = self._outdoors_shown and not shown, shown
        if lighting.street and lighting.lamps_shine:
            east, south = np.subtract(context.camera.eye[::2], lighting.street.centre)
            self._record["eye_in_street"] = east, lighting.altitude, south
        self._sun.forget(lighting.still_changed or not is_cached, lighting.moving_changed or not is_cached)
        lighting.still_changed = lighting.moving_changed = False
        self._sun.update(context, context.is_sunlit, lighting.near_heights)
        if self._mirrors:
            self._mirrors.update(context.camera, context.sample.shift, lighting.mirrors)

    def count_redrawn(self, run: Run) -> int:
        is_redrawn = run.read(self._report, UINT)[:-MOST_AT_ONCE] > 0
        self._atlas.pool.note_redrawn(is_redrawn)
        return int(is_redrawn.sum())

    def _follow_streaming(self, context: FrameContext) -> None:
        """Invalidate the street lamps' maps if parts of the city came or went near the eye."""
        street = np.multiply(context.camera.eye, (1, 0, 1))
        if context.dirty.touch(EVERY_LAYER, DOWN_BASIS, DOWN_BASIS @ street, 2 * LAMP_DISTANCE):
            self._atlas.pool.forget_outdoors()

    def _update_maps(self, context: FrameContext) -> None:
        """A light whose map must wait for a later frame keeps its old one, or else has no shadow."""
        lighting, pool, is_cached = self._lighting, self._atlas.pool, self._settings.shadow_cache
        if lighting.candidates is self._ranked_for[1] and not len(lighting.candidates):
            return  # As in most of a street by day.
        if is_new := context.camera != self._ranked_for[0] or lighting.candidates is not self._ranked_for[1]:
            self._rank(context)
        if not is_cached:
            pool.forget()
        stale = pool.claim(self.slots, MAPS_ON_A_BUDGET if context.is_budgeted and is_cached else None)
        if is_new or self.has_stale_maps:
            words = shadow_words(self.slots, self._weights * pool.is_drawn(self.slots))
            self._tables.set_shadows(dict(zip(self._lights, words, strict=True)))
        self.has_stale_maps = len(stale) == MAPS_ON_A_BUDGET and not pool.is_current(self.slots)
        self._stale[:], self._stale[stale] = 0, 1
        if self._atlas.has_dynamic_casters:
            stale = np.concatenate([stale, pool.take_unverified(self.slots)])
        is_indoors = pool.holders["indoors"][stale]
        for indoors, redraws in self._redraws.items():
            redraws.queue(stale[is_indoors == indoors])

    def _rank(self, context: FrameContext) -> None:
        self._lighting.keep_only(self._atlas)
        self._ranked_for = context.camera, self._lighting.candidates
        best, self._weights = rank(self._lighting.candidates, context.camera, self._size, self._atlas.lights)
        self.slots, self._lights = self._atlas.pool.assign_slots(best), best["light"].tolist()
