"""Usages, with the webhook that enforces them."""

import pytest

from conformance.cluster.deleting import delete_as_previewed
from conformance.cluster.platform import EXTENSIONS, head, network
from conformance.support.given_cluster import has
from reconcilers.kube.errors import ApiError
from reconcilers.resource import meta
from xplane_admin.testing.cluster import unique

ATTEMPT = "usage.crossplane.io/deletion-attempt-with-policy"
LEGACY = f"{EXTENSIONS}/v1beta1", "Usage"
CLUSTER = "protection.crossplane.io/v1beta1", "ClusterUsage"
NAMESPACED = "protection.crossplane.io/v1beta1", "Usage"
KINDS = [
    pytest.param(LEGACY, id="legacy"),
    pytest.param(CLUSTER, id="cluster", marks=pytest.mark.only_v2),
    pytest.param(NAMESPACED, id="namespaced", marks=pytest.mark.only_v2),
]


def usage_of(used, by=None, kind=LEGACY, **spec):
    def end(obj):
        reference = {"name": obj["metadata"]["name"]}
        return {"apiVersion": obj["apiVersion"], "kind": obj["kind"], "resourceRef": reference}

    spec |= {"of": end(used)} | ({"by": end(by)} if by else {"reason": "it holds data"})
    return head(*kind, unique("usage"), used["metadata"].get("namespace", "")) | {"spec": spec}


def protect(made, console, usage, used):
    made.apply(usage)
    made.until(usage, has("Ready"))
    console.shows([made.get(usage), made.get(used)])


@pytest.mark.parametrize("kind", KINDS)
def test_a_refused_deletion_is_replayed_only_if_it_reached_crossplane(
    kind, made, platform, cloud, console
):
    namespace = platform.shop if kind == NAMESPACED else ""
    user, spared, doomed = (network(unique(n), namespace) for n in ("user", "spared", "doomed"))
    made.apply(user, spared, doomed)
    platform.ready(user, spared, doomed)
    usages = [usage_of(used, user, kind, replayDeletion=True) for used in (spared, doomed)]
    for usage, used in zip(usages, (spared, doomed), strict=True):
        protect(made, console, usage, used)
        console.row(usage, role="usage", health="healthy")

    preview = console.deletion_preview(spared)
    refusal = console.confirm_deletion(spared, preview)
    with pytest.raises(ApiError, match="in-use"):
        made.delete(doomed)

    assert usages[0]["metadata"]["name"] in preview["blockers"][0]
    assert (refusal.status, refusal.json()["code"]) == (409, "in_use")
    assert ATTEMPT not in meta.annotations(made.get(spared))

    delete_as_previewed(console, platform, cloud, user, *usages)

    assert made.find(doomed) is None
    assert not meta.is_deleting(made.get(spared))


@pytest.mark.parametrize("propagation", ["Foreground", "Background"])
def test_a_usage_that_holds_up_a_claims_deletion_is_named(propagation, made, platform, console):
    made.apply(app := platform.app("held", compositeDeletePolicy=propagation))
    platform.ready(app)
    data = platform.below(app, "Network")
    protect(made, console, usage := usage_of(data, replayDeletion=True), data)
    console.shows(tree := platform.tree(app))

    preview = console.deletion_preview(app)
    assert console.confirm_deletion(app, preview).status < 300

    assert usage["metadata"]["name"] in preview["blockers"][0]
    # In the background, the claim and its composites go at once, and the Network is left alone.
    waiting = app if propagation == "Foreground" else data
    cause = console.row(waiting, tree_health="deleting", code="in_use", culprit=data)["cause"]
    assert usage["metadata"]["name"] in cause["message"]
    assert "in_use" in [problem["code"] for problem in console.all("problems/")]

    assert console.confirm_deletion(usage, console.deletion_preview(usage)).status < 300

    made.until_gone(usage, *tree)


def test_a_usage_of_nothing_says_so(made, console):
    made.apply(usage := usage_of(network(unique("absent"))))

    cause = console.row(usage, code="resource_missing")["cause"]

    assert usage["spec"]["of"]["resourceRef"]["name"] in cause["message"]


def test_a_label_with_no_usage_does_not_block_a_deletion(made, platform, cloud, console):
    restored = network(unique("restored"))
    restored["metadata"]["labels"] = {"crossplane.io/in-use": "true"}
    made.apply(restored)
    platform.ready(restored)

    delete_as_previewed(console, platform, cloud, restored)
