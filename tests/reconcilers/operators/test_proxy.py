"""The proxy between an operator's program and the real API server."""

import subprocess
import time
from contextlib import closing, contextmanager

import orjson
import pytest

from reconcilers import Client, Key, Kind, Operator, Query
from reconcilers.kube import config, pools
from reconcilers.kube.auth import credentials
from reconcilers.kube.client import collection_path, path
from reconcilers.kube.errors import ApiError, UnreachableError
from reconcilers.kube.events import Recorder
from reconcilers.operators import descendants
from reconcilers.operators.cluster import LiveClusterAccess
from reconcilers.operators.proxy import KubeProxy
from reconcilers.resource import meta
from reconcilers.resource.keys import CONFIG_MAP, NAMESPACE, SECRET
from reconcilers.runtime.controller import ReconcileContext
from tests.support.cluster import BINDING, ROLE
from xplane_admin.testing.cluster import unique

OPERATOR = Operator(CONFIG_MAP, lambda ctx: None, name="proxied")
PRIORITY = Kind("scheduling.k8s.io", "v1", "PriorityClass", "priorityclasses")
READ_NODES = {"apiGroups": [""], "resources": ["nodes"], "verbs": ["get"]}
READ_SECRETS = {"apiGroups": [""], "resources": ["secrets"], "verbs": ["get"]}


def manifest(kind, name, namespace="", **fields):
    metadata = {"name": name} | ({"namespace": namespace} if namespace else {})
    return {"apiVersion": kind.api_version, "kind": kind.kind, "metadata": metadata, **fields}


def binding(name, role, namespace):
    return manifest(
        BINDING,
        name,
        roleRef={"apiGroup": ROLE.group, "kind": ROLE.kind, "name": role},
        subjects=[{"kind": "ServiceAccount", "name": "app", "namespace": namespace}],
    )


@pytest.fixture
def namespace(cluster):
    return cluster.namespace()


@pytest.fixture
def owner(cluster, namespace):
    return cluster.client.create(CONFIG_MAP, manifest(CONFIG_MAP, "owner", namespace))


@pytest.fixture
def serving(cluster, owner):
    """Yields a proxy, and a client that goes through it."""

    @contextmanager
    def serving(owner=owner, watched=(), deadline=lambda: float("inf"), **options):
        client = cluster.client.confined(watched)
        context = ReconcileContext(Key.of(owner), client, Recorder(client, "proxied"), deadline)
        ctx = OPERATOR.begin(LiveClusterAccess(context, CONFIG_MAP, "proxied"), owner).context
        with (
            KubeProxy(ctx, **options) as proxy,
            closing(Client.connect(str(proxy.kubeconfig))) as through,
        ):
            yield proxy, through

    return serving


@pytest.fixture
def kubectl(cluster, tmp_path):
    def command(proxy, *arguments):
        flags = [f"--kubeconfig={proxy.kubeconfig}", f"--cache-dir={tmp_path}"]
        return [cluster.server.kubectl, *flags, *arguments]

    return command


def raw(proxy, method, url, headers=(), body=None):
    """A request that is sent as it is written."""
    context = config.load(str(proxy.kubeconfig))
    with pools.build(credentials.written(context)) as manager:
        with manager.connection_from_url(context.server) as pool:
            connection = pool._new_conn()
        with closing(connection):
            sent = {"Authorization": f"Bearer {proxy.token}", **dict(headers)}
            connection.request(method, url, body, sent)
            response = connection.getresponse()
            return response.status, orjson.loads(response.data)


@contextmanager
def refused():
    with pytest.raises(ApiError, match="allowOtherNamespaces") as caught:
        yield
    assert caught.value.status == 403


def test_only_the_runs_own_token_is_served_and_only_during_the_run(cluster, serving):
    with serving() as (proxy, client), serving() as (other, _):
        assert raw(proxy, "GET", "/version/")[0] == 200
        for token in ("", f"Bearer {other.token}"):
            assert raw(proxy, "GET", "/version", {"Authorization": token})[0] == 401
        assert cluster.client.transport.context.user.token not in proxy.kubeconfig.read_text()
        assert proxy.kubeconfig.stat().st_mode & 0o077 == 0
    assert not proxy.kubeconfig.exists()
    with pytest.raises(UnreachableError):
        client.request("GET", "/version")


