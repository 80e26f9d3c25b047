"""The cluster that `make conformance CLUSTER=FILE` names. It runs a real Crossplane.

The tests install, break and delete things there as an admin, so the cluster must be disposable.
"""

import base64
import json
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from pathlib import Path

import pytest
import yaml

from reconcilers.kube import discovery
from reconcilers.kube.client import Client, Query
from reconcilers.kube.errors import KubeError
from reconcilers.resource.keys import CRD, Key
from reconcilers.testing import eventually
from xplane_admin.testing.cluster import unique

PATIENCE = 120
"""Seconds. Crossplane retries after up to 60 s, and Kubernetes notices a new kind within 30 s."""

RBAC = "rbac.authorization.k8s.io"


def pytest_addoption(parser):
    parser.addoption(
        "--registry-address",
        metavar="IP",
        help="a private address of this machine that the given cluster's Crossplane can reach,"
        " where the tests serve packages of their own",
    )


@pytest.fixture(scope="session")
def given_cluster(pytestconfig):
    with connect(pytestconfig) as cluster, cluster.scope() as scoped:
        yield scoped


@contextmanager
def connect(config):
    """Connects to the cluster that `--cluster` names, and never to the current one."""
    given = config.getoption("cluster")
    if not given:
        raise pytest.UsageError("name a disposable cluster's kubeconfig with --cluster=FILE")
    kubeconfig = Path(config.invocation_params.dir, Path(given).expanduser())
    if not kubeconfig.is_file():
        raise pytest.UsageError(f"--cluster names {kubeconfig}, which is not a file")
    with closing(Client.connect(str(kubeconfig))) as client:
        cluster = GivenCluster(kubeconfig, client)
        try:
            has_crossplane = cluster.serves("apiextensions.crossplane.io", "CompositionRevision")
        except KubeError as error:
            raise pytest.UsageError(f"cannot use the cluster in {kubeconfig}: {error}") from None
        if not has_crossplane:
            raise pytest.UsageError(f"the cluster in {kubeconfig} does not run Crossplane")
        yield cluster


def condition(obj, type_):
    """An object's condition of that type, or an empty dict."""
    conditions = (obj.get("status") or {}).get("conditions") or []
    return next((each for each in conditions if each["type"] == type_), {})


def has(*types):
    """A check for `until`: all of these conditions are True."""
    return lambda obj: all(condition(obj, each).get("status") == "True" for each in types)


