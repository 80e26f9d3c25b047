"""Helm operators with the real helm, on the real API server, holding only their own rules."""

import json
import shutil
import subprocess
import time
from base64 import b64decode
from pathlib import Path
from types import SimpleNamespace

import pytest

from reconcilers import Client, CustomKind, Key, builtin
from reconcilers.kube.events import Recorder
from reconcilers.operators import helm
from reconcilers.operators.helm import history, status
from reconcilers.operators.helm.history import History
from reconcilers.operators.helm.operator import FINALIZER, OLD_FINALIZER, PREFIX
from reconcilers.operators.watches.entries import HelmEntry
from reconcilers.resource import conditions, meta, rbac
from reconcilers.resource.keys import CRD
from reconcilers.runtime import ownership, plugins
from reconcilers.runtime.controller import ReconcileContext
from tests.deploy.helm import program
from tests.support import eventually
from xplane_admin.deploy import needs

CHART = Path(__file__).with_name("chart")
SHOP = CustomKind("helm.example.org/v1", "Shop", dict)
COUPONS = Key("", "coupons.helm.example.org")


def entry_for(chart=CHART, **options):
    return HelmEntry(group="helm.example.org", version="v1", kind="Shop", chart=chart, **options)


def controllers(chart=CHART, program=program, **options):
    entry = entry_for(chart, **options)
    return plugins.assemble([helm.helm_operator(entry, SHOP, program=program)]).controllers


@pytest.fixture(scope="module")
def worker(cluster):
    ownership.install(cluster.client, SHOP.crds())
    rules = rbac.merge(
        [*needs.worker_rules(controllers()), *helm.rules(entry_for(), program=program)]
    )
    client = Client.connect(str(cluster.limited_kubeconfig(rules)))
    eventually(lambda: client.find(CRD, COUPONS) or True, ignoring=[Exception])
    yield client
    for key in (Key("", SHOP.kind.name), COUPONS):
        cluster.client.delete(CRD, key)


class Shop:
    """One object, and its operator."""

    def __init__(self, cluster, worker):
        self.cluster, self.admin, self.worker = cluster, cluster.client, worker
        self.key = Key(cluster.namespace(), "corner")
        self.processes = 0

    def start(self, **options):
        [self.controller] = controllers(program=self.program, **options)

    def program(self):
        self.processes += 1
        return program()

    def create(self, spec, **metadata):
        obj = {"apiVersion": SHOP.api_version, "kind": "Shop", "spec": spec}
        return self.admin.create(SHOP.kind, obj | {"metadata": self.key._asdict() | metadata})

    def run(self, **spec):
        if spec:
            self.admin.patch(SHOP.kind, self.key, {"spec": spec})
        self.processes, events = 0, Recorder(self.worker, self.controller.name)
        context = ReconcileContext(self.key, self.worker, events, lambda: float("inf"))
        self.outcome = self.controller.reconcile(context)
        return self.admin.find(SHOP.kind, self.key)

    def succeed(self, **spec):
        obj = self.run(**spec)
        assert conditions.is_true(obj, "Synced"), conditions.find(obj, "Synced")
        return obj

    def delete(self):
        self.admin.delete(SHOP.kind, self.key)
        assert self.run() is None

    def find(self, kind, suffix=""):
        return self.admin.find(kind, self.key._replace(name=self.key.name + suffix))

    def helm(self, *arguments):
        options = [f"--kubeconfig={self.cluster.kubeconfig}", f"--namespace={self.key.namespace}"]
        environment = {"HOME": str(self.cluster.kubeconfig.parent)}
        return subprocess.check_output([program(), *arguments, *options], env=environment)

    @property
    def history(self):
        return History.read(self.admin, self.key)

    @property
    def statuses(self):
        return [each.status for each in self.history.revisions]

    @property
    def greeting(self):
        return self.find(builtin.CONFIG_MAP)["data"]["greeting"]


@pytest.fixture
def shop(cluster, worker, monkeypatch):
    monkeypatch.setattr(status, "FIRST_WAIT", 0)
    shop = Shop(cluster, worker)
    shop.start()
    yield shop
    if shop.admin.find(SHOP.kind, shop.key):
        shop.admin.patch(SHOP.kind, shop.key, {"metadata": {"finalizers": None}})


