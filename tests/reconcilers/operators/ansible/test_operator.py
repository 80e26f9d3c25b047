"""Ansible operators, with the real Ansible and API server. Each run takes seconds."""

import base64
import json
import sys
from dataclasses import replace
from textwrap import dedent

import psutil
import pytest
from structlog.testing import capture_logs

from reconcilers import CustomKind, Key, Kind, Query, builtin
from reconcilers.kube.events import Recorder
from reconcilers.operators import descendants
from reconcilers.operators.ansible import ansible_operator, artifacts
from reconcilers.operators.watches.entries import AnsibleEntry
from reconcilers.resource import conditions, meta
from reconcilers.resource.keys import EVENT
from reconcilers.runtime import plugins
from reconcilers.runtime.controller import Done, ReconcileContext, Retry
from reconcilers.runtime.engine import Engine
from tests.support import eventually

SHOP = CustomKind("ansible.example.org/v1", "Shop", dict)
CLUSTER_ROLE = Kind("rbac.authorization.k8s.io", "v1", "ClusterRole", "clusterroles")
PREFIX = "ansible.sdk.operatorframework.io/"


@pytest.fixture(scope="module")
def client(cluster):
    cluster.install(*SHOP.crds())
    yield cluster.client
    cluster.uninstall(*SHOP.crds())


@pytest.fixture
def shop(cluster, client, tmp_path, monkeypatch):
    monkeypatch.setenv("ANSIBLE_GATHERING", "explicit")
    monkeypatch.setattr(artifacts, "root", lambda: tmp_path / "artifacts")
    return Shop(client, cluster.namespace(), tmp_path)


class Shop:
    """One object, and an operator whose role has the given tasks."""

    def __init__(self, client, namespace, folder):
        self.client, self.key, self.folder = client, Key(namespace, "books"), folder

    def start(self, tasks, spec=None, annotations=None, **keys):
        role = self.folder / "roles/shop"
        (role / "tasks").mkdir(parents=True)
        (role / "tasks/main.yml").write_text(dedent(tasks))
        named = {"group": SHOP.kind.group, "version": "v1", "kind": "Shop", "folder": self.folder}
        entry = AnsibleEntry.model_validate(named | {"role": role} | keys)
        [self.controller] = plugins.assemble([ansible_operator(entry, SHOP)]).controllers
        metadata = {"name": "books", "namespace": self.key.namespace, "annotations": annotations}
        obj = {"apiVersion": SHOP.api_version, "kind": "Shop", "metadata": metadata}
        self.client.create(SHOP.kind, obj | {"spec": spec or {}})

    def run(self):
        events = Recorder(self.client, self.controller.name)
        context = ReconcileContext(self.key, self.client, events, lambda: float("inf"))
        return self.controller.reconcile(context)

    @property
    def object(self):
        return self.client.find(SHOP.kind, self.key)

    @property
    def conditions(self):
        return {each["type"]: each["status"] for each in self.object["status"]["conditions"]}

    def message(self, type="Failure"):
        return conditions.find(self.object, type).get("message")

    def change(self, **spec):
        self.client.patch(SHOP.kind, self.key, {"spec": spec})

    def events(self):
        return list(self.client.items(Query(EVENT, self.key.namespace)))


def test_a_role_makes_owned_objects_and_a_status_and_then_nothing_is_written(shop):
    tasks = """
        - kubernetes.core.k8s:
            namespace: "{{ ansible_operator_meta.namespace }}"
            definition:
              - {apiVersion: v1, kind: ConfigMap, metadata: {name: page}, data: {a: "{{ pageA }}"}}
              - {apiVersion: v1, kind: ServiceAccount, metadata: {name: clerk}}
        - operator_sdk.util.k8s_status:
            api_version: ansible.example.org/v1
            kind: Shop
            name: books
            namespace: "{{ ansible_operator_meta.namespace }}"
            status: {shelves: 3}
            conditions: [{type: Open, status: true, reason: Stocked}]
        - operator_sdk.util.osdk_metric: {name: sales, description: Sales, counter: {add: 2}}
    """
    blacklist = [{"version": "v1", "kind": "ServiceAccount"}]
    shop.start(tasks, {"pageA": "one"}, blacklist=blacklist, snakeCaseParameters=False)
    with capture_logs() as logs:
        assert 36000 <= shop.run().seconds <= 39600, shop.message()
    assert any("sales" in each.get("metric", "") for each in logs)
    settled, namespace = shop.object, shop.key.namespace
    page = shop.client.get(builtin.CONFIG_MAP, Key(namespace, "page"))
    assert page["data"] == {"a": "one"}
    assert meta.is_controlled_by(page, settled)
    true = dict.fromkeys(["Running", "Successful", "Open", "Ready", "Synced"], "True")
    assert shop.conditions == true | {"Failure": "False"}
    assert settled["status"]["shelves"] == 3
    assert len(settled["status"]["descendants"]) == 2
    assert [each.kind for each in shop.controller.follows(settled)] == ["ConfigMap"]

    shop.run()
    assert shop.object == settled
    assert shop.client.get(builtin.CONFIG_MAP, Key(namespace, "page")) == page
    assert shop.events() == []


