"""How the queries' inner loops are compiled. Machine code is kept on disk, so only the first run waits."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable)

# No loop allocates, so arrays need no reference counts, which would cost more than the arithmetic.
OPTIONS: dict[str, Any] = {
    "error_model": "numpy",
    "fastmath": {"contract", "nsz"},
    "nogil": True,
    "_nrt": False,
    "no_cfunc_wrapper": True,
}


def kernel(function: Function) -> Function:
    """Called from Python. The disk cache notices changes to its own file only, not to what it imports."""
    return cast(Function, numba.jit(cache=True, **OPTIONS)(function))


def helper(function: Function) -> Function:
    """Called from kernels only."""
    return cast(Function, numba.jit(no_cpython_wrapper=True, forceinline=True, **OPTIONS)(function))
