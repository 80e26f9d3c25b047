"""What `manifests` writes, applied to a cluster of its own and run with only those permissions.

xplane-admin runs the built-in plug-ins everywhere. Beside it, a scaffolded operator runs on its own
in one namespace. Local processes stand in for the containers of dispatch, worker and mirror.
"""

import os
import re
import sys
from contextlib import contextmanager
from dataclasses import replace

import pytest
import urllib3
import yaml

from reconcilers.runtime import queue
from reconcilers.testing import eventually
from tests.reconcilers.composition.plane import xrd
from tests.support.launch import run
from tests.tooling.projects import containers, manifests, new, register, variables
from xplane_admin.control import overview
from xplane_admin.mirror.models import Resource, ResourceKind
from xplane_admin.sandbox import ports
from xplane_admin.sandbox.children import Program
from xplane_admin.sandbox.postgres import SUPERUSER
from xplane_admin.testing.workspace import Workspace

# pytest-django runs the tests that use a database apart, which would install everything twice.
pytestmark = [pytest.mark.launches, pytest.mark.django_db(transaction=True)]

HOME, TEAM = "xplane", "team"
CONSOLE = [
    "--controllers=postgres,sql,kubernetes,composition",
    "--allow-actions",
    "--group=rds.aws.upbound.io",
    "--read=deployments.apps",
]


