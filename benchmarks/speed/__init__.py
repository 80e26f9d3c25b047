"""One module for each run of `make bench`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Options:
    rounds: int
    scale: float

    def scaled(self, count: int) -> int:
        return max(round(count * self.scale), 1)
