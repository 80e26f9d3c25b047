"""Operators' rules that need no cluster."""

import threading

import pytest

from examples import websites
from reconcilers import (
    Action,
    AlreadySentError,
    Column,
    CustomKind,
    Finalizer,
    Model,
    Operator,
    Pipeline,
    Rule,
    SkipObserved,
    Task,
    TerminalError,
    Version,
    builtin,
)
from reconcilers.kube import managed_fields
from reconcilers.kube.errors import ConflictError
from reconcilers.operators import descendants
from reconcilers.operators.rehearsal import rehearse
from reconcilers.resource import meta, rbac
from reconcilers.resource.keys import Key
from reconcilers.runtime import plugins
from reconcilers.runtime.controller import Done, RequeueAfter, Retry
from reconcilers.telemetry import notes, spans

LONG_AGO = "2020-01-01T00:00:00Z"
ID = "example.org/cleanup"


class Spec(Model):
    size: int = 1


KIND = CustomKind("example.org/v1", "BackupPolicy", Spec)


def run(*steps, obj=None, action=None, existing=(), **options):
    options.setdefault("descendants", [builtin.CONFIG_MAP, builtin.CLUSTER_ROLE])
    return rehearse(Operator(KIND, *steps, **options), obj, action=action, existing=existing)


def config_map(name="example", data=None, **metadata):
    metadata = {"name": name, "namespace": "default", **metadata}
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data or {}}


def names(objects):
    return [obj["metadata"]["name"] for obj in objects]


def having(obj, **metadata):
    return obj | {"metadata": obj["metadata"] | metadata}


def deleting(*finalizers):
    return {"metadata": {"deletionTimestamp": LONG_AGO, "finalizers": list(finalizers)}}


def nothing(ctx):
    pass


def fail(ctx):
    raise RuntimeError("no luck")


async def asynchronous(ctx):
    pass


def test_steps_share_one_context_in_order_and_a_pipeline_is_a_step():
    def note(word):
        return lambda ctx: ctx.scratch.setdefault("words", []).append((word, ctx.spec.size))

    result = run(note("a"), Pipeline(note("b"), note("c")), note("d"), obj={"spec": {"size": 3}})
    assert result.context.scratch["words"] == [(word, 3) for word in "abcd"]
    assert [result.condition(type)["status"] for type in ("Ready", "Synced")] == ["True", "True"]
    assert result.status["observedGeneration"] == 1


@pytest.mark.parametrize(
    ("declare", "complaint"),
    [
        (lambda: Operator(KIND), "at least one step"),
        (lambda: Operator("pods", nothing), "neither a Kind nor"),
        (lambda: Operator(KIND, lambda: None), "one argument"),
        (lambda: Operator(KIND, asynchronous), "no async"),
        (lambda: Operator(KIND, SkipObserved), r"SkipObserved\(...\)"),
        (lambda: Operator(KIND, nothing, resync=-1), "negative"),
        (lambda: Operator(KIND, nothing, name="a/b"), "not a name"),
        (lambda: Operator(KIND, *[Finalizer(ID, nothing)] * 2), "same id"),
        (lambda: Finalizer("cleanup", nothing), "example.org/name"),
        (lambda: SkipObserved(path="spec.seen"), "under status"),
        (lambda: SkipObserved(actions=["update"]), "no action is named update"),
        (lambda: Task("t", nothing, every=0), "positive"),
        (lambda: CustomKind("example.org/v1", "A", list), "not a subclass"),
        (lambda: CustomKind("example.org/v1", "A", Spec, versions=[Version("v1")]), "A: a version"),
        (lambda: plugins.assemble([Task("t", nothing), Task("t", fail)]), "named t"),
        (lambda: plugins.assemble([Operator(KIND, s) for s in (nothing, fail)]), "another name"),
    ],
)
def test_a_bad_declaration_fails_at_load(declare, complaint):
    with pytest.raises((TypeError, ValueError, plugins.PluginError), match=complaint):
        declare()


@pytest.mark.parametrize(
    ("obj", "action"),
    [
        ({}, Action.ADD),
        ({"status": {"observedGeneration": 1}}, Action.RECONCILE),
        ({"metadata": {"generation": 2}, "status": {"observedGeneration": 1}}, Action.MODIFY),
        (deleting("other.org/x"), Action.DELETE),
    ],
)
def test_the_action_follows_from_the_object(obj, action):
    assert run(nothing, obj=obj).context.action is action


