import json

import pytest
import yaml

from reconcilers.kube.client import Client
from reconcilers.resource import meta
from reconcilers.resource.keys import Key
from tests.api.factories import client_of
from tests.changes.kinds import GROUP, KINDS, disk, shop
from tests.changes.writes import JSON, before_each_write
from tests.support.cluster import unique
from xplane_admin.audit.models import Record
from xplane_admin.changes import live
from xplane_admin.changes.apply import services
from xplane_admin.core import clusters
from xplane_admin.mirror.models import Cluster
from xplane_admin.testing.proxy import Proxy


def text(*objects):
    return yaml.safe_dump_all(objects)


def outcomes(response):
    assert "documents" in response.json(), response.json()
    return [document["outcome"] for document in response.json()["documents"]]


def put(world, obj, editable, old, new, **options):
    assert old in editable["manifest"]
    body = {"manifest": editable["manifest"].replace(old, new), "base": editable["base"]}
    return world.team.put(world.url(obj, "manifest"), body | options, JSON)


def test_a_dry_run_shows_the_servers_defaults_and_writes_nothing(world):
    obj = shop(world.namespace, size=1, password="hunter2")
    preview = world.submit(world.team, text(obj), dry_run="true")
    assert "+  tier: basic" in preview.json()["documents"][0]["diff"]
    assert (world.live(obj), world.audit()) == (None, [])

    done = world.team.post("/api/v1/manifests/?reason=launch", obj, JSON)
    assert outcomes(done) == ["applied"]
    record = Record.objects.get()
    assert world.live(obj)["spec"]["password"] == "hunter2"
    assert (record.verb, record.outcome, record.reason) == ("create", "applied", "launch")
    assert record.uid == world.live(obj)["metadata"]["uid"]
    assert "hunter2" not in preview.text + done.text + record.diff


def test_one_bad_document_stops_them_all(world):
    good, bad = shop(world.namespace), shop(world.namespace, "typo", sise=1)
    response = world.submit(world.team, text(good, bad, good))
    assert response.status_code == 422
    assert 'unknown field "spec.sise"' in response.json()["detail"]
    assert "already on line 1" in response.json()["fields"]["documents[2]"][0]
    assert world.live(good) is None


def test_a_failure_after_the_dry_run_is_reported_by_document(world, monkeypatch):
    objects = [shop(world.namespace, name) for name in "abc"]
    before_each_write(monkeypatch, lambda: world.live(objects[1]) or world.create(objects[1]))
    response = world.submit(world.team, text(*objects))
    assert (response.status_code, outcomes(response)) == (207, ["applied", "failed", "applied"])


def test_a_lost_reply_is_unconfirmed_and_stops_the_rest(world, monkeypatch):
    with Proxy(world.cluster.port) as proxy:
        client = Client.connect(str(world.cluster.kubeconfig_through(proxy)))
        monkeypatch.setattr(clusters, "client", lambda name: client)
        Cluster.objects.update(server=client.server)
        before_each_write(monkeypatch, proxy.cut)
        response = world.submit(world.team, text(*(shop(world.namespace, n) for n in "ab")))
        assert (response.status_code, outcomes(response)) == (207, ["unconfirmed", "skipped"])
        assert world.audit() == [("create", "unconfirmed")]

        proxy.restore()
        proxy.stall()
        monkeypatch.setattr(live, "SECONDS", 0.2)
        slow = world.submit(world.team, text(shop(world.namespace)), dry_run="true")
        assert slow.status_code == 503
        assert "The console stopped waiting after 0.2 s" in slow.json()["detail"]
        assert "cannot reach" not in slow.text


def test_a_dry_run_that_is_refused_is_audited(world):
    too_big, adopting = shop(world.namespace, size=101), shop(world.namespace)
    adopting["metadata"]["annotations"] = {meta.ADOPT: "true"}
    assert world.submit(world.team, text(too_big), dry_run="true").status_code == 422
    assert world.submit(world.team, text(adopting), dry_run="true").status_code == 403
    assert world.audit() == [("create", "failed"), ("create", "refused")]


def test_an_edit_outlasts_status_updates_and_keeps_what_it_cannot_see(world, monkeypatch):
    obj = shop(world.namespace, size=1, password="hunter2")
    hidden = {"kubectl.kubernetes.io/last-applied-configuration": "{}"}
    obj["metadata"] |= {"finalizers": ["example.org/hold"], "annotations": hidden}
    world.create(obj)
    editable = world.team.get(world.url(obj, "manifest")).json()
    world.set_status(obj, {"n": 1})
    before_each_write(monkeypatch, lambda: world.set_status(obj, {"n": 2}))
    assert outcomes(put(world, obj, editable, "size: 1", "size: 2")) == ["applied"]
    after = world.live(obj)
    assert after["spec"] == {"size": 2, "password": "hunter2", "tier": "basic"}
    assert after["status"] == {"n": 2}
    assert obj["metadata"].items() <= after["metadata"].items()


@pytest.mark.parametrize("late", [False, True])
@pytest.mark.parametrize(
    "theirs", [{"spec": {"password": "other"}}, {"metadata": {"labels": {"a": "b"}}}]
)
def test_a_concurrent_edit_is_a_conflict(world, monkeypatch, theirs, late):
    obj = world.create(shop(world.namespace, size=1, password="hunter2"))
    editable = world.team.get(world.url(obj, "manifest")).json()
    if late:
        before_each_write(monkeypatch, lambda: world.patch(obj, theirs))
    else:
        world.patch(obj, theirs)
    response = put(world, obj, editable, "size: 1", "size: 2")
    assert (response.status_code, response.json()["code"]) == (409, "conflict")
    assert world.live(obj)["spec"]["size"] == 1


