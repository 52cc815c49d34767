"""A pass in its compiled form: the resources that it uses and the calls that record it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from numpy.typing import NDArray

from vkcity.gpu.barriers import Access, Needs, needs_of
from vkcity.gpu.binding import vk

Call = tuple[Callable[..., object], tuple[Any, ...]]  # A function, and its arguments after the commands.
Condition = Callable[[], bool]


@dataclass(eq=False)
class Pass:
    name: str  # Passes of one name share a timer.
    when: tuple[Condition, ...]
    uses: list[Access] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    draw_calls: int = 0
    indirect_draw_capacity: int = 0  # The most draws that its indirect calls allow.
    structs: list[Any] = field(default_factory=list)  # Keeps alive what the calls point to.
    pushes: list[NDArray] = field(default_factory=list)
    is_fixed: bool = False  # Whether it records the same commands in every frame, given equal `pushes`.
    recorded_after: Sequence["Pass"] = ()  # Passes whose calls set Python state that its own calls read.

    @cached_property
    def needs(self) -> Needs:
        return needs_of(self.uses)

    def absorb(self, later: "Pass") -> None:
        """Append another pass's uses and calls, with no barrier between."""
        self.uses += later.uses
        self.calls += later.calls
        self.structs += later.structs
        self.pushes += later.pushes
        self.draw_calls += later.draw_calls
        self.indirect_draw_capacity += later.indirect_draw_capacity

    def call(self, function: str, *arguments: Any) -> None:
        self.calls.append((getattr(vk.lib, function), arguments))

    def pointer(self, struct: Any) -> Any:
        self.structs.append(struct)
        return vk.ffi.addressof(struct)