@pytest.mark.parametrize("stop", [lambda ctx: ctx.halt(), fail])
def test_a_halt_or_a_failure_sends_events_then_calls_back_and_drops_the_rest(stop):
    seen = []

    def stage(ctx):
        ctx.add(config_map())
        ctx.set_status({"size": 1})
        ctx.set_condition("Ready", True, "Available")
        ctx.normal("Staged", "so far")
        ctx.before_event(lambda event: seen.append(event.reason))
        ctx.after(lambda ctx: seen.append("first"))
        ctx.after(lambda ctx: seen.append("second"))

    result = run(stage, Pipeline(stop), lambda ctx: seen.append("later"))
    assert (seen[0], seen[-2:], "later" in seen) == ("Staged", ["second", "first"], False)
    assert (result.descendants, list(result.status)) == ([], ["conditions"])
    assert not result.condition("Ready")
    assert result.events[0].reason == "Staged"


def test_callbacks_rewrite_what_is_sent_last_registered_first():
    def step(ctx):
        for mark in "ab":
            ctx.before_status(lambda s, mark=mark: s | {"marks": s.get("marks", "") + mark})
            ctx.before_descendant(lambda d, mark=mark: d["data"].update(last=mark))
            ctx.before_event(lambda e, mark=mark: e._replace(note=e.note + mark))
        ctx.add(config_map())
        ctx.normal("Noted", "-")

    result = run(step)
    assert (result.status["marks"], result.events[0].note) == ("ba", "-ba")
    assert result.descendants[0]["data"] == {"last": "a"}


@pytest.mark.parametrize(
    "late",
    [
        lambda ctx: ctx.add(config_map()),
        lambda ctx: ctx.send_descendants(),
        lambda ctx: ctx.set_status({"a": 1}),
        lambda ctx: ctx.set_condition("Late", True, "Late"),
        lambda ctx: ctx.normal("Late", "late"),
    ],
)
def test_what_was_sent_cannot_be_added_to_and_other_callbacks_still_run(late):
    seen = []
    result = run(lambda ctx: (ctx.after(seen.append), ctx.after(late)))
    assert isinstance(result.error, AlreadySentError)
    assert len(seen) == 1


def test_a_condition_s_time_moves_only_with_its_truth_and_its_place_never():
    def saying(holds, reason):
        return lambda ctx: ctx.set_condition("Backed", holds, reason)

    obj = run(saying(None, "Looking")).object
    assert obj["status"]["conditions"][0]["status"] == "Unknown"
    for condition in obj["status"]["conditions"]:
        condition["lastTransitionTime"] = LONG_AGO

    reworded = run(saying(True, "Found"), saying(None, "StillLooking"), obj=obj)
    assert reworded.condition("Backed")["reason"] == "StillLooking"
    assert reworded.condition("Backed")["lastTransitionTime"] == LONG_AGO
    flipped = run(saying(True, "Found"), obj=obj)
    assert flipped.condition("Backed")["lastTransitionTime"] > LONG_AGO
    assert [c["type"] for c in flipped.status["conditions"]] == ["Backed", "Ready", "Synced"]


def test_skipping_halts_only_an_observed_generation_that_nothing_is_asked_of():
    skip = SkipObserved(path="status.seen.generation")
    obj = run(skip).object
    assert obj["status"]["seen"] == {"generation": 1}

    def halts(obj, action=Action.MODIFY):
        return run(skip, obj=obj, action=action).halted

    assert halts(obj)
    assert halts(obj, Action.ADD)
    assert not halts(obj, None), "a resync repairs drift"
    assert not halts(having(obj, generation=2))
    assert not halts(having(obj, generation=None))
    assert not halts(having(obj, annotations={meta.RECONCILE_REQUESTED: "now"}))
    assert not halts(run(fail, obj=obj).object), "a failure is retried"
    assert not skip.is_observed(having(obj, deletionTimestamp=LONG_AGO))

    [controller] = Operator(KIND, skip).controllers([])
    assert controller.settled(obj)
    assert not controller.settled(having(obj, generation=2))