def test_the_object_is_only_data_and_the_entrys_variables_win(shop, tmp_path, monkeypatch):
    template = "{{ 6 * 7 }}"
    nested = {template: [template], "text": ["12", "true", "~", "a\nb", "é"], "number": 12}
    spec = {
        "plainText": template,
        "nested": nested,
        "wrapped": {"__ansible_unsafe": "a", "__ansible_vault": "b"},
        "not a.name": 1,
        "tier": "spec",
        "formula": "1 == 2",
        "ansiblePythonInterpreter": "/absent",
        "ansible_shell_executable": "/absent",
    }
    tasks = """
        - set_fact: {relayed: "{{ derived }}"}
        - copy:
            dest: "{{ report }}"
            content: "{{ seen | to_json }}"
          vars:
            seen:
              - "{{ relayed }}"
              - "{{ nested }}"
              - "{{ tier }}"
              - "{{ ansible_python_interpreter }}"
              - "{{ _ansible_example_org_shop_spec }}"
              - "{{ _ansible_example_org_shop.metadata.annotations.note }}"
              - "{{ query('env', 'RELATED_IMAGE_SHOP', 'SHOP_REGION', 'DATABASE_PASSWORD') }}"
        - {operator_sdk.util.requeue_after: {time: 1m30s}, when: formula}
    """
    for name in ("RELATED_IMAGE_SHOP", "SHOP_REGION", "DATABASE_PASSWORD"):
        monkeypatch.setenv(name, "set")
    monkeypatch.setenv("XPLANE_ANSIBLE_ENV", "SHOP_*")
    given = {"report": str(tmp_path / "seen"), "tier": "entry", "derived": "<{{ plain_text }}>"}
    shop.start(tasks, spec, {"note": template}, vars=given, manageStatus=False)
    assert shop.run().seconds == 90, shop.message("Synced")
    relayed, converted, *rest = json.loads((tmp_path / "seen").read_text())
    assert relayed == f"<{template}>"
    assert converted == {template.replace(" ", "_"): nested.pop(template)} | nested
    spec["nested"][template] = [template]
    assert rest == ["entry", sys.executable, spec, template, ["set", "set", ""]]
    assert shop.conditions == {"Synced": "True"}
    [event] = shop.events()
    assert "ansible_python_interpreter, ansible_shell_executable" in json.dumps(event)


