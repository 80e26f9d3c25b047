"""Plays one case against an engine, and takes a snapshot after each of its steps."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from conformance.composition import comparing, reconciling, tracking
from conformance.composition.engine import FUNCTIONS, PATIENCE, wait
from conformance.composition.manifests import API, manifest, named
from conformance.composition.snapshots import Normaliser
from reconcilers.composition.kinds import COMPOSITION, RESOURCE_NAME, REVISION, XRD
from reconcilers.composition.xrd.definition import Definition
from reconcilers.kube.errors import ApiError
from reconcilers.managed import secrets
from reconcilers.resource import conditions, meta
from reconcilers.resource.keys import CRD, Key
from reconcilers.resource.paths import dig

AT_ONCE = 6
"""How many cases are played side by side."""

_CACHE_LAG = 0.7
"""Seconds without a change, both before and after a reconcile, as Crossplane reads from a cache."""


@dataclass
class Outcome:
    steps: dict = field(default_factory=dict)
    """The snapshots, by the steps' titles."""
    late: list = field(default_factory=list)
    """The steps whose expected state did not come about until the driver forced a reconcile."""


@contextmanager
def playing(engine, cases, expected=lambda case: []):
    """Plays cases in the background, and yields the future of each one's outcome, by its name.

    `expected` gives the recordings, if any, that each step of a case waits to agree with.
    """
    engine.install(definition for case in cases for definition in case.definitions)
    pool = ThreadPoolExecutor(AT_ONCE)
    try:
        yield {it.name: pool.submit(Play(engine, it, expected(it)).run) for it in cases}
    finally:
        pool.shutdown(cancel_futures=True)