def test_a_failed_run_keeps_the_observed_generation_and_says_why():
    obj = having(run(SkipObserved()).object, generation=2)
    result = run(
        SkipObserved(), lambda ctx: ctx.set_condition("Ready", False, "Broken"), fail, obj=obj
    )
    assert result.status["observedGeneration"] == 1
    assert result.condition("Ready")["reason"] == "Broken"
    assert result.condition("Synced")["message"] == "RuntimeError: no luck"
    assert [event.type for event in result.events] == ["Warning"]


@pytest.mark.parametrize("step", [nothing, fail, lambda ctx: ctx.halt()])
def test_a_request_to_reconcile_is_answered_once_however_the_run_ends(step):
    first = run(step, obj={"metadata": {"annotations": {meta.RECONCILE_REQUESTED: "now"}}})
    assert first.status["lastHandledReconcileAt"] == "now"
    assert "ReconcileRequestHandled" in [event.reason for event in first.events]
    assert "ReconcileRequestHandled" not in [e.reason for e in run(step, obj=first.object).events]


def test_a_paused_object_runs_nothing_not_even_cleanup():
    obj = having(deleting(ID), annotations={meta.PAUSED: "true"})
    result = run(Finalizer(ID, fail), fail, obj=obj)
    assert (result.error, result.finalizers, result.outcome) == (None, [ID], Done())
    assert result.condition("Synced")["reason"] == "ReconcilePaused"
    assert (len(result.events), run(fail, obj=result.object).events) == (1, [])


def test_descendants_are_replaced_ordered_labelled_and_owned():
    def step(ctx):
        ctx.add(config_map("late", {"try": "1"}), group=2)
        ctx.add(config_map("free"), owned=False)
        ctx.add(config_map("early", managedFields=[{}]), group=-1, block_owner_deletion=True)
        ctx.add(config_map("late", {"try": "2"}), group=2)

    result = run(step)
    early, free, late = result.descendants
    assert (names(result.descendants), late["data"]) == (["early", "free", "late"], {"try": "2"})
    assert all(map(meta.is_ours, result.descendants))
    assert "managedFields" not in early["metadata"]
    assert "ownerReferences" not in free["metadata"]
    owner = {"apiVersion": "example.org/v1", "kind": "BackupPolicy", "name": "example"}
    owner |= {"uid": "example-uid", "controller": True}
    assert late["metadata"]["ownerReferences"] == [owner | {"blockOwnerDeletion": False}]
    assert early["metadata"]["ownerReferences"] == [owner | {"blockOwnerDeletion": True}]
    assert descendants.owners(KIND.kind, late) == [Key("default", "example")]
    assert [event.reason for event in result.events] == ["DescendantApplied"] * 3
    assert run(step, obj=result.object).events == [], "a resync announces nothing"


def test_a_group_goes_at_once_and_a_failure_names_the_descendant_and_stops_the_next(monkeypatch):
    # Applying a descendant that exists begins with this check, where the two must meet.
    together, check = threading.Barrier(2, timeout=10), descendants.must_be_free
    monkeypatch.setattr(descendants, "must_be_free", lambda *a: (together.wait(), check(*a)))
    other = {"apiVersion": "v1", "kind": "Pod", "name": "p", "uid": "u", "controller": True}

    def step(ctx):
        for name, group in (("taken", 0), ("fine", 0), ("next", 1)):
            ctx.add(config_map(name), group=group)

    result = run(step, existing=[config_map("taken", ownerReferences=[other]), config_map("fine")])
    assert names(result.descendants) == ["fine"]
    assert str(result.error) == (
        "cannot apply ConfigMap default/taken: it is already controlled by Pod p"
    )


