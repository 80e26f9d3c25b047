import shutil

import pytest
from django.core.management import CommandError

from reconcilers.composition.kinds import COMPOSITION, FUNCTION, XRD
from reconcilers.kube.client import Query
from reconcilers.packages import records
from reconcilers.resource import conditions
from reconcilers.resource.keys import CRD, Key
from reconcilers.resource.meta import MANAGED_BY, MANAGER
from tests.reconcilers.composition.plane import xrd
from tests.reconcilers.packages.samples import meta, named, package, write
from tests.support import eventually
from xplane_admin.core import clusters
from xplane_admin.testing.cluster import unique

pytestmark = pytest.mark.usefixtures("packaging")


@pytest.fixture(scope="module")
def packaging(plane):
    def functions():
        return {Key.of(each) for each in plane.client.items(Query(FUNCTION))}

    def installed():
        queries = [Query(kind, labels=records.PACKAGE) for kind in (COMPOSITION, XRD, CRD)]
        return [obj for query in queries for obj in plane.client.items(query)]

    before = functions()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(clusters, "controlled", lambda: plane.client)
        yield
    for obj in installed():
        plane.delete(obj)
    for key in functions() - before:
        plane.client.delete(FUNCTION, key)
    plane.client.delete(CRD, Key("", records.RECORD.name))
    eventually(lambda: not installed())


def composition(name, group, function="missing"):
    step = {"step": "only", "functionRef": {"name": function}}
    serves = {"apiVersion": f"{group}/v1", "kind": "XShop"}
    return named("Composition", name, compositeTypeRef=serves, mode="Pipeline", pipeline=[step])


def test_a_real_configuration_installs_and_is_safe_to_repeat(plane, corpus, tmp_path):
    for part in ("compositions", "packages"):
        shutil.copytree(corpus / part / "aws-network-pt", tmp_path, dirs_exist_ok=True)
    plane.allow("aws.platform.upbound.io")
    key = Key("", "xnetworks.aws.platform.upbound.io")

    planned = package("install", tmp_path, "--dry-run")
    assert f"would create CompositeResourceDefinition {key}" in planned
    assert not plane.client.find(XRD, key)
    assert not plane.client.find(CRD, key)

    out = package("install", tmp_path, "--tag", "v0.7.0")
    assert conditions.is_true(before := plane.client.get(XRD, key), "Established")
    assert "provider-aws-ec2 v0.47.0: it is neither built in nor installed" in out
    assert "function-patch-and-transform v0.2.1: it is built in" in out
    assert "does not exist" not in out
    plane.until(
        plane.client.get(FUNCTION, Key("", "upbound-function-patch-and-transform")), "Healthy"
    )

    again = package("install", tmp_path, "--tag", "v0.7.0")
    assert again.count("unchanged ") == 3
    assert plane.client.get(XRD, key)["metadata"]["generation"] == before["metadata"]["generation"]


def test_an_upgrade_updates_and_deletes_nothing(plane, tmp_path):
    name, group = unique("shop"), f"{unique('shop')}.example.org"
    plane.allow(group)
    kept, dropped = composition(name, group), composition(f"{name}-old", group)
    path = write(tmp_path / "p.yaml", meta(name=name), kept, dropped, xrd(group, "XShop", api="v2"))
    assert "calls the Function missing, which does not exist" in package("install", path)
    assert plane.client.get(CRD, Key("", f"xshops.{group}"))["spec"]["scope"] == "Namespaced"

    write(path, meta(name=name), composition(name, group, "other"), xrd(group, "XShop", api="v2"))
    out = package("install", path)
    assert f"updated Composition {name}\n" in out
    assert f"Composition {name}-old is no longer in the package" in out
    assert plane.find(kept)["spec"]["pipeline"][0]["functionRef"]["name"] == "other"
    assert plane.find(dropped)


