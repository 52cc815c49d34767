"""Settings for the whole process. The command makes them, and the library leaves them to its user."""

import gc
import io
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

YOUNG_OBJECTS = 5_000  # Between collections. Python's 700 makes start-up walk every module several times.


class Terminated(BaseException):
    """Raised in the main thread by SIGTERM or SIGHUP, as KeyboardInterrupt is by Ctrl+C."""


@contextmanager
def own_process() -> Iterator[None]:
    """For all that the process does, from before NumPy is imported."""
    # The matrices here are tiny, and OpenBLAS's idle threads spin on the cores that the driver needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(YOUNG_OBJECTS, 1)  # The middle generation stays small too, or its turn stalls a frame.
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.encoding != "utf-8":
        # Windows gives a pipe or a file its code page, which lacks most letters that a name may have.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with _unwinding_on_signals():
            yield
    finally:
        gc.freeze()  # Or the interpreter would take the world apart, object by object, on its way out.


def settle_heap() -> None:
    """Free the last world, and keep this one and the modules out of the collections that come in flight."""
    if gc.get_threshold()[0] == YOUNG_OBJECTS:
        gc.unfreeze()
        gc.collect()
        gc.freeze()


@contextmanager
def _unwinding_on_signals() -> Iterator[None]:
    """A signal to stop first runs every `finally`, which removes drafts, and then ends the process."""
    for name in ("SIGTERM", "SIGHUP"):  # Windows lacks the second, and `nohup` has it ignored.
        if (number := getattr(signal, name, None)) and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _terminate)
    try:
        yield
    except Terminated as stop:
        with suppress(OSError):
            sys.stdout.flush()
        signal.signal(stop.args[0], signal.SIG_DFL)
        signal.raise_signal(stop.args[0])
        sys.exit(128 + stop.args[0])  # A container's first process outlives its own signal.


def _terminate(number: int, _frame: object) -> None:
    """A second signal, such as `timeout` sends to the whole group, must not cut the clean-up short."""
    handled = sys.exception()
    while handled and not isinstance(handled, Terminated):
        handled = handled.__context__
    if not handled:
        raise Terminated(number)