def test_an_expired_reconcile_is_refused(cluster, serving, namespace):
    end = [float("inf")]
    with serving(deadline=lambda: end[0]) as (_, client):
        end[0] = time.monotonic()
        with pytest.raises(ApiError, match="lost its lease"):
            client.create(SECRET, manifest(SECRET, "late", namespace))
    assert not cluster.client.find(SECRET, Key(namespace, "late"))


def test_impersonation_is_dropped(serving):
    review = {"apiVersion": "authentication.k8s.io/v1", "kind": "SelfSubjectReview"}
    where = "/apis/authentication.k8s.io/v1/selfsubjectreviews"
    with serving() as (proxy, _):
        _, answer = raw(proxy, "POST", where, {"Impersonate-User": "bob"}, orjson.dumps(review))
    assert answer["status"]["userInfo"]["username"] == "admin"
    assert proxy.written == []


def test_ownership_survives_every_later_write(cluster, serving, owner, namespace):
    child, key = manifest(SECRET, "child", namespace), Key(namespace, "child")
    child["metadata"]["labels"] = {meta.MANAGED_BY: "Helm"}
    stripping = {"metadata": {"ownerReferences": None, "labels": {descendants.OPERATOR: None}}}
    with serving() as (proxy, client):
        for write in (
            lambda: client.create(SECRET, child),
            lambda: client.update(SECRET, child),
            lambda: client.apply(SECRET, child),
            lambda: client.patch(SECRET, key, stripping),
        ):
            answer, stored = write(), cluster.client.get(SECRET, key)
            assert answer == stored
            assert meta.is_controlled_by(stored, owner)
            assert meta.labels(stored) == {
                meta.MANAGED_BY: "Helm",
                descendants.OPERATOR: "proxied",
                descendants.OWNER_UID: owner["metadata"]["uid"],
            }
    assert proxy.written == proxy.owned == [stored]


def test_an_apply_in_yaml_is_owned(serving, owner, namespace):
    body = b"apiVersion: v1\nkind: ConfigMap\nmetadata: {name: y1}\ndata: {a: 'on'}\n"
    where = f"{path(CONFIG_MAP, Key(namespace, 'y1'))}?fieldManager=test"
    headers = {"Content-Type": "application/apply-patch+yaml"}
    with serving() as (proxy, _):
        status, stored = raw(proxy, "PATCH", where, headers, body)
        assert (status, stored["data"]) == (201, {"a": "on"})
        assert meta.is_controlled_by(stored, owner)
        for bad in (b"[", b"[]", b"metadata: {labels: 1}"):
            assert raw(proxy, "PATCH", where, headers, bad)[0] == 400


def test_client_go_creates_in_protobuf_and_watches(cluster, serving, kubectl, owner, namespace):
    with serving() as (proxy, client):
        watching = subprocess.Popen(
            kubectl(proxy, "get", "secrets", "--watch", "--output=name"), stdout=subprocess.PIPE
        )
        create = kubectl(proxy, "create", "secret", "generic", "--from-literal=a=b", "-v=8")
        log = subprocess.run([*create, "one"], check=True, capture_output=True).stderr
        assert b"Content-Type: application/vnd.kubernetes.protobuf" in log
        assert watching.stdout.readline() == b"secret/one\n"
        client.create(SECRET, manifest(SECRET, "two", namespace))
        assert watching.stdout.readline() == b"secret/two\n"
    watching.communicate(timeout=30)  # the end of the run has cut the watch
    stored = cluster.client.get(SECRET, Key(namespace, "one"))
    assert stored["data"] == {"a": "Yg=="}
    assert meta.is_controlled_by(stored, owner)


