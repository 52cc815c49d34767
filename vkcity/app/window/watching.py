"""Notices saved files, without ever making a frame wait."""

import threading
from collections.abc import Callable, Iterable
from pathlib import Path
from queue import SimpleQueue

import watchfiles

QUIET_MS = 100  # A save may be several writes and a rename, so it counts once they have stopped.


class Watcher:
    """Watches folders and not files, because many editors save by renaming a new file over the old."""

    def __init__(self, on_failure: Callable[[str], None]) -> None:
        self._on_failure = on_failure
        self._folders: set[Path] = set()
        self._saved: SimpleQueue[Path] = SimpleQueue()
        self._stop = threading.Event()
        self._threads: list[threading.Thread] = []

    def add(self, folders: Iterable[Path]) -> None:
        """Watch what is directly in these folders too."""
        if new := {folder for folder in folders if folder.is_dir()} - self._folders:
            self._folders |= new
            self._threads.append(threading.Thread(target=self._watch, args=(new,), daemon=True))
            self._threads[-1].start()

    def saved(self) -> set[Path]:
        """The files that changed since the last call."""
        return {self._saved.get() for _ in range(self._saved.qsize())}

    def close(self) -> None:
        self._stop.set()
        for thread in self._threads:
            thread.join()

    def _watch(self, folders: set[Path]) -> None:
        try:
            for changes in watchfiles.watch(
                *folders, watch_filter=None, step=QUIET_MS, stop_event=self._stop, recursive=False
            ):
                for _, name in changes:
                    self._saved.put(Path(name))
        except (OSError, RuntimeError) as error:
            self._on_failure(f"Saved files will not reload, because they cannot be watched: {error}")
