"""The pages that change things: what they offer to whom, and that they lose nothing typed."""

# ruff: noqa: F811 - fixtures are imported

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client

from reconcilers.resource import meta
from reconcilers.resource.keys import CRD, Key, Kind
from tests.changes import kinds
from tests.mirror import rows
from tests.mirror.live import start, world  # noqa: F401
from tests.support import eventually
from tests.support.cluster import unique
from tests.web.reading import Part, entered, text, url
from tests.web.schemas import SPEC
from xplane_admin.access.models import Grant, User
from xplane_admin.analysis.kinds.classify import classify
from xplane_admin.audit.models import Record
from xplane_admin.mirror.models import KindSchema, ResourceKind
from xplane_admin.mirror.store import schemas
from xplane_admin.mirror.watch import definitions

FORM = "/new/form/?cluster=test&kind=App.example.org"


def claim_crd(group=rows.GROUP):
    crd = rows.crd("App", group=group, namespaced=True, categories=["claim"])
    crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"] = {"spec": SPEC}
    return crd


def store_schemas(mirror, *crds):
    found = [one for crd in crds for one in definitions.schemas_of(crd, classify(crd))]
    schemas.save(connection.cursor(), mirror.cluster, found)


@pytest.fixture
def mirror(mirror, settings):
    settings.XPLANE_ALLOW_ACTIONS = True
    store_schemas(mirror, *rows.CRDS, claim_crd())
    return mirror


@pytest.fixture
def world_of_disks(configured_cluster, db, settings):
    settings.XPLANE_ALLOW_ACTIONS = True
    configured_cluster.install(*kinds.CRDS)
    cluster = configured_cluster
    return cluster, rows.Mirror(cluster.context, kinds.CRDS, cluster.url)


def member(role, namespace="team-a"):
    user = User.objects.create_user(f"{role}-{namespace}")
    Grant.objects.create(user=user, role=role, namespace=namespace)
    client = Client()
    client.force_login(user)
    return client


def test_each_user_is_offered_only_what_they_may_create(mirror, client, settings):
    team = member("operator")
    assert "Bucket" in text(client.get("/new/"))
    offered = text(team.get("/new/"))
    assert ("App" in offered, "XApp" in offered, "Bucket" in offered) == (True, False, False)
    assert team.get("/new/form/?cluster=test&kind=Bucket.example.org").status_code == 403
    assert 'value="team-a"' in team.get(FORM).text
    assert "Select a valid choice" in text(team.post(FORM, {"namespace": "team-b"}), "faults")
    refused = Record.objects.filter(verb="create", outcome="refused").order_by("id")
    assert [record.namespace for record in refused] == ["", "team-b"]

    viewer = member("viewer")
    assert "/new/" not in Part(viewer.get("/"), "sidebar").links
    assert [viewer.get(page).status_code for page in ("/new/", "/new/yaml/", FORM)] == [403] * 3
    settings.XPLANE_ALLOW_ACTIONS = False
    assert "/new/" not in Part(client.get("/"), "sidebar").links


def test_a_half_filled_form_continues_as_yaml(mirror, client):
    typed = {"namespace": "shop", "spec.parameters.public": "false", "step": "yaml"}
    page = client.post(FORM, typed)
    assert "parameters: public: false" in text(page)
    assert entered(page)["namespace"] == "shop"


@pytest.mark.parametrize("as_file", [False, True])
def test_a_broken_manifest_is_kept_and_its_line_is_named(mirror, client, as_file):
    broken = "kind: App\r\nspec:\r\n\tsize: </textarea><b>\r\n"
    file = SimpleUploadedFile("app.yaml", broken.encode("utf-8-sig"))
    sent = {"file": file} if as_file else {"manifest": broken}
    page = client.post("/new/yaml/", {"cluster": "test", **sent})
    assert page.status_code == 400
    assert "Line 3" in text(page, "faults")
    assert text(page, "id_manifest") == "kind: App spec: size: </textarea><b>"


def test_a_file_that_is_not_text_leaves_the_pasted_text_alone(mirror, client):
    file = SimpleUploadedFile("app.png", b"\x89PNG\xff\xff")
    page = client.post("/new/yaml/", {"cluster": "test", "manifest": "kind: App", "file": file})
    assert "not UTF-8" in text(page, "id_file_error")
    assert text(page, "id_manifest") == "kind: App"


