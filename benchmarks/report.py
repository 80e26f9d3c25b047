"""Figures, as a table and as JSON."""

import json
import os
import platform
import statistics
import subprocess
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal

import psutil


@dataclass(frozen=True)
class Figure:
    """With neither bound, it is only reported."""

    name: str
    value: float
    unit: str = ""
    at_most: float | None = None
    at_least: float | None = None
    samples: Sequence[float] = field(default_factory=list)
    note: str = ""

    @property
    def target(self) -> str:
        if self.at_most is not None:
            return f"≤ {self.at_most:g}"
        return "" if self.at_least is None else f"≥ {self.at_least:g}"

    @property
    def verdict(self) -> Literal["", "met", "MISSED"]:
        if not self.target:
            return ""
        over = self.at_most is not None and self.value > self.at_most
        under = self.at_least is not None and self.value < self.at_least
        return "MISSED" if over or under else "met"


def median(name: str, samples: Sequence[float], unit: str, note: str = "") -> Figure:
    return Figure(name, statistics.median(samples), unit, samples=samples, note=note)


def p95(samples: Sequence[float]) -> float:
    return statistics.quantiles(samples, n=20, method="inclusive")[-1]


def interleaved(rounds: int, runs: Mapping[str, Callable[[], float]]) -> dict[str, list[float]]:
    """Each round runs every contender once, and another one goes first, so that a slow minute of
    the machine falls on all of them."""
    names = list(runs)
    samples: dict[str, list[float]] = {name: [] for name in names}
    for number in range(rounds):
        first = number % len(names)
        for name in names[first:] + names[:first]:
            samples[name].append(runs[name]())
    return samples


def table(results: Mapping[str, Sequence[Figure]]) -> str:
    rows = [("Run", "Figure", "Value", "Target", "", "")]
    for run, figures in results.items():
        for each in figures:
            value = f"{each.value:,.{0 if each.value >= 100 or each.value % 1 == 0 else 2}f}"
            rows.append(
                (run, each.name, f"{value} {each.unit}", each.target, each.verdict, each.note)
            )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def write(path: Path, results: Mapping[str, Sequence[Figure]], **about: object) -> None:
    figures = {
        run: [asdict(figure) | {"verdict": figure.verdict} for figure in each]
        for run, each in results.items()
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({**_circumstances(), **about, "runs": figures}, indent=1) + "\n")


def _circumstances() -> dict[str, object]:
    commit = subprocess.run(
        ["git", "describe", "--always", "--dirty"], capture_output=True, text=True
    )
    return {
        "commit": commit.stdout.strip(),
        "system": f"{platform.system()} {platform.machine()}",
        "python": platform.python_version(),
        "cores": os.cpu_count(),
        "memory_gb": round(psutil.virtual_memory().total / 2**30),
    }
