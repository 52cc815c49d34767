"""How the queries' inner loops are compiled. Machine code is kept on disk, so only the first run waits."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

Function = TypeVar("Function", bound=Callable)

# No loop allocates, so arrays need no reference counts, which would cost more than the arithmetic.
OPTIONS: dict[str, Any] = {
    "error_model": "numpy",
    "fastmath": {"contract", "nsz"},
    "nogil": True,
    "_nrt": False,
    "no_cfunc_wrapper": True,
}
HELPER_OPTIONS: dict[str, Any] = {"forceinline": True, "no_cpython_wrapper": True}

# A helper is compiled again for each width of integer and each literal that it is given. This makes them one.
whole = cast(Callable[[int], int], np.int64)


def kernel(function: Function) -> Function:
    """Called from Python. The disk cache notices changes to its own file only, not to what it imports."""
    try:
        return cast(Function, numba.jit(cache=True, **OPTIONS)(function))
    except RuntimeError:  # No folder can be written to.
        return cast(Function, numba.jit(**OPTIONS)(function))


def helper(function: Function) -> Function:
    """Called from kernels only."""
    return cast(Function, numba.jit(**OPTIONS, **HELPER_OPTIONS)(function))
