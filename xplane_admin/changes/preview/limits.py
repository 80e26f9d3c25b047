"""The limits on one manifest's preview. docs/console/changes.md states each of them."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

SECONDS = 10.0
COMPOSITES = 100
OBJECTS = 2000
DEPTH = 4
FIELDS = 100
VALUE = 500
WARNINGS = 10


class LimitReachedError(Exception):
    """A limit was reached. The message completes the sentence "A preview stops ..."."""


@dataclass
class Budget:
    deadline: float = field(default_factory=lambda: time.monotonic() + SECONDS)
    composites: int = 0
    objects: int = 0

    @property
    def is_out_of_time(self) -> bool:
        return time.monotonic() >= self.deadline

    def check_time(self) -> None:
        if self.is_out_of_time:
            raise LimitReachedError(f"after {SECONDS:g} s")

    @contextmanager
    def timing(self) -> Iterator[None]:
        """Reports a failure after the deadline as a timeout, as its own text would mislead."""
        self.check_time()
        try:
            yield
        except Exception:
            self.check_time()
            raise

    def count_composite(self) -> None:
        self.composites += 1
        if self.composites > COMPOSITES:
            raise LimitReachedError(f"at {COMPOSITES} XRs")

    def count_object(self) -> None:
        self.objects += 1
        if self.objects > OBJECTS:
            raise LimitReachedError(f"at {OBJECTS:,} objects")