def test_one_bad_object_stops_every_write(plane, tmp_path):
    name, group = unique("shop"), f"{unique('shop')}.example.org"
    good, theirs = composition(name, group), composition(f"{name}-theirs", group)
    plane.apply(theirs)
    untyped = {"type": "object", "properties": {"spec": {"properties": {"a": {"type": "text"}}}}}
    write(tmp_path / "crossplane.yaml", meta(name=name), good, xrd(group, "XShop"))
    for bad, error in [
        (theirs, "1: .* came from no package"),
        (good, r"1: .* already defined at \S+crossplane.yaml:7"),
        (xrd(group, "XMall", claim="XShop"), "1: CRD xshops.* already defined"),
        (xrd(group, "XMall", schema=untyped), r"\d+: .* is refused: .*Unsupported value"),
        (named("Composition", **good["spec"] | {"mode": "Fast"}), r"9: .* is refused: .*mode"),
        (xrd(XRD.group, "Usage"), "1: .* this XRD does not control it"),
    ]:
        write(tmp_path / "z.yaml", bad)
        with pytest.raises(CommandError, match=f"z.yaml:{error}"):
            package("install", tmp_path)
    assert not plane.find(good)
    assert not plane.find(xrd(group, "XShop"))
    assert name not in records.installed(plane.client)
    plane.delete(theirs)


def test_installed_packages_meet_dependencies_by_version(plane, tmp_path):
    name = unique("base")
    base = write(tmp_path / "base.yaml", meta(name="called-otherwise"))
    needs = [
        {"configuration": f"example.org/acme/{name}", "version": ">=v1.2.0, <v2"},
        {"provider": "example.org/acme/provider-sql", "version": ">=v0.1.0"},
    ]
    top = write(tmp_path / "top.yaml", meta(name=f"{name}-top", dependsOn=needs))
    for tag, why in (("", "without a version"), ("v1.1.0", "v1.1.0 is installed")):
        package("install", base, "--name", name, "--tag", tag)
        assert why in package("install", top, "--dry-run")
        with pytest.raises(CommandError, match="unmet dependencies: Configuration"):
            package("install", top, "--require-dependencies")
    assert f"{name}-top" not in records.installed(plane.client)
    package("install", base, "--name", name, "--tag", "v1.10.0")
    assert "unmet" not in package("install", top, "--require-dependencies")


def test_a_provider_brings_its_crds_and_says_that_nothing_runs_them(plane, tmp_path):
    group = f"{unique('cloud')}.example.org"
    schema = {"openAPIV3Schema": {"type": "object"}}
    versions = [
        {"name": each, "served": True, "storage": each == "v2", "schema": schema}
        for each in ("v1", "v2")
    ]
    crd = named(CRD.kind, f"disks.{group}", CRD.api_version, group=group, versions=versions)
    crd["spec"] |= {"names": {"kind": "Disk", "plural": "disks"}, "scope": "Cluster"}
    crd["spec"]["conversion"] = {"strategy": "Webhook"}
    hook = named("ValidatingWebhookConfiguration", api_version="admissionregistration.k8s.io/v1")
    path = write(tmp_path / "p.yaml", meta("Provider", unique("cloud")), crd, hook)

    out = package("install", path)
    assert "image cannot run here" in out
    assert "ValidatingWebhookConfiguration one is left out" in out
    assert [each["served"] for each in plane.find(crd)["spec"]["versions"]] == [False, True]

    plane.patch(crd, {"metadata": {"labels": {MANAGED_BY: None}}})
    with pytest.raises(CommandError, match="it is left alone"):
        package("install", path)


def test_nothing_is_written_where_another_control_plane_owns_the_kinds(plane, tmp_path):
    name = unique("shop")
    path = write(tmp_path / "p.yaml", meta(name=name), ours := composition(name, "example.org"))
    crd = plane.client.get(CRD, Key("", FUNCTION.name))
    plane.patch(crd, {"metadata": {"labels": {MANAGED_BY: "Helm"}}})
    try:
        with pytest.raises(CommandError, match="belongs to another control plane"):
            package("install", path)
    finally:
        plane.patch(crd, {"metadata": {"labels": {MANAGED_BY: MANAGER}}})
    assert not plane.find(ours)
    assert name not in records.installed(plane.client)


def test_a_kind_that_is_not_served_in_time_is_named_with_the_cause(plane, tmp_path):
    definition = xrd(f"{unique('ungranted')}.example.org", "XShop")
    path = write(tmp_path / "p.yaml", meta(name=unique("shop")), definition)
    package("install", path, "--timeout", "0")
    plane.until(definition, "Established", "False", "may not list it")
    with pytest.raises(CommandError, match=r"is not Established\. .*may not list it"):
        package("install", path, "--timeout", "1")
