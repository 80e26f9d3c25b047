import copy

from reconcilers.resource import meta
from reconcilers.resource.keys import Key
from tests.api.factories import client_of
from tests.changes.kinds import KINDS, shop
from tests.changes.writes import JSON, before_each_write
from tests.mirror import rows
from xplane_admin.analysis.objects import adoption
from xplane_admin.changes.deletion import services

EXTENSIONS = "apiextensions.crossplane.io"
FINALIZER = "finalizer.managedresource.crossplane.io"
USAGES = rows.crd("Usage", "spec.of", group="protection.crossplane.io", namespaced=True)


def fates(preview):
    return {one.resource.name: (one.deleted, one.external) for one in preview.members}


def test_the_preview_tells_what_is_destroyed_orphaned_and_held(person):
    mirror = rows.Mirror(crds=[*rows.CRDS, USAGES])
    claim, xr = rows.bind(rows.app_claim("web"), rows.composite("web-1"))
    buckets = [
        rows.bucket("gone"),
        rows.bucket("left", deletionPolicy="Orphan"),
        rows.bucket("watched", managementPolicies=["Observe"]),
        rows.bucket("older", managementPolicy="Observe"),
    ]
    buckets[0]["metadata"] |= {"annotations": {meta.PAUSED: "true"}, "finalizers": [FINALIZER]}
    of = {"apiVersion": "example.org/v1", "kind": "App"}
    of["resourceRef"] = {"name": "web", "namespace": "team-a"}
    usage = rows.make("Usage", "theirs", "team-b", group="protection.crossplane.io", of=of)
    mirror.put(claim, *rows.compose(xr, *buckets), usage)

    team = person("operator", "team-a")
    preview = services.preview(team, mirror.row(claim))
    assert fates(preview) == {
        "web": (True, None),
        "web-1": (True, None),
        "gone": (True, "deleted"),
        "left": (True, "orphaned"),
        "older": (True, "orphaned"),
        "watched": (True, "orphaned"),
    }
    assert preview.blockers == [
        "Bucket gone is paused. Its deletion waits until it is resumed.",
        "App team-a/web cannot be deleted while a Usage that you cannot see holds it.",
    ]
    below = f"/api/v1/resources/{mirror.id(buckets[1])}/deletion/"
    assert client_of(team).get(below).status_code == 403
    cautions = client_of(person("admin")).get(below).json()["cautions"]
    assert cautions == ["It belongs to XApp web-1, which will create it again."]


def test_a_definition_takes_every_object_of_its_kinds(person):
    def definition(kind, *defined, **spec):
        obj = rows.make(kind, kind.lower(), group=EXTENSIONS) | {"spec": spec}
        crds = [copy.deepcopy(c) for c in rows.CRDS if c["spec"]["names"]["kind"] in defined]
        for crd in crds:
            meta.set_controller(crd, obj)
        mirror.put(rows.crd(kind, group=EXTENSIONS), *crds, obj)
        return obj

    mirror, admin = rows.Mirror(), person("admin")
    xrd = definition("CompositeResourceDefinition", "App", "XApp")
    mrd = definition("ManagedResourceDefinition", group=rows.GROUP, names={"kind": "Bucket"})
    claim, xr = rows.bind(rows.app_claim("web"), rows.composite("web-1"))
    mirror.put(claim, *rows.compose(xr, rows.bucket("logs")), rows.composite("lone"))
    mirror.put(rows.bucket("spare", deletionPolicy="Orphan"))

    members = services.preview(admin, mirror.row(xrd)).members[1:]
    assert [(one.resource.name, one.depth, one.external) for one in members] == [
        ("web", 1, None),
        ("web-1", 2, None),
        ("logs", 3, "deleted"),
        ("lone", 1, None),
    ]
    assert fates(services.preview(admin, mirror.row(mrd))) == {
        "managedresourcedefinition": (True, None),
        "logs": (True, "deleted"),
        "spare": (True, "orphaned"),
    }


def test_a_connection_secret_goes_only_with_the_object_that_controls_it(person):
    mirror, admin = rows.Mirror(), person("admin")
    owner, other = (rows.app_claim(n, writeConnectionSecretToRef={"name": "keys"}) for n in "ab")
    secret = rows.secret("keys", "team-a")
    meta.set_controller(secret, owner)
    mirror.put(owner, other, secret)
    assert set(fates(services.preview(admin, mirror.row(owner)))) == {"a", "keys"}
    assert set(fates(services.preview(admin, mirror.row(other)))) == {"b"}


def test_the_preview_names_who_else_manages_what_it_would_destroy(person):
    mirror, admin = rows.Mirror(), person("admin")
    buckets = rows.bucket("one"), rows.bucket("two", deletionPolicy="Orphan")
    for bucket in buckets:
        bucket["metadata"]["annotations"] = {meta.EXTERNAL_NAME: "shared"}
    mirror.put(*buckets)
    assert [services.preview(admin, mirror.row(bucket)).cautions for bucket in buckets] == [
        ["Bucket two manages the same external resource as Bucket one, and would lose it."],
        [],
    ]


