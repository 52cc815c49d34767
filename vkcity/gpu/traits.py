"""The one record that decides every path which depends on the driver. No trait changes a pixel."""

import os
from typing import NamedTuple

from vkcity.errors import InputError

MESA_LLVMPIPE = 13  # A VkDriverId.


class Traits(NamedTuple):
    """Optimisations that help only lavapipe. The defaults, all off, are a GPU's."""

    # Draw lists are drawn command by command, in parts, with `drawIndirectCount`. Otherwise each is merged
    # into one draw whose vertex shader pulls its own vertices.
    counted_draws: bool = False
    flush_hints: bool = False  # A timestamp between two draws starts the rasteriser on the first.
    texel_records: bool = False  # Shaders read records through texel buffers, not storage buffers.
    relayed_constants: bool = False  # Fragment shaders get the frame's constants as flat inputs.
    narrow_workgroups: bool = False  # Kernels with little to do in a group have 8 or 16 threads, not 64.
    cheap_barriers: bool = False  # Spend no work or memory on having fewer barriers.
    host_memory: bool = False  # The device's memory is the process's heap, which is worth tuning.

    @property
    def name(self) -> str:
        return "lavapipe" if any(self) else "gpu"

    def defines(self) -> str:
        """For `#if` in shaders, as in `#if TEXEL_RECORDS`."""
        return "".join(f"#define {name.upper()} {int(value)}\n" for name, value in self._asdict().items())


GPU = Traits()
LAVAPIPE = Traits(*[True] * len(Traits._fields))


def choose_traits(driver_id: int) -> Traits:
    """`VKCITY_TRAITS=gpu` takes a GPU's paths on any driver."""
    wanted = os.environ.get("VKCITY_TRAITS", "").strip()
    if wanted.lower() not in ("", "gpu"):
        raise InputError(f"VKCITY_TRAITS must be gpu or unset, not {wanted!r}.")
    return LAVAPIPE if driver_id == MESA_LLVMPIPE and not wanted else GPU
