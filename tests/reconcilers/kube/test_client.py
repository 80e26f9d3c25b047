"""The client, kubeconfigs, merges and events."""

from dataclasses import replace

import pytest

from reconcilers.kube import apply, errors
from reconcilers.kube.client import Client, Query
from reconcilers.kube.events import Recorder
from reconcilers.resource import meta
from reconcilers.resource.keys import CONFIG_MAP, EVENT, NAMESPACE, Key
from xplane_admin.testing.proxy import Proxy

DEFAULT = Key("", "default")


@pytest.fixture
def namespace(cluster):
    return cluster.namespace()


def config_map(namespace, name="map", **data):
    return {"metadata": {"namespace": namespace, "name": name}, "data": data}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: "", "empty"),
        (lambda text: "just words", "does not have the shape of a kubeconfig"),
        (lambda text: text.replace("token: ", "token: [: "), "not valid YAML at line"),
        (
            lambda text: text.replace("current-context: ", "current-context: x"),
            "no context named x",
        ),
        (lambda text: text.replace("server:", "sever:"), "has no server URL"),
        (lambda text: text.replace("clusters:", "klusters:"), "no cluster named sandbox"),
    ],
)
def test_a_bad_kubeconfig_gets_one_line_without_its_token(cluster, tmp_path, change, cause):
    text = cluster.kubeconfig.read_text()
    (path := tmp_path / "config").write_text(change(text))
    with pytest.raises(errors.ConfigError, match=cause) as raised:
        Client.connect(str(path))
    assert "\n" not in str(raised.value)
    assert text.split("token: ")[1].split()[0] not in str(raised.value)


def test_a_kubeconfig_saved_on_windows_works(cluster, tmp_path):
    (path := tmp_path / "config").write_text(
        cluster.kubeconfig.read_text(), "utf-8-sig", newline="\r\n"
    )
    assert Client.connect(str(path)).get(NAMESPACE, DEFAULT)["kind"] == "Namespace"


def test_a_stalled_server_costs_no_more_than_the_deadline(cluster):
    with Proxy(cluster.port) as proxy:
        client = Client.connect(str(cluster.kubeconfig_through(proxy)))
        proxy.stall()
        with pytest.raises(errors.UnreachableError, match="timed out"):
            replace(client, timeout=1000).within(0.2).get(NAMESPACE, DEFAULT)


@pytest.mark.parametrize("name", ["", "..", "../../secrets/x", "a%2Fb", "a?watch=1", "a b\n"])
def test_a_name_never_addresses_anything_else(cluster, namespace, name):
    assert cluster.client.find(CONFIG_MAP, Key(namespace, name)) is None


def test_a_delete_does_not_touch_what_has_changed_since_it_was_read(cluster, namespace):
    read = cluster.client.create(CONFIG_MAP, config_map(namespace))
    cluster.client.patch(CONFIG_MAP, Key.of(read), {"data": {"a": "b"}})
    with pytest.raises(errors.ConflictError):
        cluster.client.delete(CONFIG_MAP, Key.of(read), read=read)


def test_a_merge_creates_the_object_and_then_keeps_omitted_fields(cluster, namespace):
    apply.merge(cluster.client, CONFIG_MAP, config_map(namespace, a="1"))
    merged = apply.merge(cluster.client, CONFIG_MAP, config_map(namespace, b="2"))
    assert merged.object["data"] == {"a": "1", "b": "2"}


def test_a_concurrent_edit_is_worked_in_and_not_overwritten(cluster, namespace):
    key = Key.of(cluster.client.create(CONFIG_MAP, config_map(namespace, count="1")))
    edits, desired = [{"data": {"count": "10"}}], config_map(namespace)

    def increment(current, amended):
        if edits:
            cluster.client.patch(CONFIG_MAP, key, edits.pop())
        amended["data"]["count"] = str(int(current["data"]["count"]) + 1)
        return True

    merged = apply.merge(cluster.client, CONFIG_MAP, desired, increment)
    assert merged.object["data"] == {"count": "11"}
    assert desired == config_map(namespace)


def test_hooks_skip_a_needless_write_and_refuse_a_second_controller(cluster, namespace):
    client = cluster.client
    first, second, _ = (
        client.create(CONFIG_MAP, config_map(namespace, n)) for n in ("a", "b", "map")
    )
    hooks = (apply.controlled_by(first), apply.unless_unchanged)
    results = [apply.merge(client, CONFIG_MAP, config_map(namespace), *hooks) for _ in range(2)]
    assert [result.written for result in results] == [True, False]
    assert meta.controller_of(results[1].object)["blockOwnerDeletion"]

    with pytest.raises(meta.AlreadyControlledError, match="controlled by ConfigMap a"):
        apply.merge(client, CONFIG_MAP, config_map(namespace), apply.controlled_by(second))


def test_a_repeated_event_is_counted_whichever_process_emits_it(cluster, namespace):
    obj = cluster.client.create(CONFIG_MAP, config_map(namespace, "n" * 253))
    for note in ("é" * 2000, "é" * 2000, "é" * 2000, "something else"):
        Recorder(cluster.client, "tests").warning(obj, "Broke", note)
    events = cluster.client.items(Query(EVENT, namespace))
    counts = {event["note"]: event.get("series", {}).get("count") for event in events}
    assert counts == {"é" * 512: 3, "something else": None}


def test_an_event_that_cannot_be_emitted_is_only_logged(cluster, namespace, caplog):
    obj = cluster.client.create(CONFIG_MAP, config_map(namespace))
    Recorder(Client.connect(str(cluster.limited_kubeconfig([]))), "tests").normal(obj, "Hi", "hi")
    assert "cannot emit an event" in caplog.text
