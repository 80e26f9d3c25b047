"""`make bench`. A run is a module of `benchmarks.speed` with `measure(options)`, which yields
figures, and starts and stops its own servers."""

import argparse
import importlib
import os
import pkgutil
import signal
import sys
import traceback
from pathlib import Path

import django

from benchmarks import report, speed


def main() -> int:
    known = [m.name for m in pkgutil.iter_modules(speed.__path__)]
    parser = argparse.ArgumentParser(prog="make bench ARGS=", description="Measures speed.")
    parser.add_argument("runs", nargs="*", metavar="RUN", help=f"any of: {', '.join(known)}")
    parser.add_argument("--rounds", type=int, default=3, help="of each comparison")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the numbers of objects")
    parser.add_argument("--output", type=Path, default=Path(".xplane/bench.json"))
    given = parser.parse_args()
    if unknown := set(given.runs) - set(known):
        parser.error(f"no run is named {', '.join(sorted(unknown))}")
    if given.rounds < 1 or not 0 < given.scale <= 10:
        parser.error("--rounds must be at least 1, and --scale above 0 and at most 10")

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "xplane_admin.settings")
    django.setup()
    options = speed.Options(given.rounds, given.scale)
    results: dict[str, list[report.Figure]] = {}
    broken = []
    for name in given.runs or known:
        print(f"Measuring {name}", file=sys.stderr, flush=True)
        results[name] = []
        try:
            for figure in importlib.import_module(f"{speed.__name__}.{name}").measure(options):
                results[name].append(figure)
        except Exception:  # the other runs' figures are still worth having
            traceback.print_exc()
            broken.append(name)
        report.write(given.output, results, rounds=given.rounds, scale=given.scale, broken=broken)
    print(report.table(results))
    print(f"Wrote {given.output}" + (f". Did not finish: {', '.join(broken)}" if broken else ""))
    return int(bool(broken))


if __name__ == "__main__":
    sys.exit(main())
