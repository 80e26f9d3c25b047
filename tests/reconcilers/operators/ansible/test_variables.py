"""The variables that an object gives to a playbook."""

import pytest

from reconcilers.operators.ansible import variables
from reconcilers.operators.watches.entries import AnsibleEntry


def entry(**keys):
    named = {"group": "my-shop.example.org", "version": "v1", "kind": "WebShop", "role": "/shop"}
    return AnsibleEntry.model_validate(named | keys)


def shop(spec):
    return {"metadata": {"name": "books", "namespace": "team"}, "spec": spec}


@pytest.mark.parametrize(
    ("key", "name"),
    [
        ("diskSize", "disk_size"),
        ("disk-size", "disk_size"),
        ("DiskSize", "_disk_size"),
        ("useTLSProxy", "use_tls_proxy"),
        ("podIPs", "pod_ips"),
        ("baseURLPath", "base_url_path"),
        ("HTTPPort", "http_port"),
        ("s3Bucket", "s3_bucket"),
        ("x1y2", "x_1_y2"),
        ("xY", "xy"),
        ("", ""),
    ],
)
def test_keys_are_spelled_as_operator_sdk_spells_them(key, name):
    assert variables.snake_case(key) == name


def test_the_spec_is_converted_at_every_depth_and_also_given_as_it_is():
    obj = shop({"openDays": [{"dayName": "Monday"}]})
    assert variables.of_object(entry(), obj, {}) == {
        "open_days": [{"day_name": "Monday"}],
        "ansible_operator_meta": {"name": "books", "namespace": "team"},
        "_my_shop_example_org_webshop": obj,
        "_my_shop_example_org_webshop_spec": obj["spec"],
    }
    assert "openDays" in variables.of_object(entry(snakeCaseParameters=False), obj, {})


def test_a_spec_sets_neither_ansibles_variables_nor_the_entrys_nor_the_objects():
    spec = {"ansibleConnection": "ssh", "AnsibleHost": "h", "ansible_operator_meta": 1, "tier": 1}
    obj = shop(spec | {"_my_shop_example_org_webshop_spec": 1})
    found = variables.of_object(entry(), obj, {"tier": 2})
    assert found.pop("ansible_operator_meta")["name"] == "books"
    assert list(found.values()) == [obj["spec"], obj]
    assert len(variables.reserved(entry(), obj)) == 3


@pytest.mark.parametrize("spec", [None, "text", []])
def test_an_object_with_no_usable_spec_has_an_empty_one(spec):
    assert variables.of_object(entry(), shop(spec), {})["_my_shop_example_org_webshop_spec"] == {}