def test_only_a_failure_that_stopped_the_run_is_reported_and_it_holds_no_secret(shop, tmp_path):
    tasks = """
        - {name: Ignored, fail: {msg: ignored}, ignore_errors: true}
        - block: [{name: Rescued, fail: {msg: rescued}}]
          rescue: [{debug: {msg: "{{ lookup('file', lookup('env', 'KUBECONFIG')) }}"}}]
        - {fail: {msg: "{{ item * 2 }}"}, loop: [hush], no_log: true, ignore_errors: true}
        - {name: Hidden, fail: {msg: "{{ 'hush' * 2 }}"}, no_log: true, when: mode == 'hidden'}
        - name: Log in
          when: mode == 'open'
          fail:
            msg: "{{ found.data.password | b64decode }} and {{ api_token }} were refused"
          vars:
            found: "{{ query('kubernetes.core.k8s', kind='Secret', namespace=home) | first }}"
            home: "{{ ansible_operator_meta.namespace }}"
    """
    data = {"password": base64.b64encode(b"swordfish").decode()}
    metadata = {"name": "login", "namespace": shop.key.namespace}
    shop.client.create(builtin.SECRET, {"metadata": metadata, "data": data})
    annotations = {f"{PREFIX}verbosity": "3", f"{PREFIX}reconcile-period": "0s"}
    shop.start(tasks, {"mode": "open", "apiToken": "marmalade"}, annotations)
    with capture_logs() as logs:
        assert isinstance(shop.run(), Retry)
        cause = 'task "Log in" failed: [redacted] and [redacted] were refused'
        assert [shop.message(type) for type in ("Failure", "Ready", "Synced")] == [cause] * 3
        assert [type for type, holds in shop.conditions.items() if holds == "True"] == ["Failure"]

        shop.change(mode="hidden")
        shop.run()
        assert shop.message() == 'task "Hidden" failed: its message is hidden by no_log'
    kept = "".join(file.read_text() for file in (tmp_path / "artifacts").rglob("*.log"))
    for text in (kept, str(logs)):
        assert "TASK [shop : Log in]" in text
        assert '"token":"[redacted]"' in text.replace("\\", "")
        assert not [each for each in ("swordfish", "marmalade", "hushhush") if each in text]

    shop.change(mode="none")
    assert shop.run() == Done()
    assert (shop.conditions["Failure"], shop.conditions["Ready"]) == ("False", "True")


def test_the_finalizer_stays_until_its_run_succeeds_and_shared_objects_stay(shop):
    tasks = """
        - when: state == 'present'
          kubernetes.core.k8s:
            api_version: rbac.authorization.k8s.io/v1
            kind: ClusterRole
            name: "{{ ansible_operator_meta.namespace }}"
        - when: state == 'absent' and is_busy
          include_role: {name: absent}
    """
    finalizer = {"name": "example.org/close", "vars": {"state": "absent"}}
    keys = {"vars": {"state": "present"}, "finalizer": finalizer, "allowOtherNamespaces": True}
    shop.start(tasks, {"isBusy": True}, **keys)
    shop.run()
    assert [each["watch"] for each in shop.object["status"]["descendants"]] == [False]
    shop.client.delete(SHOP.kind, shop.key)
    assert isinstance(shop.run(), Retry)
    assert meta.finalizers(shop.object) == ["example.org/close"]
    assert "role 'absent' was not found" in shop.message()

    shop.change(isBusy=False)
    shop.run()
    assert shop.object is None
    assert shop.client.find(CLUSTER_ROLE, Key("", shop.key.namespace))
    shop.client.delete(CLUSTER_ROLE, Key("", shop.key.namespace))


def test_a_role_takes_over_only_what_operator_sdk_made_and_is_kept_to_its_namespace(shop):
    tasks = """
        - kubernetes.core.k8s:
            namespace: "{{ ansible_operator_meta.namespace }}"
            definition:
              - {apiVersion: v1, kind: ConfigMap, metadata: {name: old}, data: {a: b}}
              - {apiVersion: v1, kind: ConfigMap, metadata: {name: foreign}, data: {a: b}}
              - {apiVersion: v1, kind: Secret, metadata: {name: kept}}
              - {apiVersion: v1, kind: Secret, metadata: {name: kept, ownerReferences: null}}
        - name: Copy
          kubernetes.core.k8s: {kind: ConfigMap, name: page, namespace: "{{ target }}"}
    """
    shop.start(tasks, {"target": "default"})
    namespace, uid = shop.key.namespace, shop.object["metadata"]["uid"]
    owner = {"apiVersion": SHOP.api_version, "kind": "Shop", "name": "books", "uid": uid}
    for name, owners in (("old", [owner]), ("foreign", None)):
        metadata = {"name": name, "namespace": namespace, "ownerReferences": owners}
        shop.client.create(builtin.CONFIG_MAP, {"metadata": metadata, "data": {"a": "b"}})
    shop.run()
    assert [each["name"] for each in shop.object["status"]["descendants"]] == ["old"]
    kept = shop.client.get(builtin.SECRET, Key(namespace, "kept"))
    assert "ownerReferences" not in kept["metadata"]
    [followed] = shop.controller.follows(shop.object)
    [watched] = shop.client.items(Query(builtin.CONFIG_MAP, namespace, labels=followed.labels))
    assert list(shop.controller.owners(watched)) == [shop.key]
    assert shop.message().startswith('task "Copy" failed: ')
    assert shop.message().endswith("allowOtherNamespaces: true")


