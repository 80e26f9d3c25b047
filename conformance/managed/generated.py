"""Generates scenarios: a random Network, and random changes and faults between its reconciles."""

import random
from functools import partial

from conformance.managed.scenarios import BACKUP, NAMINGS, POLICY_SETS, Case
from conformance.managed.sides import SCOPES
from conformance.support.external import VERBS
from reconcilers.resource import meta

_STEPS = 12
# Most sets are invalid, and a scenario under an invalid set does little.
_LIKELY_POLICIES = [s for s in POLICY_SETS if "Observe" in s and "*" not in s] + [["*"]] * 12


def case(seed):
    chance = random.Random(seed)
    return Case(str(seed), partial(_play, seed=seed), chance.choice(SCOPES), chance.choice(NAMINGS))


def _play(p, seed):
    chance = random.Random(f"steps {seed}")
    _create(p, chance)
    for _ in range(_STEPS):
        if p.has_diverged or not (obj := p.get()):
            return
        weights, changes = zip(*_changes(p, obj, chance), strict=True)
        chance.choices(changes, weights)[0]()
        if not p.has_diverged:
            p.reconcile()


def _create(p, chance):
    metadata, spec, parameters = {}, {}, {"size": 2}
    if chance.random() < 0.25:
        p.external("put", "heirloom", size=chance.choice([2, 7]))
        metadata["annotations"] = {meta.EXTERNAL_NAME: "heirloom"}
    if chance.random() < 0.15:
        metadata["finalizers"] = [BACKUP]
    if chance.random() < 0.4:
        spec["managementPolicies"] = chance.choice(_LIKELY_POLICIES)
    if chance.random() < 0.3 and not p.is_namespaced:
        spec["deletionPolicy"] = "Orphan"
    if chance.random() < 0.2:
        spec["writeConnectionSecretToRef"] = None
    if chance.random() < 0.5:
        parameters["tier"] = "gold"
    if chance.random() < 0.3:
        named = {"annotations": {meta.EXTERNAL_NAME: "id-parent"}, "labels": p.labels()}
        p.create("parent", metadata=named)
        by_name, by_label = {"name": p.name("parent")}, {"matchLabels": p.labels()}
        parameters |= chance.choice([{"parentIdRef": by_name}, {"parentIdSelector": by_label}])
    p.create(metadata=metadata, spec=spec, **parameters)


def _changes(p, obj, chance):
    """What can happen next, each with its weight."""
    name, id, after = p.name(), p.id(), chance.random() < 0.3
    number = chance.randrange(1, 1000)
    policies = chance.choice(chance.choice([_LIKELY_POLICIES] * 5 + [POLICY_SETS]))
    yield 12, lambda: None
    yield 6, p.let_time_pass
    yield 4, lambda: p.set(size=number)
    yield 1, lambda: p.set(tier=None)
    yield 3, lambda: p.patch(spec={"managementPolicies": policies})
    yield 2, lambda: p.annotate({meta.RECONCILE_REQUESTED: f"request-{number}"})
    yield 1, p.delete_secret
    yield 4, lambda: p.external("fail", name, chance.choice(VERBS), after=after)
    yield 2, lambda: p.external("slow", name, chance.choice(["create", "delete"]))
    yield 6, lambda: p.external("clear")
    yield 1, lambda: p.add_config(token=chance.choice([None, "an-expired-token"]))
    yield 0.5, lambda: p.time_out(chance.choice(VERBS[:-1]), after=after)
    if meta.is_paused(obj):
        yield 30, lambda: p.annotate({meta.PAUSED: None})
    else:
        yield 1, lambda: p.annotate({meta.PAUSED: "true"})
    if meta.is_create_unfinished(obj):
        yield 30, lambda: p.annotate({meta.CREATE_PENDING: None})
    if not meta.is_deleting(obj):
        yield 4, p.delete
    elif BACKUP in meta.finalizers(obj):
        yield 20, lambda: p.remove_finalizer(BACKUP)
    if id:
        yield 4, lambda: p.external("drift", id, size=number)
        yield 2, lambda: p.external("drift", id, state=chance.choice(["available", "broken"]))
        yield 4, lambda: p.external("vanish", id)
    else:
        yield 2, lambda: p.kill_during("create", after=after)