class Play:
    """What a case's script is given. It acts as the user, and as the provider."""

    def __init__(self, engine, case, expected):
        self.engine = engine
        self.name = case.name
        self.is_native = case.is_native
        self._case = case
        self._expected = expected
        self._tracker = tracking.Tracker(engine)
        self._normaliser = Normaliser(engine.functions)
        self._hidden = [XRD, CRD, COMPOSITION, REVISION]
        self._answers = {}
        self._outcome = Outcome()

    def run(self):
        try:
            self._case.script(self)
        finally:
            # An XR that cannot be composed is retried for ever, which would slow the other cases.
            self.engine.remove(self._removable())
        return self._outcome

    # The user

    def apply(self, obj):
        """Applies an object. For a Composition, waits until its revision exists."""
        self._tracker.add(obj)
        if not COMPOSITION.matches(obj):
            return self.engine.apply(obj)
        before = self._newest_revision(obj)
        stored = self.engine.apply(obj)
        wait(lambda: self._newest_revision(obj) > before)
        self._read()  # a revision is known by the number that it had at first
        return stored

    def composition(self, definition, *templates, name="", pipeline=None, spec=None, **more):
        """A Composition in the case's mode. `more` is its metadata, or goes beside `resources`."""
        defined = definition["spec"]
        metadata = {each: more.pop(each, None) for each in ("labels", "annotations")}
        body = {"resources": list(templates), **more}
        if self.is_native:
            body["mode"] = "Resources"
        else:
            steps = pipeline or [self.patching_step("patch", **body)]
            body = {"mode": "Pipeline", "pipeline": steps}
        serves = {"apiVersion": f"{defined['group']}/v1", "kind": defined["names"]["kind"]}
        body |= {"compositeTypeRef": serves, **(spec or {})}
        return manifest(f"{API}/v1", COMPOSITION.kind, self.called(name), **metadata, spec=body)

    def compose(self, definition, *templates, **more):
        """Applies a Composition, and returns a reference to it."""
        return named(Key.of(self.apply(self.composition(definition, *templates, **more))).name)

    def patching_step(self, step, **settings):
        given = {"apiVersion": "pt.fn.crossplane.io/v1beta1", "kind": "Resources", **settings}
        function = named(self.engine.functions[FUNCTIONS[0]])
        return {"step": step, "functionRef": function, "input": given}

    def auto_ready_step(self):
        return {"step": "ready", "functionRef": named(self.engine.functions[FUNCTIONS[1]])}

    def called(self, suffix=""):
        """A name that no other case uses."""
        return f"{self.name}-{suffix}" if suffix else self.name

    def patch(self, obj, **patch):
        return self.engine.patch(obj, patch)

    def annotate(self, obj, name, value):
        self.patch(obj, metadata={"annotations": {name: value}})

    def delete(self, obj, propagation="Background"):
        self._read()  # whatever goes with the object must be known beforehand
        self.engine.delete(obj, propagation)

    def attempt(self, title, request):
        """Adds to the next snapshot whether the API server accepts a request."""
        try:
            request()
            self._answers[title] = "accepted"
        except ApiError as error:
            self._answers[title] = f"refused with {error.status}"

    # The provider

    def provide(self, obj, *, ready=True, secret=None, **status):
        """Writes a composed resource's status and, if `secret` is given, its connection Secret."""
        if secret is not None:
            key = secrets.key_of(obj)
            written = manifest("v1", "Secret", key.name, key.namespace, type=secrets.TYPE)
            meta.set_controller(written, obj)
            self.apply(written | {"data": secrets.encode(secret)})
        reason = "Available" if ready else "Unavailable"
        condition = {"type": "Ready", "status": str(ready), "reason": reason}
        self.set_status(obj, {"conditions": [condition]} | status)

    def set_status(self, obj, status):
        self.engine.patch_status(obj, {"status": status})

    def hold(self, obj):
        self.engine.set_hold(obj, present=True)

    def release(self, obj):
        self.engine.set_hold(obj, present=False)

    # Looking

    def objects(self):
        return self._read()

    def composite_of(self, claim):
        def find():
            reference = self.engine.peek(claim)["spec"]["resourceRef"]
            return self.engine.peek(reference | {"metadata": named(reference["name"])})

        wait(lambda: dig(self.engine.peek(claim), "spec", "resourceRef"))
        return wait(find)

    def composed(self, composite, name):
        """Waits for the XR's composed resource that has this name in the Composition."""

        def find():
            children = (it for it in self._read() if meta.is_controlled_by(it, composite))
            return next(
                (it for it in children if meta.annotations(it).get(RESOURCE_NAME) == name), None
            )

        return wait(find)

    def revision(self, composition, number):
        revisions = self._tracker.revisions({"metadata": composition})
        return next(named(Key.of(it).name) for it in revisions if it["spec"]["revision"] == number)

    def has_revision(self, composition, number):
        return self._newest_revision(composition) >= number

    def is_gone(self, *objects):
        """Whether none of these objects exists. One that has been created again does not count."""
        uids = [dig(self.engine.peek(obj), "metadata", "uid") for obj in objects]
        return all(uid != obj["metadata"]["uid"] for uid, obj in zip(uids, objects, strict=True))

    def is_composite_or_claim(self, obj):
        definitions = [Definition(it) for it in self._case.definitions if XRD.matches(it)]
        kinds = [kind for it in definitions for kind in (it.composite, it.claim) if kind]
        return any(kind.matches(obj) for kind in kinds)

    def reason(self, obj, condition="Ready"):
        return conditions.find(self.engine.peek(obj) or {}, condition).get("reason")

    def show(self, *kinds, definition=None):
        """Has the snapshots include XRDs, CRDs or revisions, which they leave out by default."""
        self._hidden = [kind for kind in self._hidden if kind not in kinds]
        if definition:
            self._tracker.add(definition)

    # Snapshots

    def record(self, title, until=lambda: True):
        """Ends a step: waits until the engine has done all that it will, and takes a snapshot.

        The driver knows when XRs, claims and the garbage collector are done. `until` must say when
        anything else is: a Usage, an XRD, or an XR or claim that is being deleted.
        """
        assert title not in self._outcome.steps, f"two steps are called {title!r}"
        self._outcome.steps[title] = self._expect(title) if self._expected else self._observe(until)
        self._answers = {}

    def settle(self):
        """Waits until reconciling every XR and claim changes nothing. Returns the snapshot."""
        deadline = time.monotonic() + 2 * PATIENCE
        while True:
            before = self._quiet_snapshot()
            self._reconcile(self._read())
            after = self._quiet_snapshot()
            if before == after == self._snapshot(self._read(live=True)):
                return after
            assert time.monotonic() < deadline, f"it keeps changing: {before} became {after}"

    def _quiet_snapshot(self):
        """The snapshot, once the garbage collector is done and nothing is changing."""
        last = {"snapshot": None}

        def quiet():
            objects = self._read()
            self._delete_stragglers(objects)
            assert not (pending := tracking.awaits_garbage_collector(objects)), pending
            snapshot = self._snapshot(objects)
            if snapshot != last["snapshot"]:
                last.update(snapshot=snapshot, since=time.monotonic())
            assert time.monotonic() - last["since"] > _CACHE_LAG, "it is still changing"
            return [snapshot]

        return wait(quiet)[0]

    def _delete_stragglers(self, objects):
        """Deletes what a reconcile under way made again during its XR's foreground deletion.

        The garbage collector overlooks such an object until another of that XR's goes.
        """
        for obj in tracking.stragglers(objects):
            if not self.is_composite_or_claim(obj):
                self.engine.delete(obj, "Foreground")  # as the collector does, if it comes first

    def _observe(self, until):
        wait(until)
        return self.settle()

    def _expect(self, title):
        """The engine must reach the recorded state unprompted, and be in it after a reconcile."""

        def agreeing(*, live=False):
            objects = self._read(live=live)
            self._delete_stragglers(objects)
            snapshot = self._snapshot(objects)
            engine = self.engine.name
            differs = any(
                comparing.unexplained(engine, it, title, snapshot) for it in self._expected
            )
            return not differs and [snapshot]

        try:
            wait(agreeing)
        except AssertionError:
            self._outcome.late.append(title)
            return self.settle()
        self._reconcile(self._read())
        with suppress(AssertionError):
            return wait(lambda: agreeing(live=True))[0]
        return self.settle()  # the test reports how it differs

    def _reconcile(self, objects):
        reconciling.reconcile(self.engine, filter(self.is_composite_or_claim, objects))
        self._tracker.unlisted(objects)

    def _read(self, *, live=False):
        objects = self._tracker.read(live=live)
        self._normaliser.learn(objects)
        return objects

    def _snapshot(self, objects):
        shown = [obj for obj in objects if not any(kind.matches(obj) for kind in self._hidden)]
        answers = {"API server": dict(self._answers)} if self._answers else {}
        return self._normaliser.snapshot(shown) | answers

    def _newest_revision(self, composition):
        """The highest number among the revisions that an XR could use."""
        return max(
            (
                revision["spec"]["revision"]
                for revision in self._tracker.revisions(composition)
                if self.engine.name != "v2" or conditions.find(revision, "ValidPipeline")
            ),
            default=0,
        )

    def _removable(self):
        self._read()
        return [it for it in self._tracker.known if not (XRD.matches(it) or CRD.matches(it))]