def test_a_task_that_hangs_is_stopped_and_named(shop, monkeypatch, tmp_path):
    monkeypatch.setenv("XPLANE_ANSIBLE_TIMEOUT", "8s")
    shop.start(f"- {{name: Wait, shell: 'echo $$ > {tmp_path}/pid; exec sleep 300'}}")
    assert isinstance(shop.run(), Retry)
    cause = 'task "Wait" failed: Ansible did not finish within 8 s, and was stopped'
    assert shop.message() == cause
    eventually(lambda: not psutil.pid_exists(int((tmp_path / "pid").read_text())))


def test_a_bad_period_is_reported_and_nothing_runs(shop, tmp_path):
    shop.start("[]", annotations={f"{PREFIX}reconcile-period": "soon"})
    assert shop.run() == Done()
    assert "reconcile-period: 'soon' is not a duration" in shop.message("Synced")
    assert not (tmp_path / "artifacts").exists()


@pytest.mark.parametrize("watches_annotations", [False, True])
def test_what_a_role_writes_in_every_run_starts_no_run(shop, request, watches_annotations):
    shop.start("[]", watchAnnotationsChanges=watches_annotations)
    client, namespace = shop.client, shop.key.namespace
    named = {"metadata": {"name": "marker", "namespace": namespace}}
    marker = client.create(SHOP.kind, shop.object | named)

    def make(name, owner):
        child = descendants.Descendant(SHOP.kind, {"metadata": {"name": name}})
        child.manifest["metadata"]["namespace"] = namespace
        client.create(builtin.CONFIG_MAP, child.linked(owner, shop.controller.name))

    def is_woken(change_marker):
        """A watch keeps its order, so the marker's change comes after any of the shop's."""
        change_marker()
        names = set()
        eventually(lambda: names.update(i.key.name for i in engine.take(9)) or "marker" in names)
        return "books" in names

    def wakes(**metadata):
        client.patch(SHOP.kind, shop.key, {"metadata": metadata})
        spec = {"spec": {"seen": str(metadata)}}
        return is_woken(lambda: client.patch(SHOP.kind, Key.of(marker), spec))

    make("first", marker)
    watches = [Query(builtin.CONFIG_MAP, metadata_only=True)]
    engine = Engine(client.confined([namespace]), lambda: None)
    engine.start(replace(shop.controller, watches=watches))
    request.addfinalizer(lambda: engine.stop(shop.controller.name))
    assert is_woken(lambda: None)

    assert wakes(annotations={"last-run": "12:00"}) == watches_annotations
    assert not wakes(labels={"last-run": "1200"})
    for name in (meta.PAUSED, meta.RECONCILE_REQUESTED, f"{PREFIX}reconcile-period"):
        assert wakes(annotations={name: "true"})
        assert wakes(annotations={name: None})

    def edit(name, text):
        client.patch(builtin.CONFIG_MAP, Key(namespace, name), {"data": {"a": text}})

    make("backup-1200", shop.object)
    assert not is_woken(lambda: edit("first", "1"))
    edit("backup-1200", "drift")
    assert is_woken(lambda: edit("first", "2"))


def test_a_playbook_for_other_hosts_fails_and_keeps_its_finalizer(shop, tmp_path):
    (playbook := tmp_path / "close.yml").write_text("- {hosts: tills, tasks: [ping: {}]}")
    shop.start("[]", finalizer={"name": "example.org/close", "playbook": playbook})
    shop.client.patch(SHOP.kind, shop.key, {"metadata": {"finalizers": ["example.org/close"]}})
    shop.client.delete(SHOP.kind, shop.key)
    assert isinstance(shop.run(), Retry)
    assert shop.message() == "no play matched a host: use `hosts: localhost`"
    shop.client.patch(SHOP.kind, shop.key, {"metadata": {"finalizers": None}})