def test_a_hung_deletion_leads_admins_alone_to_its_deepest_finalizer(mirror, client):
    claim, composite = rows.bind(rows.app_claim("shop"), rows.composite("shop-1"))
    kept, stuck = rows.bucket("logs", deletionPolicy="Orphan"), rows.bucket("assets")
    rows.compose(composite, kept, stuck)
    for obj in (claim, composite, stuck):
        obj["metadata"].update(deletionTimestamp=meta.timestamp(), finalizers=["example.org/x"])
    mirror.put(claim, composite, kept, stuck)
    deletion, last = f"{url(mirror, claim)}deletion/", f"{url(mirror, stuck)}finalizers/"

    assert deletion in Part(client.get(url(mirror, claim))).links
    page = client.get(deletion)
    assert "1 destroyed and 1 orphaned" in text(page, "casualties")
    assert Part(page, "finalizers").links[1] == last
    team = member("operator")
    assert last not in Part(team.get(deletion), "finalizers").links
    assert team.get(last).status_code == team.post(last).status_code == 403
    refused = Record.objects.filter(verb="remove_finalizer", outcome="refused")
    assert [record.name for record in refused] == ["assets", "assets"]
    unexplained = client.post(last, {**entered(client.get(last)), "confirm": "assets"})
    assert "required" in text(unexplained, "id_reason_error")


def test_a_team_is_led_to_recovery_but_may_not_adopt(mirror, client):
    claim, composite = rows.bind(rows.app_claim("shop"), rows.composite("shop-1"))
    bucket = rows.bucket("assets", rows.failing("cannot determine creation result"))
    bucket["metadata"]["annotations"] = {meta.CREATE_PENDING: "2026-01-01T00:00:00Z"}
    mirror.put(claim, *rows.compose(composite, bucket))
    team, recover = member("operator"), f"{url(mirror, bucket)}recover/"

    for page in (url(mirror, claim), url(mirror, bucket), "/interrupted/"):
        assert recover in Part(team.get(page)).links
    assert "It exists" not in text(team.get(recover))
    assert "assets" not in text(member("operator", "team-b").get("/interrupted/"))
    unsure = {"uid": bucket["metadata"]["uid"], "found": "none", "external_name": "b-1"}
    assert "chose that there is none" in text(client.post(recover, unsure))


def test_rest_gives_the_schema(mirror, client):
    address = "/api/v1/kinds/schema/?cluster=test&group=example.org&kind="
    assert client.get(f"{address}App").json()["spec"] == SPEC
    assert client.get(f"{address}ProviderConfig").status_code == 404
    assert client.get(address).json()["fields"].keys() == {"kind"}