class GivenCluster:
    """An admin's access. An `obj` argument needs only its `apiVersion`, `kind` and name."""

    def __init__(self, kubeconfig, client):
        self.kubeconfig = kubeconfig
        self.client = client
        self._kinds = {}
        self._made = []

    @contextmanager
    def scope(self):
        """Yields the same cluster, and afterwards removes what was applied through that one."""
        scoped = GivenCluster(self.kubeconfig, self.client)
        try:
            yield scoped
        finally:
            scoped.clean_up()

    @cached_property
    def is_v2(self):
        return self.serves("apiextensions.crossplane.io", "ManagedResourceDefinition")

    @cached_property
    def nop(self):
        """provider-nop's cluster-scoped kind, which its later releases renamed."""
        for name in ("ClusterNopResource", "NopResource"):
            kind = discovery.find(self.client, "nop.crossplane.io", name)
            if kind and not kind.namespaced:
                return kind
        pytest.exit("the given cluster needs provider-nop, and serves none of its kinds", 4)

    def package(self, kind, repository):
        """The healthy Provider or Function whose image has that name, in whichever registry."""
        for package in self.items("pkg.crossplane.io/v1", kind):
            image = package["spec"]["package"].rpartition("/")[2]
            if image.partition("@")[0].partition(":")[0] == repository:
                return self.until(package, has("Installed", "Healthy"))
        pytest.exit(f"the given cluster needs the {kind} {repository}, and has none", 4)

    def function(self, repository):
        """The name by which a pipeline step calls that function."""
        return self.package("Function", repository)["metadata"]["name"]

    def serves(self, group, kind):
        return discovery.find(self.client, group, kind) is not None

    def kind_of(self, obj):
        """Waits for the kind, because Crossplane serves an XRD's kinds a moment after the XRD."""
        key = obj["apiVersion"], obj["kind"]
        if key not in self._kinds:

            def find():
                kind = discovery.kind_of(self.client, *key)
                assert kind, f"the cluster serves no {key}"
                return kind

            self._kinds[key] = eventually(find, PATIENCE, interval=0.2)
        return self._kinds[key]

    def items(self, api_version, kind, namespace="", labels=""):
        found = self.kind_of({"apiVersion": api_version, "kind": kind})
        return list(self.client.items(Query(found, namespace, labels)))

    def get(self, obj):
        return self.client.get(self.kind_of(obj), Key.of(obj))

    def find(self, obj):
        return self.client.find(self.kind_of(obj), Key.of(obj))

    def apply(self, *objects):
        """Applies objects in order, and returns the last one as stored."""
        for obj in objects:
            stored = self.client.apply(self.kind_of(obj), obj, manager="conformance", strict=True)
            self.adopt(obj)
        return stored

    def adopt(self, obj):
        """Has `clean_up` remove an object that something else creates."""
        if (entry := (self.kind_of(obj), Key.of(obj))) not in self._made:
            self._made.append(entry)

    def patch(self, obj, patch):
        return self.client.patch(self.kind_of(obj), Key.of(obj), patch)

    def delete(self, obj, propagation="Background"):
        self.client.delete(self.kind_of(obj), Key.of(obj), propagation=propagation)

    def until(self, obj, check, timeout=PATIENCE):
        """Waits until the live object passes `check`, and returns that object."""

        def passes():
            live = self.find(obj)
            assert live, f"{obj['kind']} {Key.of(obj)} does not exist"
            assert check(live), f"{obj['kind']} {Key.of(obj)}: {json.dumps(live.get('status'))}"
            return live

        return eventually(passes, timeout, interval=0.2)

    def until_gone(self, *objects, timeout=PATIENCE):
        def are_gone():
            assert not (left := [live["metadata"] for o in objects if (live := self.find(o))]), left
            return True

        eventually(are_gone, timeout, interval=0.2)

    def namespace(self, prefix="conformance"):
        """Creates a namespace, and returns its name."""
        name = unique(prefix)
        self.apply({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}})
        return name

    def let_crossplane_manage(self, *groups):
        """Grants what the RBAC manager grants for a provider that comes in a package."""
        labels = {"rbac.crossplane.io/aggregate-to-crossplane": "true"}
        rules = [{"apiGroups": sorted(groups), "resources": ["*"], "verbs": ["*"]}]
        role = {"apiVersion": f"{RBAC}/v1", "kind": "ClusterRole"}
        self.apply(
            role | {"metadata": {"name": unique("compose"), "labels": labels}, "rules": rules}
        )
        self.until(role | {"metadata": {"name": "crossplane"}}, lambda r: rules[0] in r["rules"])

    def token_of(self, namespace, account):
        """A token with a ServiceAccount's identity."""
        where = f"/api/v1/namespaces/{namespace}/serviceaccounts/{account}/token"
        request = {"spec": {"expirationSeconds": 6 * 3600}}
        return self.client.request("POST", where, body=request)["status"]["token"]

    def kubeconfig_for(self, user):
        """A kubeconfig with these credentials, and none of the admin's."""
        name = self.client.context
        return {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": name,
            "contexts": [{"name": name, "context": {"cluster": name, "user": name}}],
            "clusters": [{"name": name, "cluster": self._server_entry()}],
            "users": [{"name": name, "user": user}],
        }

    def _server_entry(self):
        config = yaml.safe_load(self.kubeconfig.read_bytes())
        [context] = [c["context"] for c in config["contexts"] if c["name"] == self.client.context]
        [entry] = [c["cluster"] for c in config["clusters"] if c["name"] == context["cluster"]]
        if authority := entry.pop("certificate-authority", None):
            certificate = (self.kubeconfig.parent / authority).read_bytes()
            entry["certificate-authority-data"] = base64.b64encode(certificate).decode()
        return entry

    def clean_up(self):
        """Deletes what was applied: the objects first, then what their controllers need."""
        made, self._made = self._made[::-1], []
        for stage in sorted({_stage(kind) for kind, _ in made}):
            self._remove([(kind, key) for kind, key in made if _stage(kind) == stage])

    def _remove(self, entries):
        def are_gone():
            left = [(k, key, live) for k, key in entries if (live := self.client.find(k, key))]
            for kind, key, live in left:
                # A Usage refuses the deletion until that Usage has gone too.
                with suppress(KubeError):
                    if "crossplane.io/paused" in live["metadata"].get("annotations", {}):
                        resume = {"metadata": {"annotations": {"crossplane.io/paused": None}}}
                        self.client.patch(kind, key, resume)
                    if "deletionTimestamp" not in live["metadata"]:
                        self.client.delete(kind, key)
            assert not left, f"cannot remove {[f'{kind.kind} {key}' for kind, key, _ in left]}"
            return True

        eventually(are_gone, PATIENCE, interval=0.2)


_LATE = {
    "Composition": 1,
    "Function": 1,
    "Provider": 1,
    "ManagedResourceDefinition": 1,
    "CompositeResourceDefinition": 1,
    "ClusterProviderConfig": 1,
    "ProviderConfig": 1,
    "Secret": 2,
    "Namespace": 2,
    CRD.kind: 3,
    "ClusterRole": 4,
    "ClusterRoleBinding": 4,
}


def _stage(kind):
    return _LATE.get(kind.kind, 0)
