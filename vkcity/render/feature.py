"""`RenderFeature`, the base of every part of a frame, and what a feature is given."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from typing import ClassVar, TypeVar, cast

from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.schedule import Run
from vkcity.render.context import FrameContext
from vkcity.render.culling import make_views
from vkcity.render.frame_constants import FrameConstants
from vkcity.render.gpu_scene import GpuScene
from vkcity.render.samples import sample_width
from vkcity.scene.camera import Point
from vkcity.world.interiors.cache import Interiors, Job
from vkcity.world.sun.path import TimeOfDay
from vkcity.world.world import World

Count = int | Callable[[Run], int]  # A statistic, or how to read one that the GPU counted in a run.
# The jobs that an eye needs at a time of day, with a None between the slow steps of finding them. It may
# run in a worker process, so it is a plain function.
Forecast = Callable[[Interiors, Point, TimeOfDay], Iterator[Job | None]]
F = TypeVar("F", bound="RenderFeature")


class FrameSetup:
    """What features add their passes to. It lasts as long as its graph."""

    def __init__(self, graph: FrameGraph, context: FrameContext) -> None:
        self.graph, self.settings, self.size = graph, context.settings, context.config.size
        self.is_high = self.settings.quality == "high"
        self.is_still, self.sample_width = self.settings.samples > 1, sample_width(self.settings.samples)
        self.optics = context.config.optics
        self.lamps_on, self.is_sunlit = context.lamps_on, context.is_sunlit
        self.constants = FrameConstants(graph, self.size, self.sample_width)
        self.camera = make_views(graph)
        self.is_frozen, self.sample = False, context.sample

    def culling_live(self) -> bool:
        """The condition for passes that cull. A frozen frame draws what the last live one listed."""
        return not self.is_frozen

    def is_last_sample(self) -> bool:
        """The condition for passes that finish the picture."""
        return self.sample.is_last


class RenderFeature:
    """One effect's streaming, passes, per-frame update, statistics and clean-up.

    A renderer opens each once, and then loads each. A frame calls `request` on all, then `stream`, unless its
    culling is frozen. It calls `add_passes` again if the settings, the scene's buffers or any `variant`
    changed, then `update`.
    """

    draws_flat: ClassVar[bool] = False  # Whether flat shading needs it. If not, it then only streams.

    def __init__(self, world: World, scene: GpuScene, features: "Features") -> None:
        self.world, self.scene, self.features = world, scene, features
        self.stats: dict[str, Count] = {}  # For `Frame.stats`, which sums those of one name.
        self.is_behind = False  # Whether `update` left a cached map for a later frame.
        self.forecast: Forecast | None = None  # For the `Prefetcher`.
        self.closing = ExitStack()

    @staticmethod
    def is_wanted(world: World) -> bool:
        return True

    def open(self) -> None:
        """Make the resources that outlast the passes. Those on `closing` are freed with the renderer."""

    def load(self) -> None:
        """Put into the scene what is slow to make. Passes may be added before this, to start on pipelines."""

    def request(self, context: FrameContext) -> None:
        """Queue jobs for worker processes, so that they run while the features stream."""

    def stream(self, context: FrameContext) -> bool:
        """Bring the scene up to date for a frame. Returns whether that is finished.

        No step but the first starts after the deadline. Without one, what is drawn must depend on the context
        alone. Having nothing to do must cost a few microseconds.
        """
        return True

    @property
    def variant(self) -> object:
        """The passes are rebuilt when this value changes."""
        return None

    def update(self, context: FrameContext) -> None:
        """Fill in what its passes read in this frame."""

    def close(self) -> None:
        self.closing.close()


class Features:
    """A world's features, by class. Each is opened on its first look-up, so one can depend on another."""

    def __init__(
        self, kinds: Iterable[type[RenderFeature]], world: World, scene: GpuScene, cleanup: ExitStack
    ) -> None:
        self._unopened = {kind: kind(world, scene, self) for kind in kinds if kind.is_wanted(world)}
        self._all, self._cleanup = dict(self._unopened), cleanup
        for kind in self._all:
            self.get(kind)

    def get(self, kind: type[F]) -> F | None:
        if feature := self._unopened.pop(kind, None):
            self._cleanup.enter_context(closing(feature)).open()
        return cast("F | None", self._all.get(kind))

    def load(self) -> "Features":
        for feature in self:
            feature.load()
        return self

    def __getitem__(self, kind: type[F]) -> F:
        return self.get(kind) or cast(F, self._all[kind])

    def __iter__(self) -> Iterator[RenderFeature]:
        return iter(self._all.values())
