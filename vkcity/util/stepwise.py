"""Work in small steps, which the renderer can spread over frames and any other caller can finish at once."""

from collections.abc import Callable, Generator, Iterator
from typing import ClassVar, Generic, TypeVar

T = TypeVar("T")

Steps = Generator[None, None, T]  # Yields between steps of a few milliseconds, and returns what it made.


class Task(Generic[T]):
    """Resumable work whose result is kept. Each caller continues from where the last one stopped."""

    steps_taken: ClassVar[int] = 0  # By all tasks of this process: a rough measure of their work.

    def __init__(self, start: Callable[[], Steps[T]]) -> None:
        self._start = start
        self._steps: Steps[T] | None = None
        self.is_done = False

    def steps(self) -> Iterator[None]:
        """Yields before each step that is left."""
        while not self.is_done:
            yield
            self._advance()

    def __getstate__(self) -> dict:
        """One that is done is pickled without its work, and all that this refers to."""
        return {"is_done": True, "_made": self._made} if self.is_done else self.__dict__

    def run(self) -> Steps[T]:
        """The steps that are left, and then the result."""
        yield from self.steps()
        return self._made

    def finish(self, made: T) -> None:
        """Take a result that was made elsewhere, unless there already is one."""
        if not self.is_done:
            self._made, self._steps, self.is_done = made, None, True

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
            Task.steps_taken += 1
        except StopIteration as end:
            self.finish(end.value)


def at_once(steps: Steps[T]) -> T:
    return Task(lambda: steps).result()