def test_a_manifest_from_git_needs_its_dry_run_and_keeps_the_binding(world):
    obj = world.create(shop(world.namespace, size=1, resourceRef={"name": "x"}))
    manifest = text(shop(world.namespace, size=2))
    assert world.submit(world.team, manifest).json()["code"] == "already_exists"
    base = world.submit(world.team, manifest, dry_run="true").json()["base"]
    assert outcomes(world.submit(world.team, manifest, base=base)) == ["applied"]
    assert world.live(obj)["spec"] == obj["spec"] | {"size": 2}
    assert world.submit(world.team, manifest, base=base).json()["code"] == "conflict"
    assert outcomes(world.submit(world.team, manifest, dry_run="true")) == ["unchanged"]


def test_a_reviewed_edit_does_not_bring_back_what_was_deleted_since(world):
    old, new = world.create(shop(world.namespace, size=1)), shop(world.namespace, "new")
    manifest = text(shop(world.namespace, size=2), new)
    base = world.submit(world.team, manifest, dry_run="true").json()["base"]
    world.client.delete(KINDS["Shop"], Key.of(old))
    assert world.submit(world.team, manifest, base=base).json()["code"] == "conflict"
    assert world.live(old) is None
    assert outcomes(world.submit(world.team, text(new), base=base)) == ["applied"]


def test_a_version_that_is_not_served_is_named(world):
    obj = shop(world.namespace) | {"apiVersion": f"{GROUP}/v9"}
    assert "in v1, not v9" in world.submit(world.team, text(obj)).json()["detail"]


def test_kubectl_output_edits_its_object_or_makes_a_copy(world):
    obj = world.create(shop(world.namespace, size=1))
    world.set_status(obj, {"n": 1})
    saved = world.cluster.kubectl(
        "get", "shops", "-n", world.namespace, "-oyaml", "--show-managed-fields"
    )
    world.set_status(obj, {"n": 2})
    assert outcomes(world.submit(world.team, saved.replace("size: 1", "size: 2"))) == ["applied"]
    assert world.submit(world.team, saved.replace("size: 1", "size: 3")).status_code == 409
    assert outcomes(world.submit(world.team, saved.replace("name: web", "name: b"))) == ["applied"]


def test_a_preview_answers_a_right_guess_as_it_does_a_wrong_one(world):
    obj = world.create(shop(world.namespace, size=1, token="hunter2"))
    editable = world.team.get(world.url(obj, "manifest")).json()
    right, wrong = (
        put(world, obj, editable, "'[redacted]'", guess, dry_run=True)
        for guess in ("hunter2", "hunter3")
    )
    assert outcomes(right) == ["valid"]
    assert right.json() == wrong.json()
    right, wrong = (
        put(world, obj, editable, "size: 1", f"size: {guess}", dry_run=True)
        for guess in ("hunter2", "hunter3")
    )
    assert (right.status_code, right.json()) == (422, wrong.json())


def test_the_servers_error_names_the_field_and_not_the_secret(world, person, caplog):
    obj = shop(world.namespace, password="Hunter_2!", size=101)
    report = services.submit(person("admin"), world.cluster.context, obj, dry_run=False)
    assert "spec.password: Invalid value" in report.documents[0].detail
    assert "less than or equal to 100" in report.documents[0].detail
    assert "Hunter_2" not in f"{report}{list(Record.objects.values())}{caplog.text}"


def test_editing_a_secret_keeps_its_values_and_shows_none(world):
    metadata = {"name": "keys", "namespace": world.namespace}
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": metadata}
    assert outcomes(world.submit(world.admin, text(secret | {"stringData": {"a": "one"}})))
    manifest = text(secret | {"stringData": {"b": "hunter2"}})
    preview = world.submit(world.admin, manifest, dry_run="true")
    done = world.submit(world.admin, manifest, base=preview.json()["base"])
    assert outcomes(done) == ["applied"]
    assert world.live(secret)["data"] == {"a": "b25l", "b": "aHVudGVyMg=="}
    kept = preview.text + done.text + str(list(Record.objects.values()))
    assert not any(value in kept for value in ("hunter2", "aHVudGVyMg", "b25l"))


def test_a_refusal_is_audited_and_is_the_same_whether_or_not_the_object_exists(world):
    theirs = shop(world.cluster.namespace())
    absent = world.submit(world.team, text(theirs), dry_run="true")
    world.create(theirs)
    present = world.submit(world.team, text(theirs), dry_run="true")
    assert (absent.status_code, absent.json()) == (403, present.json())
    assert world.audit() == [("apply", "refused")] * 2
    assert set(Record.objects.values_list("uid", "resource_id")) == {("", None)}


def test_only_admins_and_the_allow_list_go_beyond_claims(world, person, settings):
    def status(user):
        return world.submit(client_of(user), text(disk(unique("d"))), dry_run="true").status_code

    operator, local = person("operator"), person("admin", world.namespace)
    assert [status(user) for user in (operator, local, person("admin"))] == [403, 403, 200]
    settings.XPLANE_OPERATOR_KINDS = ["Disk.changes.example.org"]
    assert [status(user) for user in (operator, local, person("viewer"))] == [200, 403, 403]
    settings.XPLANE_ALLOW_ACTIONS = False
    assert status(operator) == 403


@pytest.mark.parametrize("options", [{"dry_run": ""}, {"dryrun": "true"}])
def test_a_garbled_dry_run_is_no_real_run(world, options):
    obj = shop(world.namespace)
    assert world.submit(world.team, text(obj), **options).status_code == 400
    body = {"manifest": json.dumps(obj), **options}
    assert world.team.post("/api/v1/manifests/", body, JSON).status_code == 400
    assert world.live(obj) is None
