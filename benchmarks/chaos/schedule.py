"""The schedule of faults: which, on what, when and for how long. The seed decides all of it."""

import random
from collections.abc import Sequence
from typing import Literal, NamedTuple

from reconcilers.runtime.queue import LEASE

Verb = Literal["kill", "restart", "freeze", "wipe", "cut", "stall", "throttle"]

WORKERS = ("worker-1", "worker-2")
DISPATCHERS = ("dispatch-1", "dispatch-2")
LEADER = "dispatch"
"""Whichever dispatcher leads when the fault begins."""
SERVERS = ("kube-apiserver", "redis", "postgres", "managed-postgres")
PARTITION = "worker-1/redis"
"""The connection from one worker alone to Redis."""

_BRIEF = (1.0, 6.0)
_PAST_LEASE = (LEASE + 4, LEASE + 8)


class FaultSpec(NamedTuple):
    """A kind of fault. Its length is drawn from the range in `seconds`."""

    verb: Verb
    target: str
    seconds: tuple[float, float] = _BRIEF


class Fault(NamedTuple):
    at: float
    verb: Verb
    target: str
    seconds: float

    def __str__(self) -> str:
        return f"{self.at:5.1f} s: {self.verb} {self.target} for {self.seconds:.1f} s"


_NETWORK: tuple[Verb, ...] = ("cut", "stall", "throttle")
FAULT_SPECS = (
    *(FaultSpec("kill", role) for role in (*WORKERS, LEADER, "mirror")),
    *(FaultSpec("freeze", role, _PAST_LEASE) for role in (*WORKERS, LEADER, "mirror")),
    FaultSpec("freeze", WORKERS[1]),
    FaultSpec("wipe", "redis", (0, 0)),
    FaultSpec("restart", "redis"),
    FaultSpec("kill", "redis"),
    FaultSpec("kill", "postgres"),
    FaultSpec("restart", "managed-postgres"),
    FaultSpec("restart", "kube-apiserver"),
    *(FaultSpec(verb, server) for verb in _NETWORK for server in SERVERS),
    FaultSpec("cut", PARTITION, _PAST_LEASE),
)
SECONDS_PER_ROUND = 300


def generate(seed: int, seconds: float, specs: Sequence[FaultSpec] = FAULT_SPECS) -> list[Fault]:
    """Every spec at least once, evenly over the time. Faults overlap, but not on one target."""
    rng = random.Random(seed)
    rounds = max(round(seconds / SECONDS_PER_ROUND), 1)
    shuffled = [spec for _ in range(rounds) for spec in rng.sample(specs, len(specs))]
    free_at: dict[str, float] = {}
    faults = []
    for number, (verb, target, lengths) in enumerate(shuffled):
        at = max((number + rng.random()) * seconds / len(shuffled), free_at.get(target, 0))
        faults.append(Fault(at, verb, target, rng.uniform(*lengths)))
        free_at[target] = at + faults[-1].seconds + 1
    return sorted(faults)


def final_faults(seconds: float) -> list[Fault]:
    """Faults as the last claims arrive, so that the time to settle is never an idle system's."""
    return [Fault(seconds, "kill", WORKERS[0], 1), Fault(seconds, "wipe", "redis", 0)]
