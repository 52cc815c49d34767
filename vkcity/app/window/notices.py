"""Messages that the overlay shows for a while. They go to standard error too."""

import math
import sys
from typing import NamedTuple

NEWS_SECONDS, PROBLEM_SECONDS = 6.0, 12.0


class Notice(NamedTuple):
    text: str
    ends: float
    is_problem: bool = False


class Notices:
    """A new message replaces the last on its topic."""

    def __init__(self) -> None:
        self._notices: dict[str, Notice] = {}
        self._now = 0.0

    @property
    def problems(self) -> dict[str, str]:
        return {topic: notice.text for topic, notice in self._current() if notice.is_problem}

    @property
    def news(self) -> list[str]:
        return [notice.text for _, notice in self._current() if not notice.is_problem]

    def age(self, seconds: float) -> None:
        """Advance the messages' clock. It runs only while a world is drawn, so none expires in a stall."""
        self._now += seconds

    def say(self, topic: str, text: str) -> None:
        self._notices[topic] = Notice(text, self._now + NEWS_SECONDS)
        print(text, file=sys.stderr, flush=True)

    def warn(self, topic: str, text: str) -> None:
        """Show what the terminal has already been told."""
        self._notices[topic] = Notice(text, self._now + PROBLEM_SECONDS, True)

    def say_error(self, topic: str, problem: object, until_fixed: bool = True) -> None:
        text = str(problem) or type(problem).__name__
        self._notices[topic] = Notice(text, math.inf if until_fixed else self._now + PROBLEM_SECONDS, True)
        print(f"Error: {text}", file=sys.stderr, flush=True)

    def dismiss(self, topic: str) -> None:
        self._notices.pop(topic, None)

    def _current(self) -> list[tuple[str, Notice]]:
        notices = self._notices.copy()  # The watcher's thread may add one.
        return [(topic, notice) for topic, notice in notices.items() if self._now < notice.ends]