def test_yaml_is_reviewed_applied_and_edited_on_a_real_cluster(
    configured_cluster, client, settings
):
    settings.XPLANE_ALLOW_ACTIONS = True
    cluster, group = configured_cluster, f"{unique('forms')}.example.org"
    cluster.install(crd := claim_crd(group))
    mirror = rows.Mirror(cluster.context, [crd], cluster.url)
    store_schemas(mirror, crd)
    kind, key = Kind(group, "v1", "App", "apps", namespaced=True), Key(cluster.namespace(), "a")
    where = {"cluster": cluster.context, "namespace": key.namespace}

    typed = {"size": "20", "owner": "Bob", "rules": "- port: 22"}
    typed = {f"spec.parameters.{name}": value for name, value in typed.items()}
    form = f"/new/form/?cluster={cluster.context}&kind=App.{group}"
    page = client.post(form, {**where, **typed, "metadata.name": "a"})
    assert text(page, "id_spec.parameters.owner_error") == "should match '^[a-z]+$'"
    assert "rules[0].cidr: Required" in text(page, "id_spec.parameters.rules_error")

    manifest = f"apiVersion: {group}/v1\nkind: App\nmetadata: {{name: a}}\n"
    manifest += "spec: {parameters: {size: 20, password: hunter22}}"
    review = client.post("/new/yaml/", {**where, "manifest": manifest})
    assert "+ tier: small" in text(review)
    assert "hunter22" not in text(review)
    assert cluster.client.find(kind, key) is None
    client.post("/new/yaml/", {**entered(review), "step": "confirm", "reason": "for the shop"})
    assert Record.objects.get(verb="create", outcome="applied").reason == "for the shop"

    mirror.put(obj := cluster.client.get(kind, key))
    edit = f"{url(mirror, obj)}edit/"
    as_yaml = {**entered(client.get(edit)), "spec.parameters.size": "30", "step": "yaml"}
    page = client.post(edit, as_yaml)
    mine = {**entered(page), "manifest": Part(page, "id_manifest").raw_text.lstrip()}
    cluster.client.patch(kind, key, {"spec": {"parameters": {"owner": "bob"}}})
    page = client.post(f"{edit}yaml/", {**mine, "step": "confirm"})
    assert (page.status_code, "size: 30" in text(page, "id_manifest")) == (409, True)
    mirror.put(cluster.client.get(kind, key))
    review = client.post(f"{edit}yaml/", {**mine, "step": "latest"})
    assert "- owner: bob" in text(review)
    client.post(f"{edit}yaml/", {**entered(review), "step": "confirm"})
    left = cluster.client.get(kind, key)["spec"]["parameters"]
    assert left == {"size": 30, "tier": "small", "password": "hunter22"}
    cluster.client.delete(CRD, Key.of(crd))


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("reads_crds", [True, False])
def test_the_mirror_follows_a_schema(world, start, cluster, monkeypatch, reads_crds):
    monkeypatch.setattr(definitions, "DISCOVER_EVERY", 0.2)
    rules = [{"apiGroups": [world.group], "resources": ["*"], "verbs": ["list", "watch"]}]
    cluster.install(crd := claim_crd(world.group))
    start(cluster.kubeconfig if reads_crds else cluster.limited_kubeconfig(rules))

    def size():
        kind = ResourceKind.objects.filter(group=world.group, kind="App").first()
        spec = kind and kind.spec_schema()
        return spec and spec["properties"]["parameters"]["properties"]["size"]

    eventually(lambda: size() == SPEC["properties"]["parameters"]["properties"]["size"])
    stored = cluster.client.get(CRD, Key.of(crd))
    spec = stored["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"]
    spec["properties"]["parameters"]["properties"]["size"]["maximum"] = 900
    cluster.client.patch(CRD, Key.of(crd), {"spec": stored["spec"]})
    eventually(lambda: size()["maximum"] == 900)
    cluster.client.delete(CRD, Key.of(crd))
    eventually(lambda: not KindSchema.objects.filter(group=world.group, kind="App").exists())


def test_the_follow_up_page_says_that_an_edit_let_a_deletion_finish(world_of_disks, client):
    cluster, mirror = world_of_disks
    disks, obj = kinds.KINDS["Disk"], kinds.disk(unique("disk"), finalizers=["example.org/hold"])
    cluster.client.create(disks, obj)
    cluster.client.delete(disks, Key.of(obj))
    mirror.put(obj := cluster.client.get(disks, Key.of(obj)))
    # `put` numbers versions by itself, and may be ahead of the cluster.
    row = mirror.row(obj)
    row.resource_version = obj["metadata"]["resourceVersion"]
    row.save()
    manifest = json.dumps(
        kinds.disk(obj["metadata"]["name"]) | {"spec": {"deletionPolicy": "Orphan"}}
    )
    review = client.post("/new/yaml/", {"cluster": cluster.context, "manifest": manifest})
    follow_up = client.post("/new/yaml/", {**entered(review), "step": "confirm"}).url
    assert "No change seen yet" in text(client.get(follow_up), "states")

    mirror.delete(obj)
    assert "Gone" in text(client.get(follow_up), "states")
    cluster.client.patch(disks, Key.of(obj), {"metadata": {"finalizers": None}})


def test_a_bound_classic_claim_says_that_its_class_cannot_be_changed(mirror, client):
    gold, tin = rows.resource_class("gold", reclaimPolicy="Retain"), rows.resource_class("tin")
    claim = rows.claim("orders", classRef=rows.ref(gold))
    resource = rows.managed("orders-1", classRef=rows.ref(tin), reclaimPolicy="Delete")
    mirror.put(gold, tin, *rows.bind(claim, resource))

    for page in (url(mirror, claim), f"{url(mirror, claim)}edit/yaml/"):
        said = text(client.get(page), "in-force")
        assert "has no effect" in said
        assert "made from the class tin" in said
        assert "deleting this claim destroys" in said