@pytest.fixture(scope="module")
def installed(xplane_cluster, tmp_path_factory):
    """The objects, and the folder of the operator."""
    project = tmp_path_factory.mktemp("operator")
    new("operator", "pages", "--kind=Page", "--dir", project)
    environment = os.environ | {"PYTHONPATH": str(register(project))}
    common = [f"--namespace={HOME}", "--image=example"]
    command = [sys.executable, "-m", "xplane_admin", "manifests", "pages", f"--watch={TEAM}"]
    objects = [*yaml.safe_load_all(run(*command, *common, env=environment))]
    objects += manifests(*CONSOLE, *common)
    objects += manifests("--name=scoped", f"--watch={TEAM}", "--group=s3.aws.upbound.io", *common)
    labels = {"pod-security.kubernetes.io/warn": "restricted"}
    namespaces = [
        {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": labels}}
        for name in (HOME, TEAM)
    ]
    strictly = ["--server-side", "--validate=strict", "--warnings-as-errors"]
    xplane_cluster.kubectl("apply", *strictly, "-f-", input=namespaces + objects)
    return objects, project


@pytest.fixture(scope="module")
def programs(installed, xplane_cluster, supervisor, redis_server):
    """Gives the programs that stand in for a Deployment's containers."""
    objects, project = installed
    deployments = {obj["metadata"]["name"]: obj for obj in objects if obj["kind"] == "Deployment"}

    def of(deployment, database_url=os.environ["DATABASE_URL"]):  # by default, it leads nowhere
        deployment = deployments[deployment]
        account = deployment["spec"]["template"]["spec"]["serviceAccountName"]
        for container in containers([deployment])[-2:]:
            environment = variables(container, HOME, DATABASE_URL="", REDIS_URL="") | {
                "DATABASE_URL": database_url,
                "KUBECONFIG": str(xplane_cluster.kubeconfig_of(HOME, account)),
                "PYTHONPATH": str(project),
                "REDIS_URL": redis_server.url(62 if account == "pages" else 63),
                "XPLANE_HOST": ports.HOST,
            }
            name = f"{account}.{container['name']}"
            port = str(supervisor.state.port(name))
            arguments = [word.replace("8383", port) for word in container["command"][1:]]
            command = [sys.executable, "-m", "xplane_admin", *arguments]
            yield Program(name, command, environment, stop_seconds=0)

    return of


@contextmanager
def running(supervisor, *programs):
    """Gives a way to read all that they have logged."""
    names = [program.name for program in programs]
    supervisor.start(*programs)
    try:
        yield lambda: "".join(supervisor.child(name).log.read_text() for name in names)
    finally:
        supervisor.stop(*names)


@pytest.fixture
def logs(programs, supervisor):
    deployments = "pages", "xplane-admin-dispatch", "xplane-admin-worker"
    with running(supervisor, *(one for name in deployments for one in programs(name))) as logs:
        yield logs


RESOURCES = """
apiVersion: postgres.xplane-admin.dev/v1alpha1
kind: Provider
metadata: {name: default}
spec: {credentialsSecretRef: {namespace: team, name: server}}
---
apiVersion: postgres.xplane-admin.dev/v1alpha1
kind: DatabaseInstanceClass
metadata: {name: standard}
specTemplate: {providerRef: {name: default}, writeConnectionSecretsToNamespace: xplane}
---
apiVersion: database.crossplane.io/v1alpha1
kind: PostgreSQLInstance
metadata: {name: claimed}
spec: {classSelector: {matchLabels: {}}, writeConnectionSecretToRef: {name: claimed}}
---
apiVersion: postgresql.sql.m.crossplane.io/v1alpha1
kind: ProviderConfig
metadata: {name: own}
spec: {credentials: {source: PostgreSQLConnectionSecret, connectionSecretRef: {name: server}}}
---
apiVersion: postgresql.sql.m.crossplane.io/v1alpha1
kind: Role
metadata: {name: least-privilege}
spec:
  providerConfigRef: {kind: ProviderConfig, name: own}
  writeConnectionSecretToRef: {name: role}
  forProvider: {privileges: {login: true}}
---
apiVersion: postgresql.sql.m.crossplane.io/v1alpha1
kind: Database
metadata: {name: least-privilege}
spec:
  providerConfigRef: {kind: ProviderConfig, name: own}
  forProvider: {ownerRef: {name: least-privilege}}
---
apiVersion: kubernetes.crossplane.io/v1alpha1
kind: ProviderConfig
metadata: {name: default}
spec: {credentials: {source: Secret, secretRef: {namespace: team, name: server, key: kubeconfig}}}
---
apiVersion: kubernetes.crossplane.io/v1alpha2
kind: Object
metadata: {name: wrapped}
spec:
  references:
  - patchesFrom:
      {apiVersion: v1, kind: ConfigMap, namespace: team, name: source, fieldPath: data.text}
    toFieldPath: data.text
  forProvider:
    manifest: {apiVersion: v1, kind: ConfigMap, metadata: {namespace: team, name: wrapped}}
---
apiVersion: pages.example.org/v1alpha1
kind: Page
metadata: {name: home}
spec: {text: Hello}
"""


def test_the_controllers_work_holding_only_the_generated_rbac(
    logs, xplane_cluster, managed_postgres
):
    def databases():
        with managed_postgres.connect() as root:
            return {name for (name,) in root.execute("SELECT datname FROM pg_database")}

    def core(kind, name, **fields):
        return team.apply({"apiVersion": "v1", "kind": kind, "metadata": {"name": name}} | fields)

    before = databases()
    team = Workspace(xplane_cluster, TEAM, lambda: {"logs": logs()[-3000:]})
    team.timeout = 90
    server = {
        "endpoint": ports.HOST,
        "port": str(managed_postgres.port),
        "username": SUPERUSER,
        "password": managed_postgres.password(SUPERUSER),
        "kubeconfig": xplane_cluster.kubeconfig.read_text(),
    }
    core("Secret", "server", stringData=server)
    core("ConfigMap", "source", data={"text": "Hello"})
    applied = [team.apply(obj) for obj in yaml.safe_load_all(RESOURCES)]
    for obj in applied[2:]:
        team.wait(obj)

    assert databases() - before == {"least-privilege", team.secret("claimed")["database"]}
    assert team.secret("role")["username"] == "least-privilege"
    for name in ("wrapped", "home-page"):
        assert team.get("v1", "ConfigMap", name)["data"] == {"text": "Hello"}
    eventually(lambda: team.events(applied[-1]))
    team.patch(team.get("v1", "ConfigMap", "home-page"), {"data": {"text": "drifted"}})
    eventually(lambda: team.get("v1", "ConfigMap", "home-page")["data"] == {"text": "Hello"})

    team.delete(applied[2])
    eventually(lambda: len(databases() - before) == 1)  # the claim's goes after the claim does
    team.clean_up()
    assert databases() == before
    assert team.get("v1", "ConfigMap", "wrapped") is None
    assert [line for line in logs().splitlines() if "forbidden" in line.lower()] == []


COMPOSED = """
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: compose-notes
  labels: {rbac.crossplane.io/aggregate-to-crossplane: "true"}
rules:
- {apiGroups: [notes.example.org], resources: ["*"], verbs: ["*"]}
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: notes}
spec:
  compositeTypeRef: {apiVersion: notes.example.org/v1, kind: XNote}
  resources:
  - name: settings
    base: {apiVersion: apiextensions.crossplane.io/v1beta1, kind: EnvironmentConfig}
    readinessChecks: [{type: None}]
    patches: [{fromFieldPath: spec.text, toFieldPath: data.text}]
"""


def test_an_xrd_starts_and_stops_controllers_on_every_worker(
    programs, supervisor, xplane_cluster, redis_server
):
    [dispatch], [first] = programs("xplane-admin-dispatch"), programs("xplane-admin-worker")
    second = replace(first, name="second-worker")
    metrics = f"http://{ports.HOST}:{supervisor.state.port(dispatch.name)}/metrics"
    names = {"xnotes.notes.example.org", "notes.notes.example.org"}
    head = {"apiVersion": "notes.example.org/v1", "kind": "Note", "metadata": {"name": "hello"}}

    def shown():
        """What the Controllers page shows: each one's state, and which workers can run it."""
        plane = overview.read(redis)
        states = [loop.state for loop in plane.controllers if loop.name in names]
        return states, [names & set(worker.controllers) for worker in plane.workers]

    with (
        queue.connect(redis_server.url(63)) as redis,
        running(supervisor, dispatch, first, second) as logs,
    ):
        team = Workspace(xplane_cluster, TEAM, lambda: {"logs": logs()[-3000:]})
        team.timeout = 90
        eventually(lambda: shown() == ([], [set(), set()]), 90)
        team.apply(COMPOSED)
        definition = team.wait(
            team.apply(xrd("notes.example.org", "XNote", claim="Note")), "Offered"
        )
        team.wait(team.apply(head | {"spec": {"text": "Hello"}}))
        eventually(lambda: shown() == (["running", "running"], [names, names]))
        counted = re.compile(r'_reconcile_total{controller="xnotes.notes.example.org".*} [1-9]')
        eventually(lambda: counted.search(urllib3.request("GET", metrics).data.decode()))

        team.delete(definition)
        eventually(lambda: shown() == ([], [set(), set()]))
        assert "notes.example.org" not in xplane_cluster.kubectl("get", "crds")


def test_the_mirror_works_holding_only_the_generated_rbac(
    programs, supervisor, xplane_cluster, database_url
):
    head = {"apiVersion": "postgres.xplane-admin.dev/v1alpha1", "kind": "Provider"}
    spec = {"credentialsSecretRef": {"namespace": TEAM, "name": "absent"}}
    team = Workspace(xplane_cluster, TEAM)
    granted = ResourceKind.objects.filter(group__regex=r"(crossplane\.io|xplane-admin\.dev)$")

    def is_fresh():
        rows = Resource.objects.with_staleness().filter(name="mirrored")
        assert [row.stale for row in rows] == [False], logs()[-3000:]
        return True

    with running(supervisor, *programs("xplane-admin-mirror", database_url)) as logs:
        team.apply(head | {"metadata": {"name": "mirrored"}, "spec": spec})
        eventually(is_fresh, 90)
        eventually(lambda: not any(kind.stale for kind in granted.with_staleness()))
        assert {"Role", "Object", "PostgreSQLInstance"} <= {kind.kind for kind in granted}
    team.clean_up()


ACCESS = [
    ("xplane-admin-web", "create instances.rds.aws.upbound.io", True),
    ("xplane-admin-web", "update roles.postgresql.sql.crossplane.io", True),
    ("xplane-admin-web", "update deployments.apps team", False),
    ("xplane-admin-web", "get secrets team", False),
    ("xplane-admin-web", "create providers.pkg.crossplane.io", False),
    ("xplane-admin-web", "list compositionrevisions.apiextensions.crossplane.io", True),
    ("xplane-admin-mirror", "watch deployments.apps", True),
    ("xplane-admin-mirror", "list compositions.apiextensions.crossplane.io", True),
    ("xplane-admin-mirror", "patch instances.rds.aws.upbound.io", False),
    ("xplane-admin-mirror", "list secrets", False),
    ("xplane-admin-dispatch", "patch roles.postgresql.sql.crossplane.io", False),
    ("xplane-admin-dispatch", "create leases.coordination.k8s.io team", False),
    ("xplane-admin-worker", "patch instances.rds.aws.upbound.io", True),
    ("xplane-admin-worker", "delete instances.rds.aws.upbound.io", False),
    ("xplane-admin-worker", "create leases.coordination.k8s.io xplane", False),
    ("xplane-admin-worker", "create databases.postgresql.sql.crossplane.io", True),
    ("xplane-admin-worker", "create compositions.apiextensions.crossplane.io", False),
    ("xplane-admin-worker", "create deployments.apps team", False),
    ("xplane-admin-worker", "create clusterroles.rbac.authorization.k8s.io", False),
    ("scoped-mirror", "list buckets.s3.aws.upbound.io team", True),
    ("scoped-mirror", "list buckets.s3.aws.upbound.io default", False),
    ("pages", "create configmaps team", True),
    ("pages", "create configmaps default", False),
    ("pages", "list pages.pages.example.org", False),
    ("pages", "get secrets team", False),
]


def test_each_account_has_only_what_it_needs(installed, xplane_cluster):
    def may(account, request):
        verb, name, namespace = [*request.split(), ""][:3]
        resource, _, group = name.partition(".")
        attributes = {"verb": verb, "group": group, "resource": resource, "namespace": namespace}
        spec = {"user": f"system:serviceaccount:{HOME}:{account}", "resourceAttributes": attributes}
        path = "/apis/authorization.k8s.io/v1/subjectaccessreviews"
        return xplane_cluster.client.request("POST", path, body={"spec": spec})["status"]["allowed"]

    assert [(account, request, may(account, request)) for account, request, _ in ACCESS] == ACCESS
