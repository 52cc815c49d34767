"""The barriers that a sequence of passes needs, derived from how each uses its resources."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import NamedTuple

from vkcity.gpu.binding import Handle, flags, vk
from vkcity.gpu.resources import Image, Resource

Made = dict[tuple, Handle]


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


Needs = dict[Resource, tuple[Scope, bool, str]]  # For each resource: whether it is written, and its layout.


@dataclass
class History:
    layout: str
    write: Scope = field(default_factory=Scope)
    readers: set[Scope] = field(default_factory=set)  # Since that write. It is visible to each of them.


def scope_fields(before: Scope, after: Scope) -> dict[str, int]:
    return {
        "srcStageMask": before.stages,
        "srcAccessMask": before.accesses,
        "dstStageMask": after.stages,
        "dstAccessMask": after.accesses,
    }


class Tracker:
    """Follows one submission, which starts with everything before it finished and visible."""

    def __init__(self, made: Made | None = None) -> None:
        """`made` keeps barriers for other trackers: building one costs far more than working it out."""
        self._made = {} if made is None else made
        self._histories: dict[Resource, History] = {}

    def layouts(self) -> list[tuple[Image, str]]:
        return [(image, past.layout) for image, past in self._histories.items() if isinstance(image, Image)]

    def barrier(self, uses: Iterable[Access]) -> Handle | None:
        """The VkDependencyInfo that must come before passes with these uses, if any."""
        before = after = Scope()
        transitions = []
        for resource, (scope, writes, layout) in merge(uses).items():
            if not (past := self._histories.get(resource)):
                past = self._histories[resource] = History(getattr(resource, "layout", ""))
            hazard = past.write
            if writes or layout != past.layout:
                for reader in past.readers:
                    hazard |= Scope(reader.stages)
            if isinstance(resource, Image) and layout != past.layout:
                transitions.append((resource, past.layout, layout, hazard, scope))
            elif hazard.stages and (writes or scope not in past.readers):
                before, after = before | hazard, after | scope
            if writes:
                past.write, past.readers = scope, set()
            else:
                if layout != past.layout:  # A transition is a write, which this reader's stages now follow.
                    past.write, past.readers = past.write | Scope(scope.stages), set()
                past.readers.add(scope)
            past.layout = layout
        if not before.stages and not transitions:
            return None
        if (key := (before, after, *transitions)) not in self._made:
            memory = [vk.VkMemoryBarrier2(**scope_fields(before, after))] if before.stages else []
            images = [transition(*change) for change in transitions]
            self._made[key] = vk.VkDependencyInfo(pMemoryBarriers=memory, pImageMemoryBarriers=images)
        return self._made[key]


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
        # With no earlier use in this submission, chain on to the barrier that opened it. Debian's validation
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
    """Kept, because a frame's colour is read back the same way every time."""
    return Tracker().barrier([use])


def prepare(commands: Handle, use: Access) -> None:
    """Put an image in the layout for a use at the start of a submission, outside any graph."""
    assert isinstance(use.resource, Image)
    if (barrier := lone_barrier(use, use.resource.layout)) is not None:
        vk.lib.vkCmdPipelineBarrier2(commands, vk.ffi.addressof(barrier))
        use.resource.device.queue.barriers += 1
    use.resource.layout = use.layout
