"""A pass in its compiled form: the resources that it uses and the calls that record it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from vkcity.gpu.barriers import Use
from vkcity.gpu.binding import vk

Call = tuple[
    Callable[..., object], tuple[Any, ...]
]  # A function of a command buffer, and its other arguments.
Condition = Callable[[], bool]


@dataclass(eq=False)
class Pass:
    name: str  # Passes of one name share a timer.
    when: tuple[Condition, ...]
    uses: list[Use] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    draw_calls: int = 0
    structs: list[Any] = field(default_factory=list)  # What the calls point to.
    pushes: list[NDArray] = field(default_factory=list)
    is_fixed: bool = False  # Whether its calls record the same in every frame, while `pushes` stay the same.

    def call(self, function: str, *arguments: Any) -> None:
        self.calls.append((getattr(vk.lib, function), arguments))

    def pointer(self, struct: Any) -> Any:
        self.structs.append(struct)
        return vk.ffi.addressof(struct)