def test_what_belongs_to_others_is_not_taken(cluster, serving, owner, namespace):
    rival = cluster.client.create(CONFIG_MAP, manifest(CONFIG_MAP, "rival", namespace))
    theirs, free = (manifest(SECRET, name, namespace) for name in ("theirs", "free"))
    cluster.client.create(SECRET, free)
    with serving(rival) as (_, client):
        client.create(SECRET, theirs)
    with serving(adopt=False) as (proxy, client):
        client.apply(SECRET, free)
        client.update(SECRET, free)
        client.patch(SECRET, Key.of(theirs), {"stringData": {"a": "b"}})
    assert (len(proxy.written), proxy.owned) == (2, [])
    with serving() as (proxy, client):
        with pytest.raises(ApiError, match="already controlled by ConfigMap rival"):
            client.apply(SECRET, theirs)
        assert not meta.controller_of(
            client.apply(CONFIG_MAP, manifest(CONFIG_MAP, "owner", namespace))
        )
        assert meta.is_controlled_by(client.apply(SECRET, free), owner)
    assert meta.is_controlled_by(cluster.client.get(SECRET, Key.of(theirs)), rival)


def test_a_program_that_does_not_adopt_can_untie_an_object(cluster, serving, namespace):
    with serving(adopt=False) as (proxy, client):
        for name in ("patched", "replaced", "edited"):
            edited = client.create(SECRET, manifest(SECRET, name, namespace))
        client.patch(SECRET, Key(namespace, "patched"), {"metadata": {"ownerReferences": None}})
        client.update(SECRET, manifest(SECRET, "replaced", namespace))
        client.update(SECRET, edited | {"stringData": {"a": "b"}})
    stored = cluster.client.items(Query(SECRET, namespace))
    assert [Key.of(each).name for each in stored if meta.controller_of(each)] == ["edited"]
    assert [Key.of(each).name for each in proxy.owned] == ["edited"]


def test_ownership_can_be_left_out(serving, namespace):
    with serving(skip=lambda obj: True) as (proxy, client):
        stored = client.create(SECRET, manifest(SECRET, "kept", namespace))
    assert not meta.controller_of(stored)
    assert (proxy.written, proxy.owned) == ([stored], [])


def test_deletions_are_recorded_and_dry_runs_are_not(serving, namespace):
    with serving() as (proxy, client):
        client.create(SECRET, manifest(SECRET, "dry", namespace), dry_run=True)
        one, two = (client.create(SECRET, manifest(SECRET, n, namespace)) for n in ("one", "two"))
        client.request("DELETE", path(SECRET, Key.of(one)), body={"dryRun": ["All"]})
        assert proxy.written == [one, two]
        client.delete(SECRET, Key.of(one))
        client.request("DELETE", collection_path(SECRET, namespace))
    assert proxy.written == []


def test_a_secret_that_was_refused_is_known_for_masking(serving, namespace):
    secret = manifest(SECRET, "Bad Name", namespace, stringData={"a": "swordfish"})
    with serving() as (proxy, client), pytest.raises(ApiError):
        client.create(SECRET, secret)
    assert proxy.secrets == [secret]


def test_the_clusters_refusal_comes_back_whole(serving, namespace):
    with serving() as (proxy, _):
        status, answer = raw(proxy, "GET", path(SECRET, Key(namespace, "absent")))
    assert (status, answer["reason"]) == (404, "NotFound")
    assert answer["details"] == {"name": "absent", "kind": "secrets"}
    assert proxy.refusals == []


