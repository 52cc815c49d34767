"""What the window has to say. It goes to standard error too."""

import sys

NOTICE_SECONDS = 6.0


class Notices:
    """A new message replaces the last on its topic."""

    def __init__(self) -> None:
        self.problems: dict[str, str] = {}  # Shown until they are mended.
        self._passing: dict[str, tuple[str, float]] = {}
        self._now = 0.0

    @property
    def recent(self) -> list[str]:
        return [text for text, ends in list(self._passing.values()) if self._now < ends]

    def age(self, seconds: float) -> None:
        """Time counts only while the world is on show, so that no message runs out behind a stall."""
        self._now += seconds

    def say(self, topic: str, text: str) -> None:
        self._passing[topic] = text, self._now + NOTICE_SECONDS
        print(text, file=sys.stderr, flush=True)

    def complain(self, topic: str, problem: object) -> None:
        self._passing.pop(topic, None)
        self.problems[topic] = str(problem) or type(problem).__name__
        print(f"Error: {self.problems[topic]}", file=sys.stderr, flush=True)

    def withdraw(self, topic: str) -> None:
        self.problems.pop(topic, None)