def test_a_descendant_beyond_the_namespace_is_annotated_and_deleted_by_a_finalizer():
    def step(ctx):
        ctx.add(config_map(namespace="other"))
        ctx.add({"apiVersion": builtin.CLUSTER_ROLE.api_version, "kind": "ClusterRole"})

    assert "other_namespaces=True" in str(run(step).error)
    made = run(step, other_namespaces=True)
    for obj in made.descendants:
        assert meta.controller_of(obj) is None
        assert meta.annotations(obj) == {
            "operator-sdk/primary-resource": "default/example",
            "operator-sdk/primary-resource-type": "BackupPolicy.example.org",
        }
    namesake = {"metadata": {"namespace": "team-b"}}
    refused = run(step, obj=namesake, existing=made.descendants, other_namespaces=True)
    assert "already controlled by BackupPolicy.example.org default/example" in str(refused.error)

    obj = having(made.object, deletionTimestamp=LONG_AGO)
    gone = run(step, obj=obj, existing=made.descendants, other_namespaces=True)
    assert (len(made.finalizers), gone.finalizers, gone.deleted) == (1, [], made.descendants)


def test_pruning_is_asked_for_and_spares_what_only_has_the_labels():
    made = run(lambda ctx: [ctx.add(config_map(name)) for name in ("kept", "dropped")])
    existing = [*made.descendants, config_map("copy", labels=meta.labels(made.descendants[0]))]

    def deleted(*steps, **options):
        return names(
            run(lambda c: c.add(config_map("kept")), *steps, existing=existing, **options).deleted
        )

    assert deleted(prune=True) == ["dropped"]
    assert deleted() == deleted(fail, prune=True) == deleted(lambda c: c.halt(), prune=True) == []


def test_an_undeclared_descendant_or_a_bad_spec_is_terminal():
    undeclared = run(lambda ctx: ctx.add(config_map()), descendants=[])
    assert "ConfigMap (v1) is not among the operator's `descendants`" in str(undeclared.error)
    bad = run(lambda ctx: ctx.spec, obj={"spec": {"size": "large"}})
    assert "the spec is not valid: size" in bad.condition("Synced")["message"]
    assert undeclared.outcome == bad.outcome == Done()


def test_a_finalizer_is_stored_before_any_step_and_follows_its_predicate():
    seen = []
    steps = (
        lambda ctx: seen.append(meta.finalizers(ctx.object)),
        Finalizer(ID, fail, when=lambda ctx: ctx.spec.size > 0),
    )
    obj = run(*steps, obj={"metadata": {"finalizers": ["other.org/x"]}}).object
    run(*steps, obj=obj | {"spec": {"size": 0}})
    assert seen == [["other.org/x", ID], ["other.org/x"]]


@pytest.mark.parametrize(
    ("cleanup", "held", "left", "outcome"),
    [
        (nothing, [ID, "other.org/x"], ["other.org/x"], Done()),
        (fail, [ID], [ID], Retry()),
        (lambda ctx: ctx.requeue_after(5), [ID], [ID], RequeueAfter(5)),
        (fail, ["other.org/x"], ["other.org/x"], Done()),
    ],
)
def test_a_deletion_runs_only_cleanups_and_lets_go_after_success(cleanup, held, left, outcome):
    steps = []
    result = run(steps.append, Finalizer(ID, cleanup), steps.append, obj=deleting(*held))
    assert (result.finalizers, result.outcome, steps) == (left, outcome, [])
    assert bool(result.status) == (ID in left)


def test_an_object_that_loses_the_labels_is_let_go():
    cleaned = []
    obj = {"metadata": {"finalizers": [ID]}}
    result = run(Finalizer(ID, cleaned.append), fail, obj=obj, labels={"backup": "yes"})
    assert (len(cleaned), result.finalizers, result.outcome) == (1, [], Done())


def test_how_a_run_ends_decides_the_next():
    def soon(ctx):
        ctx.requeue_after(30), ctx.requeue_after(60)

    def give_up(ctx):
        raise TerminalError("never")

    assert 600 <= run(nothing).outcome.seconds <= 660
    assert run(nothing, resync=0).outcome == Done()
    assert run(soon).outcome == RequeueAfter(30)
    assert run(soon, fail).outcome == Retry()
    with notes.taking(taken := notes.Notes()):
        assert run(soon, give_up).outcome == Done()
    assert (taken.error, taken.terminal) == ("never", True)


@pytest.mark.parametrize(("reason", "quiet"), [("Conflict", True), ("AlreadyExists", False)])
def test_a_lost_race_is_retried_quietly_but_a_name_that_is_taken_is_reported(reason, quiet):
    def step(ctx):
        raise ConflictError(409, reason, "refused")

    result = run(step)
    assert result.outcome == Retry(soon=quiet)
    assert result.condition("Synced").get("message") == (None if quiet else "refused")


