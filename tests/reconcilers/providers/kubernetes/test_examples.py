"""provider-kubernetes' own examples, unchanged and a file at a time."""

from contextlib import suppress

import pytest
import yaml

from reconcilers.kube.errors import ConflictError
from reconcilers.managed import secrets
from tests.reconcilers.providers.kubernetes.plane import Plane, secret
from tests.support import eventually

LEFT_OUT = {"deprecated", "collection", "object-csa-migration.yaml"}


def read(path):
    return [document for document in yaml.safe_load_all(path.read_text()) if document]


@pytest.mark.parametrize(("scope", "count"), [("cluster", 12), ("namespaced", 13)])
def test_examples_become_ready_stay_quiet_and_delete_cleanly(
    corpus, cluster, worker, writes, scope, count
):
    folder = corpus / "provider-kubernetes/examples" / scope
    plane = Plane(cluster, worker, writes, "default")
    with suppress(ConflictError):
        plane.add(
            {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "crossplane-system"}}
        )
    credentials = secret("cluster-config", kubeconfig=cluster.kubeconfig.read_text())
    credentials["metadata"]["namespace"] = "crossplane-system"
    plane.add(credentials)
    # The rest of that folder are the cloud and in-cluster identities.
    [config] = map(plane.add, read(folder / "provider/config.yaml"))
    plane.settle(config)
    assert plane.is_ready(config)

    files = [
        path
        for path in sorted(folder.rglob("*.yaml"))
        if not {*LEFT_OUT, "provider"} & set(path.relative_to(folder).parts)
    ]
    assert len(files) == count
    for path in files:
        if path.stem == "object-ssa-labeler":  # it labels a Service that it may not create
            [owner] = read(path.with_stem("object-ssa-owner"))
            plane.add(owner["spec"]["forProvider"]["manifest"])
        try:
            follow(plane, read(path))
        except AssertionError as error:
            error.add_note(f"in {path.relative_to(folder)}")
            raise

    plane.delete(config)
    plane.settle(config)
    assert plane.get(config) is None
    plane.delete(credentials)


def follow(plane, documents):
    objects = [obj for obj in map(plane.add, documents) if obj["kind"] == "Object"]
    assert objects
    made = [wrapped(obj) for obj in objects]
    plane.settle(*objects)
    for obj, manifest in zip(objects, made, strict=True):
        assert plane.is_ready(obj), plane.get(obj)["status"]
        assert plane.condition(obj, "UpToDate")["status"] == "True"
        live = plane.get(manifest)
        assert holds(live, as_stored(manifest)), live
        for reference in obj["spec"].get("references", []):
            if source := reference.get("patchesFrom"):
                copied = plane.get(source | {"metadata": source})["data"]
                key = reference.get("toFieldPath", source["fieldPath"]).removeprefix("data.")
                assert live["data"][key] == copied[source["fieldPath"].removeprefix("data.")]

    plane.writes.clear()
    before = [plane.get(obj) for obj in documents + made]
    for obj in objects * 2:
        plane.run(obj)
    assert plane.writes == []
    assert [plane.get(obj) for obj in documents + made] == before

    for obj in objects:
        plane.delete(obj)
    eventually(lambda: not [obj for obj in objects if plane.run(obj) and plane.get(obj)])
    for obj, manifest in zip(objects, made, strict=True):
        deletes = {"*", "Delete"} & set(obj["spec"].get("managementPolicies", ["*"]))
        assert (plane.get(manifest) is None) == bool(deletes)
    for obj in documents + made:
        plane.delete(obj)
        assert plane.get(obj) is None, "a finalizer was left behind"


def holds(live, wanted):
    if isinstance(wanted, dict):
        return all(key in live and holds(live[key], value) for key, value in wanted.items())
    if isinstance(wanted, list):
        return len(live) == len(wanted) and all(map(holds, live, wanted))
    return live == wanted


def as_stored(manifest):
    stored = dict(manifest)
    if plain := stored.pop("stringData", None):
        stored["data"] = stored.get("data", {}) | secrets.encode(plain)
    return stored


def wrapped(obj):
    manifest = obj["spec"]["forProvider"]["manifest"]
    return manifest | {"metadata": {"name": obj["metadata"]["name"]} | manifest["metadata"]}