@pytest.fixture
def writes(worker, monkeypatch):
    sent, send = [], worker.transport.send

    def noting(method, path, **options):
        if method != "GET":
            sent.append((method, path))
        return send(method, path, **options)

    monkeypatch.setattr(worker.transport, "send", noting)
    return sent


def failure(obj, type="ReleaseFailed"):
    condition = conditions.find(obj, type)
    return f"{condition.get('reason')}: {condition.get('message')}"


def test_a_release_is_installed_settles_is_repaired_upgraded_and_uninstalled(shop, writes):
    note = 'a,b={c} "{{ .Release.Name }}" \\ \x85\u2028\U0001f600'
    shop.create({"note": note}, annotations={f"{PREFIX}reconcile-period": "1h"})
    obj = shop.succeed()
    role = Key("", f"{shop.key.namespace}-corner")
    assert [each["status"] for each in json.loads(shop.helm("list", "-ojson"))] == ["deployed"]
    assert conditions.find(obj, "Deployed")["reason"] == "InstallSuccessful"
    assert b64decode(shop.find(builtin.CONFIG_MAP)["data"]["note"]).decode() == note
    assert shop.find(builtin.CONFIG_MAP, "-hook")["data"] == {"install": "true"}
    assert meta.is_controlled_by(shop.find(builtin.DEPLOYMENT), obj)
    assert not meta.controller_of(shop.find(builtin.CONFIG_MAP, "-orders"))
    password = shop.find(builtin.SECRET)["data"]["password"]
    assert "kind: Secret" in obj["status"]["deployedRelease"]["manifest"]
    assert password not in str(obj)
    assert b64decode(password).decode() not in str(obj)

    writes.clear()
    shop.succeed()
    assert (writes, shop.processes) == ([], 0)
    assert 3600 <= shop.outcome.seconds <= 3960

    deployment = shop.find(builtin.DEPLOYMENT)
    containers = deployment["spec"]["template"]["spec"]["containers"]
    containers[0]["image"] = "other"
    containers.append({"name": "injected", "image": "proxy"})
    shop.admin.update(builtin.DEPLOYMENT, deployment)
    shop.admin.delete(builtin.SECRET, shop.key)
    shop.admin.delete(builtin.CLUSTER_ROLE, role)
    shop.succeed()
    containers = shop.find(builtin.DEPLOYMENT)["spec"]["template"]["spec"]["containers"]
    assert [each["image"] for each in containers] == ["shop:1", "proxy"]
    assert shop.find(builtin.SECRET)["data"]["password"] == password
    assert shop.admin.find(builtin.CLUSTER_ROLE, role)
    assert shop.statuses == ["deployed"]

    obj = shop.succeed(note=None)
    assert shop.find(builtin.CONFIG_MAP)["data"]["note"] == ""
    assert shop.find(builtin.CONFIG_MAP, "-hook")["data"] == {"install": "false"}
    assert conditions.find(obj, "Deployed")["reason"] == "UpgradeSuccessful"

    shop.admin.patch(builtin.SECRET, shop.key, {"metadata": {"finalizers": ["example.org/a"]}})
    waiting = {"annotations": {f"{PREFIX}uninstall-wait": "true"}}
    shop.admin.patch(SHOP.kind, shop.key, {"metadata": waiting})
    shop.admin.delete(SHOP.kind, shop.key)
    assert "Waiting until Secret" in failure(shop.run(), "Deployed")
    shop.admin.patch(builtin.SECRET, shop.key, {"metadata": {"finalizers": None}})
    shop.delete()
    assert shop.statuses == []
    assert not shop.find(builtin.DEPLOYMENT)
    assert not shop.admin.find(builtin.CLUSTER_ROLE, role)
    assert shop.find(builtin.CONFIG_MAP, "-orders")
    assert shop.admin.find(CRD, COUPONS)