def test_two_operators_cannot_write_one_object_s_status():
    def load(kind, **labels):
        first = Operator(KIND, nothing, name="first", labels={"tier": "gold"})
        return plugins.assemble([first, Operator(kind, nothing, name="second", labels=labels)])

    assert len(load(KIND, tier="silver").controllers) == len(load(KIND.kind).controllers) == 2
    with pytest.raises(plugins.PluginError, match="first and second would both write the status"):
        load(KIND, zone="east")


def test_a_run_has_a_span_that_names_its_object(request):
    seen = []
    request.addfinalizer(spans.add_tracer(lambda *span: seen.append(span) or threading.Lock()))
    run(nothing)
    [(name, about)] = [span for span in seen if span[0] != "watcher.watch"]
    assert (name, about["action"], about["kind"]) == ("operator.run", "add", "BackupPolicy")


def test_another_s_kind_gets_no_crd_and_no_status_unless_a_step_sets_one():
    operator = Operator(builtin.POD, nothing)
    result = rehearse(operator, {"metadata": {"annotations": {meta.RECONCILE_REQUESTED: "now"}}})
    assert (operator.crds(), result.status, result.events) == ([], {}, [])


def test_the_crd_follows_from_the_declaration():
    size = Column("Size", ".spec.size", "integer", "How many")
    old = Version("v1beta1", deprecated="use v1", columns=[Column("Age", ".status.since", "date")])
    [crd] = CustomKind(
        "example.org/v1",
        "BackupPolicy",
        Spec,
        websites.WebsiteStatus,
        short_names=["bp"],
        columns=[size],
        versions=[old, Version("v1alpha1", served=False)],
    ).crds()
    spec, (stored, beta, alpha) = crd["spec"], crd["spec"]["versions"]
    assert (crd["metadata"]["name"], spec["scope"]) == ("backuppolicies.example.org", "Namespaced")
    assert (spec["names"]["singular"], spec["names"]["shortNames"]) == ("backuppolicy", ["bp"])
    assert [v["storage"] for v in spec["versions"]] == [True, False, False]
    assert (beta["deprecationWarning"], alpha["served"]) == ("use v1", False)
    columns = [[c["name"] for c in v["additionalPrinterColumns"]] for v in (stored, beta)]
    assert columns == [["Size", "READY", "SYNCED", "AGE"], ["Age", "READY", "SYNCED"]]
    assert stored["additionalPrinterColumns"][0]["description"] == "How many"
    assert stored["subresources"] == {"status": {}}
    status = stored["schema"]["openAPIV3Schema"]["properties"]["status"]["properties"]
    assert {"url", "conditions", "observedGeneration", "lastHandledReconcileAt"} < status.keys()


def test_rules_hold_only_the_verbs_in_use_and_what_the_author_adds():
    def verbs(*steps, **options):
        [controller] = Operator(KIND, nothing, *steps, **options).controllers([])
        return {
            r: rule["verbs"] for rule in rbac.merge(controller.rules) for r in rule["resources"]
        }

    assert verbs(descendants=[builtin.CONFIG_MAP], rules=[Rule("", ["nodes"], ["get"])]) == {
        "backuppolicies": ["get"],
        "backuppolicies/status": ["patch"],
        "configmaps": ["create", "get", "patch"],
        "nodes": ["get"],
    }
    assert verbs(Finalizer(ID, nothing))["backuppolicies"] == ["get", "patch"]
    assert "delete" in verbs(descendants=[builtin.CLUSTER_ROLE])["clusterroles"]


def test_a_secret_s_annotation_says_nothing_of_its_values():
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}}
    one, other = (managed_fields.stamped(secret | {"stringData": {"key": value}}) for value in "ab")
    assert one["metadata"] == other["metadata"]
    assert one["data"] != other["data"]


def test_a_task_waits_its_interval_and_jitter_before_the_first_run_too():
    [controller] = Task("t", nothing, every=10, jitter=0.5).controllers([])
    waits = {controller.first_wait() for _ in range(20)}
    assert len(waits) > 1
    assert all(10 <= wait <= 15 for wait in waits)
