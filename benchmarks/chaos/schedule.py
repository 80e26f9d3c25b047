"""Which fault strikes what, when and for how long. The seed decides all of it."""

import random
from collections.abc import Sequence
from typing import Literal, NamedTuple

from reconcilers.runtime.queue import LEASE

Verb = Literal["kill", "restart", "freeze", "wipe", "cut", "stall", "throttle"]

WORKERS = ("worker-1", "worker-2")
DISPATCHES = ("dispatch-1", "dispatch-2")
LEADER = "dispatch"
"""Whichever dispatch leads when the fault begins."""
SERVERS = ("kube-apiserver", "redis", "postgres", "managed-postgres")
PARTITION = "worker-1/redis"
"""The way to Redis of one worker alone."""

_BRIEF = (1.0, 6.0)
_PAST_LEASE = (LEASE + 4, LEASE + 8)


class Card(NamedTuple):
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
DECK = (
    *(Card("kill", role) for role in (*WORKERS, LEADER, "mirror")),
    *(Card("freeze", role, _PAST_LEASE) for role in (*WORKERS, LEADER, "mirror")),
    Card("freeze", WORKERS[1]),
    Card("wipe", "redis", (0, 0)),
    Card("restart", "redis"),
    Card("kill", "redis"),
    Card("kill", "postgres"),
    Card("restart", "managed-postgres"),
    Card("restart", "kube-apiserver"),
    *(Card(verb, server) for verb in _NETWORK for server in SERVERS),
    Card("cut", PARTITION, _PAST_LEASE),
)
SECONDS_A_DECK = 300


def deal(seed: int, seconds: float, deck: Sequence[Card] = DECK) -> list[Fault]:
    """Every card at least once, evenly over the time. Faults overlap, but not on one target."""
    dice = random.Random(seed)
    decks = max(round(seconds / SECONDS_A_DECK), 1)
    cards = [card for _ in range(decks) for card in dice.sample(deck, len(deck))]
    free_at: dict[str, float] = {}
    faults = []
    for number, (verb, target, lengths) in enumerate(cards):
        at = max((number + dice.random()) * seconds / len(cards), free_at.get(target, 0))
        faults.append(Fault(at, verb, target, dice.uniform(*lengths)))
        free_at[target] = at + faults[-1].seconds + 1
    return sorted(faults)


def finale(seconds: float) -> list[Fault]:
    """Strikes as the last claims arrive, so that the time to settle is never an idle system's."""
    return [Fault(seconds, "kill", WORKERS[0], 1), Fault(seconds, "wipe", "redis", 0)]
