"""Settings for the whole process. The command makes them, and the library leaves them to its user."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager

YOUNG_OBJECTS = 5_000  # Between collections. Python's 700 makes start-up walk every module several times.


@contextmanager
def own_process() -> Iterator[None]:
    """For all that the process does, from before NumPy is imported."""
    # The matrices here are tiny, and OpenBLAS's idle threads spin on the cores that the driver needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(YOUNG_OBJECTS, 1)  # The middle generation stays small too, or its turn stalls a frame.
    try:
        yield
    finally:
        gc.freeze()  # Or the interpreter would take the world apart, object by object, on its way out.


def settle_heap() -> None:
    """Free the last world, and keep this one and the modules out of the collections that come in flight."""
    if gc.get_threshold()[0] == YOUNG_OBJECTS:
        gc.unfreeze()
        gc.collect()
        gc.freeze()