def test_what_stops_a_provider_holds_up_the_deletion_of_what_has_a_finalizer(person):
    mirror, admin = rows.Mirror(), person("admin")

    def blockers(error, spec, finalizers=(FINALIZER,)):
        bucket = rows.bucket("b", rows.failing(error), **spec)
        stamps = {meta.CREATE_PENDING: "2020-01-01T00:00:00Z"} if "creation" in error else {}
        bucket["metadata"] |= {"finalizers": finalizers, "annotations": stamps}
        mirror.put(bucket)
        return "".join(services.preview(admin, mirror.row(bucket)).blockers)

    orphan = {"deletionPolicy": "Orphan"}
    assert "paused by empty managementPolicies" in blockers("", {"managementPolicies": []})
    assert not blockers("", {"managementPolicies": []}, finalizers=[])
    assert "refuses" in blockers("`spec.managementPolicies` is set to a value([Create])", orphan)
    assert "interrupted create" in blockers("cannot determine creation result", {})
    for error in ("connect failed: no", "observe failed: no"):
        assert "cannot be observed" in blockers(error, {})
        assert not blockers(error, orphan)
    assert not blockers("update failed: no", {})


def test_an_adoption_that_waits_holds_up_a_deletion_only_under_a_crossplane_provider(person):
    mirror, admin, bucket = rows.Mirror(), person("admin"), rows.bucket("b")
    bucket["metadata"] |= {"finalizers": [FINALIZER], "labels": {adoption.LABEL: "true"}}
    mirror.put(bucket)
    [blocker] = services.preview(admin, mirror.row(bucket)).blockers
    assert "interrupted create" in blocker

    kind = mirror.row(bucket).resource_kind
    kind.ours = True
    kind.save()
    assert services.preview(admin, mirror.row(bucket)).blockers == []


def test_a_config_is_held_up_by_the_users_that_stay(person):
    mirror, admin = rows.Mirror(), person("admin")
    config = rows.make("ProviderConfig", "default") | {"status": {"users": 1}}
    config["metadata"]["finalizers"] = ["in-use.crossplane.io"]
    mirror.put(*rows.compose(xr := rows.composite("app"), config, rows.bucket("logs")))
    [blocker] = services.preview(admin, mirror.row(config)).blockers
    assert blocker.startswith("ProviderConfig default is in use.")
    assert services.preview(admin, mirror.row(xr)).blockers == []


def test_only_the_providers_own_finalizer_is_said_to_orphan(db):
    mirror, bucket = rows.Mirror(), rows.bucket("logs")
    bucket["metadata"]["finalizers"] = [FINALIZER, "a.org/backup"]
    mirror.put(bucket)
    own, other = services.finalizer_cautions(mirror.row(bucket))
    assert ("orphans" in own, "destroys" in own) == (True, False)
    assert ("orphans" in other, "destroys" in other) == (False, True)


def test_a_classic_claim_takes_its_resource_only_under_the_delete_policy(person):
    mirror, admin = rows.Mirror(), person("admin")
    for policy, expected in (("Delete", (True, "deleted")), ("Retain", (False, "kept"))):
        claim, server = rows.bind(rows.claim("db"), rows.managed("db-1", reclaimPolicy=policy))
        mirror.put(claim, server)
        assert fates(services.preview(admin, mirror.row(claim)))["db-1"] == expected


def test_deleting_takes_the_typed_name_and_spares_a_namesake(world, monkeypatch):
    obj = world.create(shop(world.namespace))

    def delete(confirm="web"):
        body = {"confirm": confirm, "uid": obj["metadata"]["uid"]}
        return world.team.post(world.url(obj, "delete"), body, JSON)

    def recreate():
        world.client.delete(KINDS["Shop"], Key.of(obj))
        world.client.create(KINDS["Shop"], shop(world.namespace))

    assert delete("wbe").json()["code"] == "not_confirmed"
    with monkeypatch.context() as patch:
        before_each_write(patch, recreate)
        assert delete().status_code == 409
    assert delete().status_code == 409
    obj = world.see(obj)
    assert delete().json()["outcome"] == "applied"
    assert world.live(obj) is None
    assert [outcome for _, outcome in world.audit()] == ["refused", "failed", "refused", "applied"]


def test_an_admin_removes_one_finalizer_of_a_deleting_object(world, monkeypatch):
    obj = shop(world.namespace)
    obj["metadata"]["finalizers"] = ["example.org/a", "example.org/b"]
    obj = world.create(obj)

    def remove(api, **changes):
        body = {"confirm": "web", "uid": obj["metadata"]["uid"], "finalizer": "example.org/a"}
        body |= {"reason": "its provider is gone", **changes}
        return api.post(world.url(obj, "remove-finalizer"), body, JSON)

    assert remove(world.admin).json()["code"] == "not_deleting"
    world.client.delete(KINDS["Shop"], Key.of(obj))
    assert remove(world.team).status_code == 403
    assert remove(world.admin, reason=" ").status_code == 400
    assert remove(world.admin, finalizer="example.org/c").status_code == 409
    before_each_write(monkeypatch, lambda: world.set_status(obj, {"n": 1}))
    assert remove(world.admin).status_code == 200
    assert meta.finalizers(world.live(obj)) == ["example.org/b"]
    assert world.audit()[-1] == ("remove_finalizer", "applied")
