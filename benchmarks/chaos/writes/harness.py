"""Runs the real reconcilers on the real servers, one reconcile at a time, so that runs repeat."""

import time
from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial

import orjson
import psycopg
from structlog.testing import capture_logs

from benchmarks import rig
from benchmarks.chaos.writes import faults, state
from benchmarks.chaos.writes.faults import Fault, Injector, Killed
from benchmarks.chaos.writes.scenarios import TAG, Scenario
from reconcilers.composition.kinds import COMPOSITION, XRD
from reconcilers.kube.client import Client, Query
from reconcilers.kube.errors import KubeError
from reconcilers.kube.events import Recorder
from reconcilers.providers import kubernetes, sql
from reconcilers.resource import conditions, crds, meta
from reconcilers.resource.keys import CONFIG_MAP, NAMESPACE, SECRET, Key, Kind, Object
from reconcilers.runtime import plugins
from reconcilers.runtime.controller import Controller, Outcome, ReconcileContext, Retry
from reconcilers.testing import eventually
from xplane_admin.control import samples
from xplane_admin.sandbox.ports import HOST
from xplane_admin.sandbox.postgres import ADMIN, Postgres
from xplane_admin.testing.cluster import unique

CREATE, DELETE = "create", "delete"

_PLUG_INS = ["postgres", "sql", "kubernetes", "composition"]
_ROUNDS = 20
_BY_PRODUCTS = [
    SECRET,
    CONFIG_MAP,
    *(scope.usage for each in (sql, kubernetes) for scope in each.PROVIDER.scopes),
]


class WrongStateError(Exception):
    """The reconcilers never settle, or settle in the wrong state."""


@dataclass(frozen=True)
class ControlPlane:
    client: Client
    postgres: Postgres
    root: psycopg.Connection
    controllers: dict[str, Controller]


@contextmanager
def control_plane() -> Iterator[ControlPlane]:
    """A sandbox with the demo's defaults and XRD, and with no role running."""
    with rig.running() as running, capture_logs(), faults.intercepting_postgres():
        client, postgres = running.client, running.servers.managed
        running.install(_PLUG_INS)
        controllers = {each.name: each for each in plugins.load(_PLUG_INS).controllers}
        controllers |= {each.name: each for each in _define_application(client, controllers)}
        running.servers.cluster.start_controller_manager()
        with closing(postgres.connect()) as root:
            # This server never crashes here, and its checkpoints and hashing only take time.
            root.execute("ALTER SYSTEM SET fsync = off")
            root.execute("ALTER SYSTEM SET scram_iterations = 1")
            root.execute("SELECT pg_reload_conf()")
            postgres.ensure_admin()
            password = postgres.password(ADMIN)
            samples.set_up(
                client, _PLUG_INS, host=HOST, port=postgres.port, username=ADMIN, password=password
            )
            yield ControlPlane(client, postgres, root, controllers)


def _define_application(client: Client, controllers: dict[str, Controller]) -> list[Controller]:
    samples.define_application(client)
    [composition], [xrd] = client.items(Query(COMPOSITION)), client.items(Query(XRD))
    # A role, and the database that it owns. The other composed kinds have scenarios of their own.
    del composition["spec"]["pipeline"][0]["input"]["resources"][2:]
    client.update(COMPOSITION, composition)
    _run(controllers[COMPOSITION.name], client, Key.of(composition))
    xrd_controller = controllers[XRD.name]
    eventually(lambda: not isinstance(_run(xrd_controller, client, Key.of(xrd)), Retry))
    assert xrd_controller.spawns
    return list(xrd_controller.spawns(client.get(XRD, Key.of(xrd))))


def _run(controller: Controller, client: Client, key: Key) -> Outcome:
    end = time.monotonic() + controller.timeout
    try:
        return controller.reconcile(
            ReconcileContext(key, client, Recorder(client, controller.name), lambda: end)
        )
    except (KubeError, Killed):
        return Retry()  # as a worker does for the one, and a lease that runs out for the other


def _kind_of(obj: Object) -> Kind:
    return crds.kind_of(obj["apiVersion"], obj["kind"], namespaced="namespace" in obj["metadata"])


def _fingerprint(obj: Object, related: list[Object], injector: Injector) -> Hashable:
    """Changes when the object's own spec does and, for a claim or composite, when anything does."""
    own = obj["metadata"]["generation"], meta.is_deleting(obj) and tuple(meta.finalizers(obj))
    has_others = obj["spec"].keys() & {"resourceRef", "resourceRefs"}
    return (own, len(related), len(injector.writes)) if has_others else own


