"""Processes that make instances while the frame goes on.

A thread would not do: after each call into Vulkan, the frame would wait for it to give up the interpreter.
Nor would `multiprocessing`, which runs the user's own script again and cannot start from a daemon.
"""

import os
import pickle
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Hashable, Iterable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import suppress
from typing import IO, Any, Generic, TypeVar

from vkcity.errors import Error
from vkcity.util.threads import cores

MOST_WORKERS = 4
NICENESS = 10
TRIES = 3  # An order that ends so many workers in a row is taken to be the cause.
PIPE_BYTES = 1 << 20  # After each read, the waiting thread must get the interpreter back from a busy one.
# Ctrl+C is the parent's business, from before the slow imports on.
PROGRAM = f"import signal; signal.signal(signal.SIGINT, signal.SIG_IGN); import {__name__} as w; w.serve()"

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")


class WorkerPool:
    """Runs `make(context, key)` for any function that can be imported. Workers start when first needed."""

    def __init__(self, context: object) -> None:
        self.context = context
        self._threads = ThreadPoolExecutor(min(max(cores() - 1, 1), MOST_WORKERS))
        self._workers: dict[int, subprocess.Popen[bytes]] = {}  # By the thread that waits on each.
        self._lock, self._is_closed = threading.Lock(), False  # No worker may start once closing has begun.

    def order(self, make: Callable[[Any, K], T], key: K) -> Future[T]:
        return self._threads.submit(self._ask, make, key)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        with self._lock:
            self._is_closed = True
            for worker in self._workers.values():
                worker.kill()
        self._threads.shutdown()
        for thread in list(self._workers):
            self._end(thread)

    def _ask(self, make: Callable[[Any, K], T], key: K, tries: int = TRIES) -> T:
        """A worker that has died, as by the system's want of memory, is replaced and asked again."""
        try:
            worker = self._workers.get(threading.get_ident()) or self._start()
            _send(worker.stdin, (make, key))
            answer = pickle.load(worker.stdout)  # type: ignore[arg-type]
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            self._end(threading.get_ident())
            if tries > 1:
                return self._ask(make, key, tries - 1)
            raise Error(
                f"A process that makes the city's tiles has stopped {TRIES} times in a row: {error!r}"
            ) from error
        if isinstance(answer, Exception):
            raise answer
        return answer

    def _start(self) -> subprocess.Popen[bytes]:
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}
        with self._lock:
            if self._is_closed:
                raise CancelledError
            worker = self._workers[threading.get_ident()] = subprocess.Popen(
                [sys.executable, "-P", "-c", PROGRAM],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=environment,
                bufsize=PIPE_BYTES,
            )
        _widen(worker.stdin)
        _widen(worker.stdout)
        _send(worker.stdin, self.context)
        return worker

    def _end(self, thread: int) -> None:
        with self._lock:
            worker = self._workers.pop(thread, None)
        if worker:
            with suppress(OSError), worker:
                worker.kill()


class Jobs(Generic[K, T]):
    """One kind of instance from a workers, by key."""

    def __init__(self, workers: WorkerPool, make: Callable[[Any, K], T]) -> None:
        self._workers, self._make = workers, make
        self._open: dict[K, Future[T]] = {}

    @property
    def is_open(self) -> bool:
        """Whether any is still to be taken."""
        return bool(self._open)

    def want(self, keys: Iterable[K]) -> None:
        """These, in this order, and no others."""
        before = {key: future for key, future in self._open.items() if not future.cancel()}
        self._open = {key: before.get(key) or self._workers.order(self._make, key) for key in keys}

    def take(self, wait: bool) -> tuple[K, T] | None:
        """One that is ready. Rather than wait idly, this process makes the one that would be last."""
        ready = next((key for key, future in self._open.items() if future.done()), None)
        if ready is None and wait and self._open:
            last = ready = next(reversed(self._open))
            if self._open[last].cancel():
                del self._open[last]
                return last, self._make(self._workers.context, last)
        return None if ready is None else (ready, self._open.pop(ready).result())


def serve() -> None:
    """The worker's side. It ends when its parent does, however that happens."""
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    questions, answers, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError), answers:
        context = pickle.load(questions)
        while True:
            make, key = pickle.load(questions)
            try:
                answer = make(context, key)
            except Exception as error:
                error.add_note(traceback.format_exc())
                answer = error
            _send(answers, answer)


def _widen(pipe: IO[bytes] | None) -> None:
    """Only for speed. Sandboxes refuse it, and so does Linux past a user's limit on pipes."""
    if sys.platform == "linux" and pipe:
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, PIPE_BYTES)


def _send(pipe: IO[bytes] | None, message: object) -> None:
    assert pipe
    pipe.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
    pipe.flush()
