"""Cascaded shadows of the sun or moon, redrawn only when it moves or the eye leaves a cascade's cell.

Each cascade is a `CachedMap`. With a budget, a wide one is redrawn over several frames. After an edit to
the user's objects, only the texels that they cover are. A still redraws them for each sample.
"""

import math
from functools import partial
from itertools import compress

from vkcity.arrays import Floats
from vkcity.gpu.resources import Sampled
from vkcity.model.instances import Layer
from vkcity.render.cached_map import CachedMap, MapViews
from vkcity.render.context import FrameContext
from vkcity.render.culling import cull
from vkcity.render.drawing import CASTERS, ShaderInputs, overlapped
from vkcity.render.feature import FrameSetup, RenderFeature
from vkcity.render.features.overhead.feature import Overhead
from vkcity.render.features.sun_shadows import layouts
from vkcity.render.features.sun_shadows.layouts import CASCADE_LAYERS, CELL, RADII, SHADOW_REACH
from vkcity.render.features.sun_shadows.sweep import Sweep
from vkcity.render.layouts import CASCADE_COUNT
from vkcity.render.samples import Sample
from vkcity.scene.camera import Camera, Point

BANDS = {3: 5, 4: 12}  # The cascades that are redrawn band by band on a budget, and in how many frames.
# A real sun's shadows are measured, so level ground keeps only this share of the normal offset.
TRUE_LENGTH_LIFT = 0.06


class SunShadows(RenderFeature):
    def add_passes(self, setup: FrameSetup) -> ShaderInputs:
        side = layouts.shadow_resolution(setup.settings)
        graph, pages, size = setup.graph, self.scene.outdoors, (side, side)
        self._cascades = [CachedMap(size, each, (SHADOW_REACH, each), each * CELL) for each in RADII.tolist()]
        self._light: tuple[Point, Sample] | None = None
        self._eye: Point | None = None
        self._scale = 0.0
        self.stale, self._record = [True] * CASCADE_COUNT, setup.constants.record["cascades"]
        maps = graph.image(size, "D32_SFLOAT", layers=CASCADE_COUNT)
        with graph.section("sun shadows", lambda: any(self.stale)):
            self._views = MapViews(graph, size, CASCADE_COUNT)
            casters, program = cull(graph, pages, self._views.culled), self._views.program(CASTERS)
            for cascade in range(CASCADE_COUNT):
                with graph.section(when=partial(self._is_stale, cascade)):
                    parts = overlapped(casters, program, in_parts=True, view=cascade)
                    graph.render(parts, depth=self._views.target(maps, cascade))
        with graph.section("sun shadows"):
            self._sweep = Sweep(graph, pages, CASTERS, maps, size)
        return ShaderInputs({"sun_shadows": Sampled(maps, "compare")})

    def _is_stale(self, cascade: int) -> bool:
        return self.stale[cascade]

    def update(self, context: FrameContext) -> None:
        overhead, is_cached = self.features[Overhead], context.settings.shadow_cache
        aim = context.camera.eye, (context.sun, context.sample), context.lod_scale
        is_unmoved = aim == (self._eye, self._light, self._scale)
        if is_unmoved and is_cached and not (context.dirty or self.is_behind):
            self.stale = [False] * CASCADE_COUNT
            overhead.refresh(context, is_heavy=False)
            self._sweep.step(False)
            return
        lags = self._follow(context)
        is_budgeted, swept = context.is_budgeted, self._sweep.layer
        whole = [not is_cached or lag > (is_budgeted and at in BANDS) for at, lag in enumerate(lags)]
        self.stale = [whole[at] or cascade.outdated is not None for at, cascade in enumerate(self._cascades)]
        if swept is not None and (self.stale[swept] or context.dirty or not is_budgeted):
            self._sweep.layer = None
        if any(self.stale):
            self._views.culled.records["layers"] = 0
            for cascade in compress(range(CASCADE_COUNT), self.stale):
                self._views.aim(self._cascades[cascade], _layers(cascade), whole[cascade], cascade)
        is_heavy = whole[min(BANDS) - 1]
        trailing = [cascade for cascade in BANDS if lags[cascade] and not whole[cascade]]
        self._sweep_on(trailing, may_draw=not (overhead.refresh(context, is_heavy) or is_heavy))
        self._record["eye"] = [cascade.offset for cascade in self._cascades]

    def _follow(self, context: FrameContext) -> list[float]:
        """By how many cells each cascade trails the eye."""
        if (light := (context.sun, context.sample)) != self._light:
            self._record["basis"] = basis = _light_axes(context)
            self._record["level_lift"] = TRUE_LENGTH_LIFT if context.time_of_day.is_real else 1
            for cascade in self._cascades:
                cascade.turn(basis, context.sample.offset)
        if context.lod_scale != self._scale:
            # No caster is finer than what the camera shows, which it would shade. A zoom seldom changes this.
            scale = 2 ** (math.ceil(2 * math.log2(max(context.lod_scale * 0.999, 1))) / 2)
            for cascade in self._cascades:
                cascade.coarsen(scale)
        self._eye, self._light, self._scale = context.camera.eye, light, context.lod_scale
        for cascade, layer in zip(self._cascades, CASCADE_LAYERS, strict=True):
            cascade.invalidate(context.dirty, layer)
            cascade.take_edits(context.dirty)
        return [cascade.follow(self._eye) for cascade in self._cascades]

    def _sweep_on(self, trailing: list[int], may_draw: bool) -> None:
        if trailing and self._sweep.layer is None:
            number, cascade = trailing[0], self._cascades[trailing[0]]
            self._swept = cascade.wanted
            self._sweep.start(
                number, BANDS[number], *cascade.projection(), _layers(number), cascade.lod_scale
            )
        self.is_behind = self._sweep.layer is not None
        if (done := self._sweep.step(may_draw)) is not None:
            self._cascades[done].held = self._swept


def _light_axes(context: FrameContext) -> Floats:
    """Right, up and forward as the sample's point of the sun's disc sees them."""
    key = context.daylight["key"].tolist()
    aside = context.sample.sun @ Camera(key, (0, 0, 0)).basis()[:2]
    return Camera(key + aside, (0, 0, 0)).basis()


def _layers(cascade: int) -> int:
    return Layer.CASTER | CASCADE_LAYERS[cascade]
