"""Graphs of what the real API server serves."""

# Fixtures that are imported and then asked for look like redefinitions.
# ruff: noqa: F811

import base64
import json

import pytest
import yaml
from django.db import connection

from reconcilers.resource import meta
from reconcilers.resource.keys import CRD, Key
from tests.api.factories import admin, api  # noqa: F401
from tests.mirror import rows
from tests.mirror.live import EVENTS, start, world  # noqa: F401
from tests.support import eventually
from xplane_admin.analysis.kinds.classify import classify
from xplane_admin.mirror.models import Cluster, Edge, Event, Resource, ResourceKind
from xplane_admin.mirror.models.scope import EVERYWHERE
from xplane_admin.mirror.queries import graph

pytestmark = pytest.mark.django_db(transaction=True)

VALUE = "plum-otter-7431"
ENCODED = base64.b64encode(VALUE.encode()).decode()


def test_odd_plurals_and_no_managed_category_or_function_api_hide_no_child(world, start):
    plurals = {"Aks": "aks", "Policy": "policies", "AwsRds": "awsrds"}
    for kind, plural in plurals.items():
        world.install(kind, "spec.forProvider", "spec.providerConfigRef", plural=plural)
    world.install("XApp", "spec.resourceRefs", categories=["composite"])
    children = [rows.make(kind, "c", "", rows.READY, group=world.group) for kind in plurals]
    parent = world.create("XApp", "x", resourceRefs=[rows.ref(child) for child in children])
    for child in children:
        meta.set_controller(child, parent)
        world.client.create(world.kinds[child["kind"]], child)
    start()

    for kind in plurals:
        assert world.fresh(kind=kind).role == "managed"
    top = world.fresh(kind="XApp", tree_health="healthy")
    drawn = graph.around(top, Resource.objects.within(EVERYWHERE).with_staleness())
    assert {node.kind for node in drawn.nodes if node.resource} == {"XApp", *plurals}
    assert not ResourceKind.objects.filter(kind="Function").exists()
    assert not ResourceKind.objects.filter(group=world.group).exclude(error="").exists()
    assert Cluster.objects.get().error == ""


@pytest.fixture
def network(corpus, cluster):
    """The dump's resources, with the provider's own CRDs."""

    def load(folder, pattern):
        paths = sorted((corpus / folder).glob(pattern))
        return [yaml.load(path.read_text(), yaml.CSafeLoader) for path in paths]

    crds = load("provider-aws/crds", "ec2.aws.upbound.io_*.yaml")
    objects = load("dumps/aws-network", "*.yaml")
    cluster.install(*crds)
    served = {info.kind.kind: info.kind for info in map(classify, crds)}
    for obj in objects:
        kind = served[obj["kind"]]
        metadata = {"name": obj["metadata"]["name"], "labels": obj["metadata"]["labels"]}
        cluster.client.create(kind, obj | {"apiVersion": kind.api_version, "metadata": metadata})
    yield objects
    for crd in crds:
        cluster.client.delete(CRD, Key.of(crd))


def test_a_real_network_forms_the_graph_that_its_references_describe(network, start):
    start()
    mirrored = Resource.objects.with_staleness().filter(group="ec2.aws.upbound.io", stale=False)
    eventually(lambda: mirrored.count() == 16)

    # The expectation goes by the ids that the provider resolved, which the product does not read.
    by_id = {meta.external_name(obj): (obj["kind"], obj["metadata"]["name"]) for obj in network}
    expected = {
        (obj["metadata"]["name"], f"spec.forProvider.{name}Ref", *by_id[value])
        for obj in network
        for name, value in obj["spec"]["forProvider"].items()
        if f"{name}Ref" in obj["spec"]["forProvider"]
    }
    edges = Edge.objects.filter(source__in=mirrored).exclude(type="provider_config")
    assert len(expected) == 21
    assert set(edges.values_list("source__name", "field", "target_kind", "target_name")) == expected
    assert set(edges.values_list("type", "inferred", "ambiguous")) == {
        ("reference", "description", False)
    }
    assert not edges.exclude(target_id__in=mirrored.values("id")).exists()
    drawn = graph.around(
        mirrored.get(kind="VPC"), Resource.objects.within(EVERYWHERE).with_staleness()
    )
    assert sum(node.resource is not None for node in drawn.nodes) == 16


@pytest.fixture
def wrapper(cluster):
    """An Object whose Secret is in its spec, its status, its annotations, an error and an event."""
    crd = rows.crd("Object", group="kubernetes.crossplane.io", categories=["managed"])
    cluster.install(crd)
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db", "namespace": "a"}}
    wanted = secret | {"stringData": {"dsn": VALUE}}
    copy = {"kubectl.kubernetes.io/last-applied-configuration": json.dumps(wanted)}
    observed = secret | {"metadata": secret["metadata"] | {"annotations": copy}}
    obj = rows.make(
        "Object",
        "wrapper",
        conditions=rows.failing(f'update failed: Invalid value: "{VALUE}"'),
        group="kubernetes.crossplane.io",
        forProvider={"manifest": wanted},
    )
    obj["status"]["atProvider"] = {"manifest": observed | {"data": {"dsn": ENCODED}}}
    del obj["metadata"]["uid"]
    cluster.kubectl("apply", "-f", "-", input=obj)
    event = {
        "apiVersion": "v1",
        "kind": "Event",
        "metadata": {"generateName": "wrapper.", "namespace": "default"},
        "involvedObject": rows.ref(obj),
        "type": "Warning",
        "message": obj["status"]["conditions"][-1]["message"],
    }
    cluster.client.create(EVENTS, event)
    yield
    cluster.client.delete(CRD, Key.of(crd))


def test_a_wrapped_secret_leaves_no_trace_in_any_table_page_reply_search_or_log(
    wrapper, start, client, api, admin, capfd, caplog
):
    caplog.set_level("DEBUG", "xplane_admin")
    start()
    row = eventually(Resource.objects.filter(kind="Object", name="wrapper").first)
    assert row.edges.filter(type="wraps", target_kind="Secret", target_name="db").exists()
    assert "Invalid value" in row.cause["message"]
    eventually(Event.objects.filter(resource_id=row.id, message__contains="Invalid value").exists)

    seen = {}
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f"SELECT string_agg(whole::text, '') FROM \"{table}\" whole")
            seen[table] = cursor.fetchone()[0] or ""
    assert "Invalid value" in seen["mirror_conditionchange"]
    client.force_login(admin)
    own = f"resources/{row.id}/"
    for path in ("", "problems/", "timeline/", "managed/", own, f"{own}graph/", f"{own}graph.dot"):
        seen[f"page {path}"] = _body(client.get(f"/{path}"))
    for path in ("resources/", "problems/", own, f"{own}graph/", f"{own}history/", f"{own}events/"):
        seen[f"API {path}"] = _body(api.get(f"/api/v1/{path}"))
    seen["log"] = "".join(capfd.readouterr()) + caplog.text

    assert [place for place, text in seen.items() if VALUE in text or ENCODED in text] == []
    for words, count in ((VALUE, 0), (ENCODED, 0), ("Invalid value", 1)):
        found = api.get("/api/v1/resources/", {"q": words, "kind": "Object"})
        assert found.json()["count"] == count


def _body(response):
    assert response.status_code == 200
    return response.content.decode()
