"""The record that installing leaves, so that later packages can depend on this one."""

from typing import Literal

from reconcilers.kube.client import Client, Query
from reconcilers.resource import crds, meta, schema
from reconcilers.resource.crds import Column
from reconcilers.resource.keys import CRD, Key, Kind, Object
from reconcilers.resource.schema import Model

RECORD = Kind("pkg.xplane-admin.dev", "v1alpha1", "InstalledPackage", "installedpackages")
PACKAGE = "xplane-admin.dev/package"
"""The label that says which package an object came from."""


class Installed(Model):
    type: Literal["Configuration", "Provider", "Function"]
    version: str | None = None


def crd() -> Object:
    return crds.build(
        RECORD,
        description="Says that a package was installed. Deleting it deletes nothing else.",
        properties={"spec": crds.fields("What was installed.", Installed)},
        required=["spec"],
        columns=[Column("TYPE", ".spec.type"), Column("VERSION", ".spec.version")],
    )


def record(name: str, type: str, version: str) -> Object:
    return {
        "apiVersion": RECORD.api_version,
        "kind": RECORD.kind,
        "metadata": {"name": name, "labels": {meta.MANAGED_BY: meta.MANAGER}},
        "spec": {"type": type} | ({"version": version} if version else {}),
    }


def installed(client: Client) -> dict[str, Installed]:
    if not client.find(CRD, Key("", RECORD.name)):
        return {}
    return {
        Key.of(it).name: schema.load(Installed, it["spec"]) for it in client.items(Query(RECORD))
    }
