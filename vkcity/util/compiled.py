"""Numba's settings for inner loops. Machine code is cached on disk, so only the first run compiles."""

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

# Casts to int64. Otherwise Numba compiles a helper again for each integer width and each literal passed.
whole = cast(Callable[[int], int], np.int64)


def kernel(function: Function, options: dict[str, Any] = OPTIONS) -> Function:
    """Compile a function that Python calls. The cache notices edits to its own file only, not to imports."""
    try:
        return cast(Function, numba.jit(cache=True, **options)(function))
    except RuntimeError:  # No folder can be written to.
        return cast(Function, numba.jit(**options)(function))


def exact_kernel(function: Function) -> Function:
    """A kernel that fuses no multiply and add, so that a seed makes the same world on every processor."""
    return kernel(function, OPTIONS | {"fastmath": False})


def helper(function: Function) -> Function:
    """Compile a function that only kernels call, and inline it there."""
    return cast(Function, numba.jit(**OPTIONS, **HELPER_OPTIONS)(function))
