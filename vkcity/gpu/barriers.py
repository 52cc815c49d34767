"""The barriers that a sequence of passes needs, derived from how each uses its resources."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import NamedTuple

from vkcity.gpu.binding import Handle, flags, vk
from vkcity.gpu.resources import Image, Resource

BarrierCache = dict[tuple, Handle]


class Access(NamedTuple):
    """Vulkan's names for stages, accesses and a layout, without their prefixes."""

    resource: Resource
    stages: str
    accesses: str
    layout: str = ""

    @property
    def writes(self) -> bool:
        return "WRITE" in self.accesses


class Scope(NamedTuple):
    stages: int = 0
    accesses: int = 0

    def __or__(self, other: "Scope") -> "Scope":
        return Scope(self.stages | other.stages, self.accesses | other.accesses)


Needs = dict[
    Resource, tuple[Scope, bool, str]
]  # Each resource's scope, whether it is written, and its layout.


@dataclass
class ResourceState:
    layout: str
    write: Scope = field(default_factory=Scope)
    readers: set[Scope] = field(default_factory=set)  # Since that write, which is visible to them all.


def scope_fields(before: Scope, after: Scope) -> dict[str, int]:
    return {
        "srcStageMask": before.stages,
        "srcAccessMask": before.accesses,
        "dstStageMask": after.stages,
        "dstAccessMask": after.accesses,
    }


class Tracker:
    """Tracks resource states through one submission. All earlier work is finished and visible."""

    def __init__(self, shared: BarrierCache | None = None) -> None:
        """`shared` caches barriers across trackers: building one costs far more than deriving it."""
        self._cache = {} if shared is None else shared
        self._states: dict[Resource, ResourceState] = {}

    def layouts(self) -> list[tuple[Image, str]]:
        return [(image, state.layout) for image, state in self._states.items() if isinstance(image, Image)]

    def barrier(self, uses: Iterable[Access]) -> Handle | None:
        """The VkDependencyInfo that must come before passes with these uses, if any."""
        before = after = Scope()
        transitions = []
        for resource, (scope, writes, layout) in merge(uses).items():
            if not (state := self._states.get(resource)):
                state = self._states[resource] = ResourceState(getattr(resource, "layout", ""))
            hazard = state.write
            if writes or layout != state.layout:
                for reader in state.readers:
                    hazard |= Scope(reader.stages)
            if isinstance(resource, Image) and layout != state.layout:
                transitions.append((resource, state.layout, layout, hazard, scope))
            elif hazard.stages and (writes or scope not in state.readers):
                before, after = before | hazard, after | scope
            if writes:
                state.write, state.readers = scope, set()
            else:
                if layout != state.layout:  # A transition is a write, which this reader's stages now follow.
                    state.write, state.readers = state.write | Scope(scope.stages), set()
                state.readers.add(scope)
            state.layout = layout
        if not before.stages and not transitions:
            return None
        if (key := (before, after, *transitions)) not in self._cache:
            memory = [vk.VkMemoryBarrier2(**scope_fields(before, after))] if before.stages else []
            images = [transition(*change) for change in transitions]
            self._cache[key] = vk.VkDependencyInfo(pMemoryBarriers=memory, pImageMemoryBarriers=images)
        return self._cache[key]


def merge(uses: Iterable[Access]) -> Needs:
    merged: Needs = {}
    for use in uses:
        scope, writes = scope_of(use.stages, use.accesses), use.writes
        if earlier := merged.get(use.resource):
            assert earlier[2] == use.layout, "a pass cannot use one image in two layouts"
            scope, writes = scope | earlier[0], writes or earlier[1]
        merged[use.resource] = scope, writes, use.layout
    return merged


@cache
def scope_of(stages: str, accesses: str) -> Scope:
    return Scope(flags("PIPELINE_STAGE_2", stages), flags("ACCESS_2", accesses))


def transition(image: Image, old: str, new: str, before: Scope, after: Scope) -> Handle:
    if not before.stages:
        # With no earlier use in this submission, chain on to its opening barrier. Debian's validation
        # layer does not follow that chain from an earlier submission's write unless the write is named.
        before = Scope(flags("PIPELINE_STAGE_2", "ALL_COMMANDS"), flags("ACCESS_2", "MEMORY_WRITE"))
    return vk.VkImageMemoryBarrier2(
        **scope_fields(before, after),
        oldLayout=getattr(vk, f"VK_IMAGE_LAYOUT_{old}"),
        newLayout=getattr(vk, f"VK_IMAGE_LAYOUT_{new}"),
        image=image.handle,
        subresourceRange=image.subresources(),
    )


@lru_cache(maxsize=16)
def lone_barrier(use: Access, _layout_before: str) -> Handle | None:
    """The barrier for a single use. Cached, because colour is read back the same way in every frame."""
    return Tracker().barrier([use])


def prepare(commands: Handle, use: Access) -> None:
    """Put an image in the layout for a use at the start of a submission, outside any graph."""
    assert isinstance(use.resource, Image)
    if (barrier := lone_barrier(use, use.resource.layout)) is not None:
        vk.lib.vkCmdPipelineBarrier2(commands, vk.ffi.addressof(barrier))
        use.resource.device.queue.barriers += 1
    use.resource.layout = use.layout
