"""A confirmation deletes only if the live tree still has the consequences that were shown."""

import pytest
from django.test import Client

from reconcilers.resource import meta, rbac
from reconcilers.resource.keys import Key
from reconcilers.resource.rbac import Rule
from tests.api.factories import client_of
from tests.mirror import rows
from tests.support import eventually
from tests.support.cluster import unique
from tests.web.reading import Part, text
from xplane_admin.audit import trail
from xplane_admin.audit.models import Record
from xplane_admin.core import clusters

GROUP, JSON = "confirmation.example.org", "application/json"
PROVIDERS, BACKUP = "finalizer.managedresource.crossplane.io", "example.org/backup"
CLAIM_FIELDS = "spec.classRef", "spec.classSelector", "spec.resourceRef", "status.bindingPhase"
CRDS = [
    rows.crd("Database", *CLAIM_FIELDS, group=GROUP, namespaced=True),
    rows.crd("Server", "spec.providerRef", "spec.claimRef", "status.bindingPhase", group=GROUP),
    rows.crd("XApp", "spec.resourceRefs", group=GROUP, categories=["composite"]),
    rows.crd("Bucket", "spec.forProvider", group=GROUP, categories=["managed"]),
]


@pytest.fixture(scope="module")
def kinds(cluster):
    cluster.install(*CRDS)
    yield
    cluster.uninstall(*CRDS)


class Scene:
    """A claim whose resource is retained. The mirror sees only what `mirrored` gives it."""

    def __init__(self, cluster, person):
        self.cluster, self.client, self.made = cluster, cluster.client, []
        self.mirror = rows.Mirror(cluster.context, CRDS, cluster.client.server)
        claim, server = rows.bind(
            self.make("Database", cluster.namespace()),
            self.make("Server", providerRef={"name": "default"}, reclaimPolicy="Retain"),
        )
        self.claim, self.server = self.mirrored(self.create(claim), self.create(server))
        self.admin = client_of(admin := person("admin"))
        self.team = client_of(person("operator", Key.of(claim).namespace))
        self.browser = Client()
        self.browser.force_login(admin)

    def make(self, kind, namespace="", **spec):
        return rows.make(kind, unique(kind.lower()), namespace, rows.READY, group=GROUP, **spec)

    def create(self, obj):
        self.made.append(obj)
        return self.client.create(self.cluster.kind_of(obj), obj)

    def live(self, obj):
        return self.client.find(self.cluster.kind_of(obj), Key.of(obj))

    def patch(self, obj, **patch):
        return self.client.patch(self.cluster.kind_of(obj), Key.of(obj), patch)

    def mirrored(self, *objects):
        self.mirror.put(*(objects := list(map(self.live, objects))))
        return objects

    def page(self, obj, step):
        return f"/resources/{self.mirror.id(obj)}/{step}/"

    def preview(self, obj, api=None):
        return (api or self.admin).get("/api/v1" + self.page(obj, "deletion")).json()

    def confirm(self, obj, step="delete", api=None, **body):
        body |= {"confirm": obj["metadata"]["name"], "uid": obj["metadata"]["uid"]}
        return (api or self.admin).post("/api/v1" + self.page(obj, step), body, JSON)

    def hang(self, obj):
        self.patch(obj, metadata={"finalizers": [PROVIDERS, BACKUP]})
        self.client.delete(self.cluster.kind_of(obj), Key.of(obj))
        self.mirrored(obj)


@pytest.fixture
def scene(kinds, configured_cluster, person):
    yield (scene := Scene(configured_cluster, person))
    for obj in scene.made:
        configured_cluster.release(configured_cluster.kind_of(obj), Key.of(obj))


def fields_of(page):
    inputs = (attrs for tag, attrs in Part(page).elements if tag == "input")
    return {one["name"]: one.get("value", "") for one in inputs}


def refusal(response):
    return response.status_code, response.json().get("code")


def outside(preview):
    return [member["external"] for member in preview["members"] if member["external"]]