def test_failed_attempts_lose_nothing_and_do_not_pile_up(shop, monkeypatch):
    shop.create({"port": -1, "extra": {"data": "claim", "trial": "text"}})
    assert failure(shop.run()).startswith("InstallError: ")
    first = shop.find(builtin.CONFIG_MAP)["metadata"]["uid"]
    shop.run()
    assert shop.statuses == ["failed"]
    assert shop.find(builtin.CONFIG_MAP, "-trial")
    obj = shop.succeed(port=80, extra=None)
    assert conditions.find(obj, "Deployed")["reason"] == "InstallSuccessful"
    assert not shop.find(builtin.CONFIG_MAP, "-trial")
    assert not meta.is_deleting(shop.find(builtin.PERSISTENT_VOLUME_CLAIM, "-data"))
    assert shop.find(builtin.CONFIG_MAP)["metadata"]["uid"] == first
    good = shop.history.last.number

    for _ in range(2):
        obj = shop.run(port=-1, greeting="broken")
        assert "containerPort" in failure(obj)
        assert failure(obj).endswith(f"rolled back to revision {good}")
        assert failure(obj, "Deployed").endswith(f"Rollback to {good}")
        assert shop.statuses == ["superseded", "failed", "deployed"]
        assert shop.greeting == "hello"
        assert not conditions.is_true(obj, "Ready")

    monkeypatch.setattr(status, "FIRST_WAIT", 600)
    shop.admin.delete(builtin.CONFIG_MAP, shop.key)
    assert failure(shop.run()) == failure(obj)
    assert (shop.processes, shop.greeting) == (0, "hello")

    assert not conditions.find(shop.succeed(port=80, greeting=None), "ReleaseFailed")
    assert shop.statuses == ["superseded", "failed", "deployed"]


def test_a_pending_release_recovers_unless_somebody_else_is_at_work(shop):
    shop.create({})
    shop.succeed()
    secret = shop.history.last.secret
    owners = secret["metadata"]["ownerReferences"]
    pending = {"labels": {"status": "pending-install"}, "ownerReferences": None}
    shop.admin.patch(builtin.SECRET, Key.of(secret), {"metadata": pending})
    assert "somebody is running helm" in failure(shop.run(), "Irreconcilable")

    shop.admin.patch(builtin.SECRET, Key.of(secret), {"metadata": {"ownerReferences": owners}})
    assert not conditions.find(shop.succeed(), "Irreconcilable")
    assert shop.statuses == ["deployed"]


def test_a_persons_uninstall_of_an_old_release_is_waited_for(shop, monkeypatch):
    shop.create({})
    shop.succeed()
    later = time.time() + 3600
    labels = {"status": "uninstalling", "modifiedAt": str(int(later))}
    change = {"metadata": {"labels": labels, "ownerReferences": None}}
    shop.admin.patch(builtin.SECRET, Key.of(shop.history.last.secret), change)
    monkeypatch.setattr(history, "time", SimpleNamespace(time=lambda: later))
    assert "somebody is running helm" in failure(shop.run(), "Irreconcilable")


def test_a_persons_rollback_stays_in_the_history(shop):
    shop.create({})
    shop.succeed()
    shop.helm("rollback", "corner", "1")
    assert failure(shop.run(port=-1)).endswith("rolled back to revision 2")
    assert shop.statuses == ["superseded", "superseded", "failed", "deployed"]


def test_an_uninstall_spares_what_a_person_has_marked_and_skips_a_kind_that_is_gone(shop):
    shop.create({"extra": {"data": "claim"}})
    shop.succeed()
    keep = {"metadata": {"annotations": {"helm.sh/resource-policy": "keep"}}}
    shop.admin.patch(builtin.PERSISTENT_VOLUME_CLAIM, shop.key._replace(name="corner-data"), keep)
    gone = {"apiVersion": "gone.example.org/v1", "kind": "Till", "metadata": {"name": "till"}}
    shop.history.set_objects(shop.history.last, [*shop.history.last.objects, gone])
    shop.delete()
    claim = shop.find(builtin.PERSISTENT_VOLUME_CLAIM, "-data")
    assert not meta.is_deleting(claim)
    assert not meta.controller_of(claim)
    assert (shop.statuses, shop.find(builtin.DEPLOYMENT)) == ([], None)


def test_rendering_at_every_reconcile_upgrades_at_most_once_a_period(shop):
    shop.start(dryRunOption="server")
    shop.create({"greeting": "{{ .Release.Revision }}"})
    shop.succeed()
    shop.succeed()
    assert shop.greeting == "1"
    shop.start(dryRunOption="server", reconcilePeriod="1ms")
    shop.succeed()
    assert shop.greeting == "2"


def test_a_template_gets_integers_as_integers(shop):
    greeting = '{{ range .Values.numbers }}{{ printf "%T %v;" . . }}{{ end }}'
    shop.create({"greeting": greeting, "numbers": [0, 3, -1, 1.5, True]})
    shop.succeed()
    assert shop.greeting == "int64 0;int64 3;int64 -1;float64 1.5;bool true;"