def _is_collected(objects: list[Object]) -> bool:
    """Whether the garbage collector has done all that it can for now."""
    by_uid = {obj["metadata"]["uid"]: obj for obj in objects}
    owners = {
        uid: owner["uid"] for uid, obj in by_uid.items() if (owner := meta.controller_of(obj))
    }
    waiting = {uid for uid, obj in by_uid.items() if "foregroundDeletion" in meta.finalizers(obj)}
    doomed = [
        by_uid[uid] for uid, owner in owners.items() if owner in waiting or owner not in by_uid
    ]
    return waiting <= set(owners.values()) and all(map(meta.is_deleting, doomed))


class ScenarioRunner:
    """One scenario under names of its own, to be created and deleted again and again."""

    def __init__(self, plane: ControlPlane, scenario: Scenario) -> None:
        self._plane, self._client = plane, plane.client
        self._tag = tag = unique("run").replace("-", "")
        text = orjson.dumps([scenario.manifest, *scenario.given]).replace(
            TAG.encode(), tag.encode()
        )
        self._manifest, *given = orjson.loads(text)
        self._kinds = [_kind_of(self._manifest), *map(self._kind_named, scenario.others)]
        self._undo = scenario.undo.replace(TAG, tag)
        self._given = [_kind_of(obj) for obj in given]
        self._inside = [obj["metadata"]["name"] for obj in given if obj["kind"] == "Database"]
        self._client.create(NAMESPACE, {"metadata": {"name": tag}})
        for obj in given:
            self._client.create(_kind_of(obj), obj)
        self._settle(self._given, CREATE, Injector(Fault.AFTER, set()))

    def create(self, injector: Injector) -> None:
        self._client.create(self._kinds[0], self._manifest)
        self._settle(self._kinds, CREATE, injector)

    def delete(self, injector: Injector) -> None:
        self._client.delete(self._kinds[0], Key.of(self._manifest))
        self._settle(self._kinds, DELETE, injector)
        if self._undo:
            self._plane.root.execute(self._undo)

    def state(self) -> Counter[str]:
        """Read from the servers, with no regard to what the reconcilers were seen to write."""
        plane, tag = self._plane, self._tag
        objects = self._list([*self._kinds, *self._given, *_BY_PRODUCTS])
        objects.append(self._client.get(NAMESPACE, Key("", tag)))
        lines = [
            *state.of_objects(objects),
            *state.of_server(plane.postgres, plane.root, tag, self._inside),
        ]
        return Counter(state.normalized(line, tag) for line in lines)

    def is_ready(self) -> bool:
        return all(conditions.is_true(obj, conditions.READY) for obj in self._list(self._kinds))

    def _settle(self, kinds: list[Kind], phase: str, injector: Injector) -> None:
        """Reconciles until nothing is left to do.

        An object is reconciled again only if it asked to be, or if a watch could have woken it. So
        no poll can cover for a reconcile that gave up.
        """
        handled: dict[str, Hashable] = {}
        for _ in range(_ROUNDS):
            objects, is_quiet = self._once_collected(kinds), True
            for kind, obj in ((k, o) for k in kinds for o in objects if k.matches(o)):
                uid = obj["metadata"]["uid"]
                if handled.get(uid) == _fingerprint(obj, objects, injector):
                    continue
                is_quiet, targets = False, len(injector.targets)
                outcome = self._reconcile(kind, Key.of(obj), phase, injector)
                is_done = not isinstance(outcome, Retry)
                handled[uid] = _fingerprint(obj, objects, injector) if is_done else None
                if injector.fault is Fault.ABANDONED and len(injector.targets) < targets:
                    return
            if is_quiet:
                return
        errors = [
            (o["kind"], conditions.find(o, conditions.SYNCED).get("message")) for o in objects
        ]
        raise WrongStateError(f"the {phase} never settles: {errors}")

    def _reconcile(self, kind: Kind, key: Key, phase: str, injector: Injector) -> Outcome:
        hook = injector.hook(phase, kind.kind, partial(state.normalized, tag=self._tag))
        with faults.reporting_statements(hook):
            client = faults.intercepted(self._client, hook)
            return _run(self._plane.controllers[kind.name], client, key)

    def _once_collected(self, kinds: list[Kind]) -> list[Object]:
        objects = self._list(kinds)
        if _is_collected(objects):
            return objects
        eventually(lambda: _is_collected(self._list(kinds)), interval=0.02)
        return self._list(kinds)

    def _list(self, kinds: list[Kind]) -> list[Object]:
        found = (obj for kind in dict.fromkeys(kinds) for obj in self._client.items(Query(kind)))
        return [obj for obj in found if self._tag.encode() in orjson.dumps(obj)]

    def _kind_named(self, name: str) -> Kind:
        query = self._plane.controllers[name].query
        assert query
        return query.kind
