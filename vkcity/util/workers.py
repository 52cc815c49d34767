"""A pool of loky worker processes, which generate data while frames go on.

Threads would not do: after each call into Vulkan, the frame would wait for the GIL. Nor would
`multiprocessing`, which runs the user's own script again. Results come back in files: through a pipe each
64 KiB would wait for a busy frame, and loky would wait for ever on a worker that died part-way.
"""

import multiprocessing.resource_tracker
import multiprocessing.util
import os
import pickle
import shutil
import signal
import threading
from collections.abc import Callable, Hashable, Iterable
from concurrent.futures import BrokenExecutor, CancelledError, Future, ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Generic, TypeVar

from vkcity.errors import Error
from vkcity.util.threads import cores

MOST_WORKERS = 4
NICENESS, BEFORE_QUEUES_CLOSE = 10, 100
TRIES = 3  # A job during which this many workers die in a row is taken to be the cause.
# Without the last, loky replaces a worker that has grown by 300 MB, and warns of a leak.
ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "PYTHONSAFEPATH": "1", "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15"}

K = TypeVar("K", bound=Hashable)
A = TypeVar("A")
T = TypeVar("T")
_context: object = None  # In a worker.


class WorkerPool:
    """Runs `make(context, key)` for any function that can be imported. Workers start when first needed."""

    def __init__(self, context: object, most: int = MOST_WORKERS) -> None:
        self.context = context
        self._threads = ThreadPoolExecutor(min(max(cores() - 1, 1), most))
        # An executor for each thread: one for all would hold jobs that can no longer be cancelled.
        self._workers: dict[int, Any] = {}
        self._lock, self._is_closed = threading.Lock(), False  # No worker may start once closing has begun.
        self._folder = TemporaryDirectory(prefix="vkcity-")
        self._alive = _life_lock(self._folder.name).acquire().lock
        # A child of `multiprocessing` runs no `atexit`, and would wait for these workers for ever.
        self._at_exit = multiprocessing.util.Finalize(None, self.close, exitpriority=BEFORE_QUEUES_CLOSE)

    def submit(self, make: Callable[[Any, A], T], key: A) -> Future[T]:
        return self._threads.submit(self._run_job, make, key)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        with self._lock:
            self._is_closed = True
            while self._workers:
                self._workers.popitem()[1].shutdown(kill_workers=True)
        self._threads.shutdown()
        self._alive.release()
        self._folder.cleanup()
        self._at_exit.cancel()

    def _run_job(self, make: Callable[[Any, A], T], key: A) -> T:
        """Run a job on this thread's worker. One that dies, as when memory runs out, is replaced."""
        answer = Path(self._folder.name, str(threading.get_ident()))
        for _ in range(TRIES):
            try:
                self._send(make, key, answer).result()
                return pickle.loads(answer.read_bytes())
            except BrokenExecutor as error:
                self._workers.pop(threading.get_ident(), None)
                cause = error
        raise Error(f"A process that makes part of the city has stopped {TRIES} times in a row.") from cause

    def _send(self, *job: object) -> Future[None]:
        import loky

        with self._lock:
            if self._is_closed:
                raise CancelledError
            if worker := self._workers.get(threading.get_ident()):
                return worker.submit(_run, *job)
            setup = self.context, self._folder.name
            worker = loky.ProcessPoolExecutor(1, initializer=_set_up, initargs=setup, env=ENVIRONMENT)
            self._workers[threading.get_ident()] = worker
            if hasattr(signal, "pthread_sigmask"):  # The worker inherits it, so Ctrl+C spares its imports.
                multiprocessing.resource_tracker.ensure_running()  # Starting it would clear the mask.
                signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            process = multiprocessing.current_process()
            is_daemon, process.daemon = process.daemon, False  # A daemon may start no process.
            try:
                return worker.submit(_run, *job)
            finally:
                process.daemon = is_daemon


class Jobs(Generic[K, T]):
    """The pending calls of one function on a `WorkerPool`, by key."""

    def __init__(self, workers: WorkerPool, make: Callable[[Any, K], T]) -> None:
        self._workers, self._make = workers, make
        self._pending: dict[K, Future[T]] = {}

    @property
    def has_pending(self) -> bool:
        """Whether any result has yet to be taken."""
        return bool(self._pending)

    def want(self, keys: Iterable[K]) -> None:
        """Queue the jobs for these keys, in this order, and cancel or forget all others."""
        before = {key: future for key, future in self._pending.items() if not future.cancel()}
        self._pending = {key: before.get(key) or self._workers.submit(self._make, key) for key in keys}

    def take(self, wait: bool) -> tuple[K, T] | None:
        """A finished job's key and result, or None. With `wait`, run the last queued one here if none is."""
        ready = next((key for key, future in self._pending.items() if future.done()), None)
        if ready is None and wait and self._pending:
            last = ready = next(reversed(self._pending))
            if self._pending[last].cancel():
                del self._pending[last]
                return last, self._make(self._workers.context, last)
        return None if ready is None else (ready, self._pending.pop(ready).result())


def _life_lock(folder: str) -> Any:
    """A file lock that the pool's process holds. Workers that can take it know that their parent died."""
    from filelock import FileLock

    return FileLock(Path(folder, "lock"), thread_local=False)


def _set_up(context: object, folder: str) -> None:
    global _context
    _context = context
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    threading.Thread(target=_end_with_parent, args=(folder,), daemon=True).start()


def _end_with_parent(folder: str) -> None:
    _life_lock(folder).acquire(poll_interval=0.2)
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(0)


def _run(make: Callable[[Any, K], T], key: K, answer: Path) -> None:
    answer.write_bytes(pickle.dumps(make(_context, key), pickle.HIGHEST_PROTOCOL))