def test_large_integers_print_in_full_under_any_key(shop):
    keys = ["a.b", "a,b=c", "a[0]", "\\", "{a}", " a\n", "--set", "<<", "0", "\xe9\U0001f600"]
    numbers = {key: {key: [[1, 10**6 + n], {key: -(2**62) - 1}]} for n, key in enumerate(keys)}
    odd = {"": 10**6, "\0": [10**6], "flag": True, "text": "1000000", "part": 1000000.5}
    greeting = (
        "{{ range $k, $v := .Values.numbers }}{{ index $v $k 0 1 }} {{ index $v $k 1 $k }};"
        "{{ end }}"
    )
    spec = {"greeting": greeting, "numbers": numbers, "odd": odd}
    shop.create(spec)
    shop.succeed()
    assert shop.greeting == "".join(
        f"{10**6 + keys.index(key)} {-(2**62) - 1};" for key in sorted(keys)
    )
    assert shop.history.last.values == spec
    assert "too many numbers" in failure(shop.run(odd=[10**6] * 20_000))


def test_an_existing_release_is_taken_over_and_follows_the_chart(shop, tmp_path):
    shop.helm("install", "corner", CHART, "--server-side=false", "--set=greeting=hi")
    shop.create({"greeting": "hi"}, finalizers=[OLD_FINALIZER])
    obj = shop.succeed()
    assert shop.statuses == ["deployed"]
    assert FINALIZER in meta.finalizers(obj)
    assert OLD_FINALIZER not in meta.finalizers(obj)
    assert meta.is_controlled_by(shop.find(builtin.DEPLOYMENT), obj)

    chart = shutil.copytree(CHART, tmp_path / "chart")
    template = chart / "templates/shop.yaml"
    template.write_text(template.read_text().replace("  password:", "  user: shop\n  password:"))
    shop.start(chart=shutil.make_archive(tmp_path / "shop", "gztar", tmp_path, "chart"))
    shop.succeed()
    assert "user" in shop.find(builtin.SECRET)["data"]


def test_a_release_of_another_chart_is_left_alone(shop, tmp_path):
    (tmp_path / "Chart.yaml").write_text("{apiVersion: v2, name: other, version: 1.0.0}")
    shop.helm("install", "corner", tmp_path)
    shop.create({})
    assert "exists already, of the chart other" in failure(shop.run(), "Irreconcilable")
    shop.delete()
    assert shop.statuses == ["deployed"]


def test_values_reach_another_namespace_only_if_the_entry_allows_it(shop, cluster):
    away = Key(cluster.namespace(), "corner")
    shop.create({"greeting": f'{{{{ lookup "v1" "Secret" "{away.namespace}" "" }}}}'})
    assert "allowOtherNamespaces" in failure(shop.run())
    assert "allowOtherNamespaces" in failure(shop.run(greeting="hi", namespace=away.namespace))
    assert not shop.admin.find(builtin.CONFIG_MAP, away)

    shop.start(allowOtherNamespaces=True, overrideValues={"greeting": "fixed"})
    shop.succeed()
    assert shop.admin.get(builtin.CONFIG_MAP, away)["data"]["greeting"] == "fixed"
    shop.delete()
    assert not shop.admin.find(builtin.CONFIG_MAP, away)


def test_an_object_that_leaves_the_selector_keeps_its_release(shop):
    shop.start(selector={"matchLabels": {"shard": "a"}})
    shop.create({}, labels={"shard": "a"})
    shop.succeed()
    shop.admin.patch(SHOP.kind, shop.key, {"metadata": {"labels": {"shard": "b"}}})
    shop.run(greeting="ignored")
    assert (shop.statuses, shop.greeting) == (["deployed"], "hello")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "text", "cause"),
    [
        ("Chart.yaml", "name: shop", "Chart.yaml has no version"),
        (
            "Chart.yaml",
            "{name: a, version: 1.0.0, dependencies: [name: db]}",
            "db is not in charts/",
        ),
        ("values.yaml", "- 1", "values.yaml is not a mapping"),
        ("templates/bad.yaml", "{{ if }}", r"parse error at \(shop/templates/bad.yaml:1\)"),
    ],
)
def test_a_bad_chart_is_refused_at_the_start(tmp_path, file, text, cause):
    chart = shutil.copytree(CHART, tmp_path / "chart")
    (chart / file).write_text(text)
    with pytest.raises(plugins.PluginError, match=cause):
        controllers(chart)
