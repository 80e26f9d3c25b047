"""`make chaos`. Each part yields figures, and a figure that misses its target is a violation."""

import argparse
import sys
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from benchmarks import report, runner
from benchmarks.chaos.guards import GUARDS

PARTS = ("storm", "writes")


def main() -> int:
    given = _arguments()
    parts = {part: partial(_measure, part, given) for part in given.parts or PARTS}
    about = {name: getattr(given, name) for name in ("seed", "claims", "seconds", "without")}
    ending = runner.run(parts, given.output, **about)
    return int(ending.missed or not ending.finished)


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="make chaos ARGS=", description="Provisions and deletes under faults."
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of: {', '.join(PARTS)}")
    parser.add_argument("--output", type=Path, default=Path(".xplane/chaos.json"))
    storm = parser.add_argument_group("the storm")
    storm.add_argument("--seed", type=int, default=1, help="of the faults and the workload")
    storm.add_argument("--claims", type=int, default=240)
    storm.add_argument("--seconds", type=int, default=300, help="for how long faults begin")
    storm.add_argument("--without", choices=GUARDS, help="remove a guard, to see the run fail")
    given = parser.parse_args()
    if unknown := set(given.parts) - set(PARTS):
        parser.error(f"no part is named {', '.join(sorted(unknown))}")
    if not (1 <= given.claims <= 2000 and 1 <= given.seconds <= 3600):
        parser.error("--claims must be from 1 to 2000, and --seconds from 1 to 3600")
    return given


def _measure(part: str, given: argparse.Namespace) -> Iterable[report.Figure]:
    # Imported late, as both need Django to be set up.
    if part == "writes":
        from benchmarks.chaos import writes

        return writes.measure()
    from benchmarks.chaos import storm

    logs = given.output.with_name(f"{given.output.stem}-logs")
    return storm.measure(given.seed, given.claims, given.seconds, given.without, logs)


if __name__ == "__main__":
    sys.exit(main())