@pytest.mark.parametrize("mirror_has_it", [True, False])
def test_a_page_that_said_kept_deletes_nothing_once_the_policy_is_delete(scene, mirror_has_it):
    address, name = scene.page(scene.claim, "delete"), scene.claim["metadata"]["name"]
    shown = scene.browser.get(address)
    assert "Kept" in text(shown, "casualties")
    scene.patch(scene.server, spec={"reclaimPolicy": "Delete"})
    if mirror_has_it:
        scene.mirrored(scene.server)

    again = scene.browser.post(address, fields_of(shown) | {"confirm": name, "reason": "tidy"})
    assert scene.live(scene.claim)
    assert again.status_code == 409
    assert "Nothing was done" in text(again, "changed")
    assert "This destroys 1 external resource" in text(again, "verdict")
    assert (fields_of(again)["confirm"], fields_of(again)["reason"]) == ("", "tidy")

    assert scene.browser.post(address, fields_of(again) | {"confirm": name}).status_code == 302
    assert scene.live(scene.claim) is None
    assert [r.outcome for r in Record.objects.filter(verb="delete").order_by("id")] == [
        "refused",
        "applied",
    ]


def test_a_mistyped_name_does_not_swap_the_preview_unnoticed(scene):
    address = scene.page(scene.claim, "delete")
    mistyped = fields_of(scene.browser.get(address)) | {"confirm": "oops"}
    assert "Nothing was done" not in text(scene.browser.post(address, mistyped))
    scene.mirrored(scene.patch(scene.server, spec={"reclaimPolicy": "Delete"}))
    assert "Nothing was done" in text(scene.browser.post(address, mistyped))


def test_a_form_that_names_no_preview_deletes_nothing(scene):
    form = {"confirm": scene.claim["metadata"]["name"], "uid": scene.claim["metadata"]["uid"]}
    assert scene.browser.post(scene.page(scene.claim, "delete"), form).status_code == 409
    assert scene.live(scene.claim)


def test_rest_answers_with_the_new_preview_which_can_then_be_confirmed(scene):
    shown = scene.preview(scene.claim, scene.team)
    scene.patch(scene.server, spec={"reclaimPolicy": "Delete"})
    refused = scene.confirm(scene.claim, api=scene.team, base=shown["base"])
    assert refusal(refused) == (409, "consequences_changed")
    new = refused.json()["preview"]
    assert (outside(shown), outside(new)) == (["kept"], ["deleted"])
    assert scene.live(scene.claim)
    assert scene.confirm(scene.claim, api=scene.team, base=new["base"]).status_code == 200
    assert scene.live(scene.claim) is None


def test_without_a_base_the_last_preview_that_the_user_read_counts(scene):
    scene.preview(scene.claim)
    scene.mirrored(scene.patch(scene.server, spec={"reclaimPolicy": "Delete"}))
    scene.preview(scene.claim, scene.team)
    for _ in range(2):  # a blind retry is no consent
        assert refusal(scene.confirm(scene.claim)) == (409, "consequences_changed")
    assert outside(scene.preview(scene.claim)) == ["deleted"]
    assert scene.confirm(scene.claim).status_code == 200
    assert scene.live(scene.claim) is None


def test_without_any_preview_it_destroys_no_more_than_the_mirror_shows(scene):
    scene.patch(scene.server, spec={"reclaimPolicy": "Delete"})
    assert refusal(scene.confirm(scene.claim)) == (409, "consequences_changed")
    scene.mirrored(scene.server)
    assert scene.confirm(scene.claim).status_code == 200
    assert scene.live(scene.claim) is None


@pytest.mark.parametrize("change", ["policy", "external name", "new child", "child let go"])
def test_a_change_at_any_depth_counts_although_the_mirror_has_not_seen_it(scene, change):
    def adopt(parent, child):
        meta.set_controller(child, parent)
        listed = scene.live(parent)["spec"].get("resourceRefs", [])
        scene.patch(parent, spec={"resourceRefs": [*listed, rows.ref(child)]})
        return scene.create(child)

    top = scene.create(scene.make("XApp"))
    middle = adopt(top, scene.make("XApp"))
    leaf = adopt(middle, scene.make("Bucket", forProvider={}, deletionPolicy="Orphan"))
    scene.mirrored(top, middle, leaf)
    scene.preview(top)
    if change == "policy":
        scene.patch(leaf, spec={"deletionPolicy": "Delete"})
    elif change == "external name":
        scene.patch(leaf, metadata={"annotations": {meta.EXTERNAL_NAME: "production"}})
    elif change == "new child":
        adopt(middle, scene.make("Bucket", forProvider={}))
    else:
        scene.patch(leaf, metadata={"ownerReferences": None})
    assert refusal(scene.confirm(top)) == (409, "consequences_changed")
    assert scene.live(top)


