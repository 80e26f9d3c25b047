"""Runs the parts of `make bench` or `make chaos` in turn, and keeps whatever they measure."""

import os
import signal
import sys
import traceback
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

import django

from benchmarks import report
from benchmarks.report import Figure


class Ending(NamedTuple):
    finished: bool
    missed: bool


def run(
    parts: Mapping[str, Callable[[], Iterable[Figure]]], output: Path, **about: object
) -> Ending:
    """`about` goes into the JSON. Django is set up before any part is called."""
    results: dict[str, list[Figure]] = {}
    unfinished = list(parts)
    try:
        report.write(output, results, **about, unfinished=unfinished)
    except OSError as error:
        sys.exit(f"cannot write {output}: {error.strerror}")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "xplane_admin.settings")
    django.setup()
    for name, measure in parts.items():
        print(f"Running {name}", file=sys.stderr, flush=True)
        try:
            results.setdefault(name, []).extend(measure())
            unfinished.remove(name)
        except Exception:  # the other parts' figures are still worth having
            traceback.print_exc()
        except KeyboardInterrupt:
            break
        finally:
            report.write(output, results, **about, unfinished=unfinished)
    print(report.table(results))
    print(f"Wrote {output}" + (f". Did not finish: {', '.join(unfinished)}" if unfinished else ""))
    verdicts = {figure.verdict for figures in results.values() for figure in figures}
    return Ending(not unfinished, "MISSED" in verdicts)