def test_no_path_leads_to_another_namespace(cluster, serving, namespace):
    other = cluster.namespace()
    cluster.client.create(SECRET, manifest(SECRET, "private", other))
    own = f"/api/v1/namespaces/{namespace}"
    with serving() as (proxy, client):
        forbidden = [
            f"/api/v1/namespaces/{other}/secrets/private",
            f"/api/v1/%6eamespaces/{other}/secrets",
            f"/api/v1/watch/namespaces/{other}/secrets",
            "/api/v1/watch/secrets",
            f"/api/v1/secrets?fieldSelector=metadata.namespace={other}",
            f"{own}/services/web/proxy/",
            "/api/v1/nodes/one/proxy/pods",
        ]
        for url in forbidden:
            status, answer = raw(proxy, "GET", url)
            assert status == 403, url
            assert "allowOtherNamespaces" in answer["message"]
        assert len(proxy.refusals) == len(forbidden)
        for step in ("/../", "/%2e%2e/", "%2f..%2f", "/%252e%252e/", "//"):
            assert raw(proxy, "GET", f"{own}{step}{other}/secrets")[0] == 400, step
        assert raw(proxy, "GET", "/metrics")[0] == 403
        with refused():
            client.create(SECRET, manifest(SECRET, "planted", other))
        with refused():
            client.delete(NAMESPACE, Key("", other))
        with refused():
            client.request("PUT", f"/api/v1/namespaces/{other}/finalize", body={})
        assert list(client.items(Query(ROLE))), "cluster-scoped objects can be read"


def test_other_namespaces_are_owned_by_annotations_within_watch_namespace(
    cluster, serving, owner, namespace
):
    other = cluster.namespace()
    with serving(other_namespaces=True, watched=[namespace, other]) as (_, client):
        stored = client.create(SECRET, manifest(SECRET, "away", other))
        assert meta.annotations(stored)[descendants.PRIMARY] == str(Key.of(owner))
        assert not meta.controller_of(stored)
        for query in (Query(SECRET, "default"), Query(SECRET)):
            with pytest.raises(ApiError, match="outside WATCH_NAMESPACE"):
                list(client.items(query))


def test_only_the_fixed_cluster_role_can_be_granted(cluster, serving, owner, namespace):
    name = unique("role")
    role = manifest(ROLE, name, rules=[READ_NODES])
    fixed = [manifest(ROLE, "admin", rules=[READ_NODES]), binding("admin", "admin", namespace)]
    aggregated = {"name": name, "labels": {"rbac.authorization.k8s.io/aggregate-to-view": "true"}}
    with serving() as (_, client), refused():
        client.create(ROLE, role)
    with serving(fixed=lambda: fixed) as (_, client):
        for change in ({"rules": [READ_SECRETS]}, {"metadata": aggregated}):
            with refused():
                client.create(ROLE, role | change)
        with pytest.raises(ApiError, match="which does not exist"):
            client.create(BINDING, binding(name, name, namespace))
        assert descendants.belongs_to(client.create(ROLE, role), owner)
        for wider in (binding(name, "admin", namespace), binding(name, name, "default")):
            with refused():
                client.create(BINDING, wider)
        client.apply(BINDING, binding(name, name, namespace))
        client.patch(ROLE, Key("", name), {"metadata": {"labels": {"version": "2"}}})
        for write in (
            lambda: client.patch(ROLE, Key("", name), {"rules": [READ_NODES, READ_SECRETS]}),
            lambda: client.apply(ROLE, fixed[0]),
            lambda: client.delete(ROLE, Key("", "admin")),
            lambda: client.request("DELETE", f"{collection_path(ROLE, '')}?labelSelector=a={name}"),
        ):
            with refused():
                write()
        assert cluster.client.get(ROLE, Key("", name))["rules"] == [READ_NODES]
        client.delete(BINDING, Key("", name))
        client.delete(ROLE, Key("", name))
    assert not cluster.client.find(ROLE, Key("", name))


def test_another_cluster_scoped_object_must_be_the_fixed_one(serving):
    low = manifest(PRIORITY, unique("low"), value=1, description="Batch")
    fixed = [low]
    with serving(fixed=lambda: fixed, skip=lambda obj: True) as (_, client):
        with refused():
            client.create(PRIORITY, low | {"globalDefault": True})
        client.create(PRIORITY, low)
    fixed = [low | {"description": "Jobs"}]
    with serving(fixed=lambda: fixed) as (_, client):
        with refused():
            client.patch(PRIORITY, Key.of(low), {"globalDefault": True})
        assert client.patch(PRIORITY, Key.of(low), {"description": "Jobs"})["description"] == "Jobs"
        client.delete(PRIORITY, Key.of(low))