def test_a_new_label_or_status_is_no_new_consequence(scene, monkeypatch):
    scene.preview(scene.claim)
    failing = {"conditions": [rows.READY[0], rows.failing("observe failed: timeout")[1]]}
    scene.patch(scene.server, status=failing, metadata={"labels": {"tier": "gold"}})
    after_the_check(monkeypatch, lambda: scene.patch(scene.claim, status=failing))
    assert scene.confirm(scene.claim).status_code == 200
    assert scene.live(scene.claim) is None


def after_the_check(monkeypatch, act):
    begin = trail.begin
    monkeypatch.setattr(trail, "begin", lambda *a, **k: (begin(*a, **k), act())[0])


def test_a_policy_that_changes_between_the_check_and_the_delete_stops_it(scene, monkeypatch):
    assert outside(scene.preview(scene.server)) == ["orphaned"]
    after_the_check(
        monkeypatch, lambda: scene.patch(scene.server, spec={"reclaimPolicy": "Delete"})
    )
    assert refusal(scene.confirm(scene.server)) == (409, "consequences_changed")
    assert scene.live(scene.server)


def test_the_mirror_stands_in_for_a_kind_that_web_may_not_read_unless_it_is_stale(
    scene, monkeypatch
):
    claims_only = rbac.merge([Rule(GROUP, ["databases"], ["get", "delete"])])
    monkeypatch.setenv("KUBECONFIG", str(scene.cluster.limited_kubeconfig(claims_only)))
    clusters.clients.cache_clear()
    scene.preview(scene.claim)
    scene.mirror.fail("Server", "the watch broke")
    eventually(lambda: refusal(scene.confirm(scene.claim)) == (503, "cluster_unavailable"))
    scene.mirror.fail("Server", "")
    scene.mirror.beat()
    assert scene.confirm(scene.claim).status_code == 200
    assert scene.live(scene.claim) is None


def test_a_secret_that_the_mirror_may_not_list_does_not_stop_a_confirmation(scene):
    secret = rows.secret("keys", Key.of(scene.claim).namespace)
    meta.set_controller(secret, scene.claim)
    scene.create(secret)
    scene.mirrored(scene.patch(scene.claim, spec={"writeConnectionSecretToRef": {"name": "keys"}}))
    scene.mirror.fail("Secret", "it is forbidden", forbidden=True)
    scene.preview(scene.claim)
    assert scene.confirm(scene.claim).status_code == 200
    assert scene.live(scene.claim) is None


def test_a_finalizer_stays_once_its_removal_would_destroy_more_than_was_shown(scene):
    scene.hang(scene.server)
    address, name = scene.page(scene.server, "finalizers"), scene.server["metadata"]["name"]
    typed = {"finalizer": BACKUP, "reason": "the job is gone"}
    shown = scene.browser.get(address)
    assert "destroys" not in text(shown, "cautions")
    scene.preview(scene.server)
    scene.patch(scene.server, spec={"reclaimPolicy": "Delete"})

    refused = scene.confirm(scene.server, "remove-finalizer", **typed)
    assert refusal(refused) == (409, "consequences_changed")
    again = scene.browser.post(address, fields_of(shown) | typed | {"confirm": name})
    assert (again.status_code, "destroys" in text(again, "cautions")) == (409, True)
    assert meta.finalizers(scene.live(scene.server)) == [PROVIDERS, BACKUP]

    scene.browser.post(address, fields_of(again) | typed | {"confirm": name})
    assert meta.finalizers(scene.live(scene.server)) == [PROVIDERS]
