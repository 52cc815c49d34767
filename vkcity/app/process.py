"""Settings for the whole process. Only the command makes them: the library leaves them to its user."""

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
    """Tune the process for the command, and clean up on signals. Enter it before NumPy is imported."""
    # The matrices here are tiny, and OpenBLAS's idle threads spin on the cores that the driver needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(YOUNG_OBJECTS, 1)  # A small middle generation too, or collecting it stalls a frame.
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.encoding != "utf-8":
        # Windows gives a pipe or a file its code page, which lacks most letters that a name may have.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with _unwinding_on_signals():
            yield
    finally:
        gc.freeze()  # Or the interpreter would free the world object by object as it exits.


def settle_heap() -> None:
    """Collect the old world, then freeze the heap, so that later collections do not stall frames."""
    if gc.get_threshold()[0] == YOUNG_OBJECTS:
        gc.unfreeze()
        gc.collect()
        gc.freeze()


@contextmanager
def _unwinding_on_signals() -> Iterator[None]:
    """On SIGTERM or SIGHUP, run every `finally`, which removes temporary files, then end by that signal."""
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
        sys.exit(128 + stop.args[0])  # PID 1, as in a container, survives its own signal.


def _terminate(number: int, _frame: object) -> None:
    """Raise Terminated once. A second signal, as `timeout` sends, must not cut the clean-up short."""
    handled = sys.exception()
    while handled and not isinstance(handled, Terminated):
        handled = handled.__context__
    if not handled:
        raise Terminated(number)
