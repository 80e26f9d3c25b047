"""Takes each step of a scenario on both sides, and compares the sides after every reconcile."""

import itertools
import json
from datetime import timedelta

from conformance.managed import allowances, snapshots
from conformance.managed.allowances import Reconcile
from conformance.managed.sides import CREATION_GRACE, OWN
from conformance.support import provider
from reconcilers.resource import meta
from reconcilers.resource.keys import SECRET, Key
from tests.support import eventually

_numbers = itertools.count()
_TIMED_OUT = ("context deadline exceeded", "gave no answer")


class MismatchError(AssertionError):
    """The sides differ in a way that the docs do not list."""


class _TooSlowError(Exception):
    """A reconcile ran out of time before it reached the call that was to hang."""


def _has_timed_out_early(fields, verb):
    last_calls = [verb] if verb == "connect" else [verb, "disconnect"]
    has_timed_out = any(text in json.dumps(fields) for text in _TIMED_OUT)
    return has_timed_out and allowances.verbs(fields)[-2:] != last_calls


def play(sides, scenario, scope, naming):
    """Runs `scenario(pair)`, and returns the pair."""
    # Waiting out a timeout is costly, so it is short, and longer only if the machine needs that.
    for timeout in (0.5, 2, 8, 32):
        pair = Pair(sides, scope, naming, timeout)
        try:
            scenario(pair)
        except _TooSlowError:
            continue
        return pair
    raise AssertionError("no reconcile reached its external call in time")


