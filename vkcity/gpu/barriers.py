"""The barriers that a sequence of passes needs, derived from how each uses its resources."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple, cast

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


# Stage flags, with access flags above them. A plain number, since a plan combines thousands.
Scope = int
ACCESS_SHIFT = 64
STAGES = (1 << ACCESS_SHIFT) - 1
Needs = dict[Resource, tuple[Scope, bool, str]]  # The scope, whether it is written, and the layout.


@dataclass(slots=True)
class ResourceState:
    layout: str
    write: Scope = 0
    readers: tuple[Scope, ...] = ()  # Since that write, which is visible to them all.


def scope_fields(before: Scope, after: Scope) -> dict[str, int]:
    return {
        "srcStageMask": before & STAGES,
        "srcAccessMask": before >> ACCESS_SHIFT,
        "dstStageMask": after & STAGES,
        "dstAccessMask": after >> ACCESS_SHIFT,
    }


class Tracker:
    """Tracks resource states through one submission. All earlier work is finished and visible."""

    def __init__(self, layouts: Mapping[Image, str], shared: BarrierCache | None = None) -> None:
        """Images start in `layouts`. `shared` caches barriers: building one costs more than deriving it."""
        self._cache = {} if shared is None else shared
        self._states: dict[Resource, ResourceState] = {
            key: ResourceState(own) for key, own in layouts.items()
        }

    def barrier(self, needs: Needs) -> Handle | None:
        """The VkDependencyInfo that must come before passes with these needs, if any."""
        before = after = 0
        transitions = []
        for resource, (scope, writes, layout) in needs.items():
            if not (state := self._states.get(resource)):
                state = self._states[resource] = ResourceState("")
            hazard, is_transition = state.write, layout != state.layout
            if writes or is_transition:
                for reader in state.readers:
                    hazard |= reader & STAGES
            if is_transition:
                transitions.append((cast(Image, resource), state.layout, layout, hazard, scope))
            elif hazard and (writes or scope not in state.readers):
                before, after = before | hazard, after | scope
            if writes:
                state.write, state.readers = scope, ()
            elif is_transition:  # That is a write, which this reader's stages now follow.
                state.write, state.readers = state.write | scope & STAGES, (scope,)
            elif scope not in state.readers:
                state.readers += (scope,)
            state.layout = layout
        if not before and not transitions:
            return None
        if (key := (before, after, *transitions)) not in self._cache:
            memory = [vk.VkMemoryBarrier2(**scope_fields(before, after))] if before else []
            images = [transition(*change) for change in transitions]
            self._cache[key] = vk.VkDependencyInfo(pMemoryBarriers=memory, pImageMemoryBarriers=images)
        return self._cache[key]


def needs_of(uses: Iterable[Access]) -> Needs:
    return merge({use.resource: (scope_of(use.stages, use.accesses), use.writes, use.layout)} for use in uses)


def merge(parts: Iterable[Needs]) -> Needs:
    merged: Needs = {}
    for part in parts:
        for resource, need in part.items():
            if earlier := merged.get(resource):
                assert earlier[2] == need[2], "a pass cannot use one image in two layouts"
                need = need[0] | earlier[0], need[1] or earlier[1], need[2]
            merged[resource] = need
    return merged


@cache
def scope_of(stages: str, accesses: str) -> Scope:
    return flags("PIPELINE_STAGE_2", stages) | flags("ACCESS_2", accesses) << ACCESS_SHIFT


@lru_cache(maxsize=256)
def transition(image: Image, old: str, new: str, before: Scope, after: Scope) -> Handle:
    if not before:
        # With no earlier use in this submission, chain on to its opening barrier. Debian's validation
        # layer does not follow that chain from an earlier submission's write unless the write is named.
        before = scope_of("ALL_COMMANDS", "MEMORY_WRITE")
    return vk.VkImageMemoryBarrier2(
        **scope_fields(before, after),
        oldLayout=getattr(vk, f"VK_IMAGE_LAYOUT_{old}"),
        newLayout=getattr(vk, f"VK_IMAGE_LAYOUT_{new}"),
        image=image.handle,
        subresourceRange=image.subresources(),
    )


@lru_cache(maxsize=16)
def lone_barrier(image: Image, use: Access, layout: str) -> Handle | None:
    """The barrier for a single use. Cached, because colour is read back the same way in every frame."""
    return Tracker({image: layout}).barrier(needs_of([use]))


def prepare(commands: Handle, use: Access) -> None:
    """Put an image in the layout for a use at the start of a submission, outside any graph."""
    assert isinstance(use.resource, Image)
    if (barrier := lone_barrier(use.resource, use, use.resource.layout)) is not None:
        vk.lib.vkCmdPipelineBarrier2(commands, vk.ffi.addressof(barrier))
        use.resource.device.queue.barriers += 1
    use.resource.layout = use.layout
