"""Work in small steps, which the renderer can spread over frames and any other caller can finish at once."""

from collections.abc import Callable, Generator, Iterator
from typing import Generic, TypeVar

T = TypeVar("T")

Steps = Generator[None, None, T]  # Yields between steps of a few milliseconds, and returns what it made.


class Task(Generic[T]):
    """Resumable work whose result is kept. Each caller continues from where the last one stopped."""

    def __init__(self, start: Callable[[], Steps[T]]) -> None:
        self._start = start
        self._steps: Steps[T] | None = None
        self.is_done = False

    def steps(self) -> Iterator[None]:
        """Yields before each step that is left."""
        while not self.is_done:
            yield
            self._advance()

    def result(self) -> T:
        while not self.is_done:
            self._advance()
        return self._made

    def _advance(self) -> None:
        if self.is_done:
            return
        steps, self._steps = self._steps or self._start(), None  # After an error it starts again.
        try:
            next(steps)
            self._steps = steps
        except StopIteration as end:
            self._made: T = end.value
            self.is_done = True


def at_once(steps: Steps[T]) -> T:
    return Task(lambda: steps).result()