class Pair:
    """One scenario's objects on both sides. A method acts on the Network `it` unless told a name.

    The scenario has a ProviderConfig of its own, which its Networks use.
    """

    def __init__(self, sides, scope, naming, short_timeout):
        self._sides = [(side, side.scopes[scope]) for side in sides]
        self._short_timeout = short_timeout
        self._prefix = f"s{next(_numbers)}"
        self._uids = {}
        self._steps = []
        self._last = {}
        self.is_namespaced = scope != "cluster"
        self.namings = [naming, naming]
        self.naming = naming
        self.reconciles = []
        self.allowances_used = set()
        self.has_diverged = False
        """A listed difference has left the sides in states that cannot be compared any further."""
        for side in sides:
            side.external.reset()
        self.add_config()

    def name(self, name="it"):
        return f"{self._prefix}-{name}"

    def labels(self, value="yes"):
        """Labels that no other scenario's objects have."""
        return {self._prefix: value}

    def get(self, name="it"):
        """The Go side's Network."""
        side, kinds = self._sides[0]
        return side.client.find(kinds.network, side.key(kinds.network, self.name(name)))

    def id(self, name="it"):
        """The Network's external name, if an external resource has it."""
        id = (obj := self.get(name)) and meta.external_name(obj)
        return id if id in self.external_ids() else None

    def external_ids(self):
        return list(self._sides[0][0].external.resources())

    def create(self, name="it", *, metadata=None, spec=None, namespace=OWN, **parameters):
        self._note("create", name, metadata, spec, parameters)
        secret = {"name": self.name(name)} | ({} if self.is_namespaced else {"namespace": OWN})
        defaults = {"providerConfigRef": self.config_ref(), "writeConnectionSecretToRef": secret}
        fields = {"spec": defaults | {"forProvider": parameters} | (spec or {})}
        for side, kinds in self._sides:
            made = self._create(side, kinds.network, name, metadata, fields, namespace)
            self._uids[side.namespace, name] = made["metadata"]["uid"]

    def patch(self, name="it", **patch):
        self._note("patch", name, patch)
        for side, kinds in self._sides:
            key = side.key(kinds.network, self.name(name))
            side.client.patch(kinds.network, key, side.localise(patch))

    def annotate(self, annotations, name="it"):
        self.patch(name, metadata={"annotations": annotations})

    def set(self, name="it", **parameters):
        self.patch(name, spec={"forProvider": parameters})

    def remove_finalizer(self, finalizer, name="it"):
        kept = [other for other in meta.finalizers(self.get(name)) if other != finalizer]
        self.patch(name, metadata={"finalizers": kept})

    def delete(self, name="it", propagation="Background"):
        self._note("delete", name, propagation)
        for side, kinds in self._sides:
            key = side.key(kinds.network, self.name(name))
            side.client.delete(kinds.network, key, propagation=propagation)

    def let_time_pass(self, name="it"):
        """Moves the create stamps back beyond the creation grace."""
        self._note("let time pass", name)
        for side, kinds in self._sides:
            key = side.key(kinds.network, self.name(name))
            now = meta.annotations(side.client.get(kinds.network, key))
            times = {each: meta.parse_time(now[each]) for each in snapshots.STAMPS if each in now}
            gap = timedelta(seconds=2 * CREATION_GRACE)
            if earlier := {stamp: (time - gap).isoformat() for stamp, time in times.items()}:
                side.client.patch(kinds.network, key, {"metadata": {"annotations": earlier}})

    def external(self, method, *arguments, **options):
        """Calls a method of both external systems."""
        self._note(method, *arguments, options)
        for side, _ in self._sides:
            getattr(side.external, method)(*arguments, **options)

    def add_secret(self, name="it", *, metadata=None, **fields):
        self._note("add Secret", name, metadata, fields)
        for side, _ in self._sides:
            self._create(side, SECRET, name, metadata, fields)

    def delete_secret(self, name="it"):
        self._note("delete Secret", name)
        for side, _ in self._sides:
            side.client.delete(SECRET, side.key(SECRET, self.name(name)))

    def config_ref(self, name="config"):
        kind = {"kind": self._sides[0][1].config.kind} if self.is_namespaced else {}
        return {"name": self.name(name), **kind}

    def add_config(self, name="config", token=None):
        self._note("add config", name, token)
        for side, kinds in self._sides:
            token = token or side.external.token
            provider.add_config(side.client, kinds.config, self.name(name), token, side.namespace)

    def delete_config(self, name="config"):
        self._note("delete config", name)
        for side, kinds in self._sides:
            side.client.delete(kinds.config, side.key(kinds.config, self.name(name)))

    def delete_usage(self, name="it"):
        """Does what the garbage collector would. None runs, so that nothing races a comparison."""
        self._note("delete usage", name)
        for side, kinds in self._sides:
            side.client.delete(kinds.usage, side.key(kinds.usage, self._uids[side.namespace, name]))

    def reconcile(self, name="it", *, times=1):
        for _ in range(times):
            self._reconcile(name, "network")

    def reconcile_config(self, name="config"):
        self._reconcile(name, "config")

    def time_out(self, verb, *, after=False):
        """Reconciles once, while a call hangs for longer than the reconcile's timeout."""
        self._reconcile_hanging(verb, after, kill=False)

    def kill_during(self, verb, *, after=False):
        """Reconciles once, and kills both providers if they make that call."""
        self._reconcile_hanging(verb, after, kill=True)

    def _reconcile_hanging(self, verb, after, kill):
        # Stamps have whole seconds, and an earlier create must not share this one's.
        self.let_time_pass()
        self.external("hang", self.name(), verb, after=after)
        self._reconcile("it", "network", kill=kill, hanging=None if kill else verb)
        eventually(lambda: not any(side.external.hanging(self.name()) for side, _ in self._sides))
        for side, _ in self._sides:
            side.external.clear(self.name(), verb)

    def _reconcile(self, name, role, *, kill=False, hanging=None):
        self._note("reconcile", name, *["and kill"] * kill)
        first, first_kinds = self._sides[0]
        kind = getattr(first_kinds, role)
        before = first.client.find(kind, first.key(kind, self.name(name)))
        found = before and first.external.resources().get(meta.external_name(before))
        earlier_calls = []
        for (side, kinds), naming in zip(self._sides, self.namings, strict=True):
            earlier_calls.append(len(side.external.calls(self.name(name))))
            kind = getattr(kinds, role)
            request = side.key(kind, self.name(name))._asdict() | {"naming": naming}
            request |= {"apiVersion": kind.api_version, "kind": kind.kind}
            timeout = self._short_timeout if hanging else 60
            side.process.write_line(json.dumps(request | {"timeout": timeout}))
        results = [self._result(side, kill) for side, _ in self._sides]
        go, ours = (
            self._snapshot(*side, name, role, result, skipped)
            for side, result, skipped in zip(self._sides, results, earlier_calls, strict=True)
        )
        if hanging and (_has_timed_out_early(go, hanging) or _has_timed_out_early(ours, hanging)):
            raise _TooSlowError
        earlier = self._last.get(name, ({}, {}))
        self._last[name] = go, ours
        at_start = first.generalise(snapshots.of_object(before))
        self._compare(Reconcile(role, at_start, found, *earlier, go, ours))

    def _result(self, side, kill):
        if kill:
            eventually(lambda: side.process.has_output() or side.external.hanging(self.name()), 120)
            if side.external.hanging(self.name()):
                side.process.kill()
                side.process.start()
                return None
        return json.loads(side.process.read_line())

    def _snapshot(self, side, kinds, name, role, result, earlier_calls):
        kind = getattr(kinds, role)
        obj = side.client.find(kind, side.key(kind, self.name(name)))
        fields = snapshots.of_result(result) | snapshots.of_object(obj)
        if role == "network":
            uid = self._uids[side.namespace, name]
            calls = side.external.calls(self.name(name))[earlier_calls:]
            # A disconnect is about no external resource.
            fields["calls"] = [
                [c.verb, c.verb != "disconnect" and c.id, c.parameters] for c in calls
            ]
            secret = side.client.find(SECRET, Key(side.namespace, self.name(name)))
            usage = side.client.find(kinds.usage, side.key(kinds.usage, uid))
            fields |= snapshots.of_secret(secret, uid) | snapshots.of_usage(usage, uid)
        return side.generalise(fields)

    def _compare(self, reconcile):
        __tracebackhide__ = True
        self.reconciles.append(reconcile)
        differing = snapshots.differing(reconcile.go, reconcile.ours)
        used, unlisted = allowances.judge(reconcile, differing)
        self.allowances_used |= used
        self.has_diverged = not used.isdisjoint(allowances.DIVERGENCES)
        if unlisted:
            lines = [
                f"{name}\n    Go:   {reconcile.go.get(name)}\n    ours: {reconcile.ours.get(name)}"
                for name in unlisted
            ]
            lines.append(f"Go's Synced says: {reconcile.go.get('Synced.message')}")
            steps = "\n  ".join(self._steps)
            raise MismatchError("\n".join([*lines, f"after these steps:\n  {steps}"]))

    def _create(self, side, kind, name, metadata, fields, namespace=OWN):
        metadata = side.key(kind, self.name(name), namespace)._asdict() | (metadata or {})
        head = {"apiVersion": kind.api_version, "kind": kind.kind, "metadata": metadata}
        return side.client.create(kind, side.localise(head | fields))

    def _note(self, *words):
        assert not self.has_diverged, "the scenario goes on after the sides have diverged"
        self._steps.append(" ".join(str(word) for word in words if word))
