"""An operator that has whichever fault a sample's spec names."""

import time

from reconcilers import Action, CustomKind, Finalizer, Key, Model, Operator, Rule, builtin
from reconcilers.resource import meta


class Spec(Model):
    fault: str = ""


class Status(Model):
    note: str | None = None


GADGET = CustomKind("scorecard.example.org/v1", "Gadget", Spec, Status)


def converge(ctx):
    child, fault = {"apiVersion": "v1", "kind": "ConfigMap", "data": {"a": "b"}}, ctx.spec.fault
    if fault == "restless":
        ctx.set_status({"note": str(time.time())})
    elif fault == "forgetful":
        if ctx.action is Action.ADD:
            ctx.add(child)
    elif fault == "fragile":
        if "note" not in ctx.status:
            child["metadata"] = {"generateName": "child-", "namespace": ctx.namespace}
            meta.set_controller(child, ctx.object)
            ctx.set_status({"note": Key.of(ctx.client.create(builtin.CONFIG_MAP, child)).name})
    elif fault == "wasteful":
        ctx.client.patch(GADGET.kind, Key.of(ctx.object), {})
    elif fault == "overreaching":
        ctx.find(builtin.SECRET, "password")
    else:
        ctx.add(child, owned=fault != "littering")


def clean_up(ctx):
    if ctx.spec.fault == "stuck":
        ctx.requeue_after(60)


OPERATOR = Operator(
    GADGET,
    Finalizer("scorecard.example.org/cleanup", clean_up),
    converge,
    descendants=[builtin.CONFIG_MAP],
    labels="!ignored",
    wake_on_annotations=[],
    rules=[Rule("", ["configmaps"], ["create"])],
)
