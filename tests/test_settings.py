import re
import runpy
from pathlib import Path

import pytest
from django.core.exceptions import ImproperlyConfigured

from reconcilers.composition.functions import addresses, limits, templating
from reconcilers.composition.functions.kcl import cache
from tests.support.wheel import CHECKOUT
from xplane_admin import settings

SOURCE = Path(settings.__file__)
MANUAL = CHECKOUT / "docs/reference/configuration.md"


@pytest.fixture
def load(monkeypatch):
    def load(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        return runpy.run_path(str(SOURCE))

    return load


def test_the_manual_lists_exactly_the_variables_that_the_settings_read():
    read = set(re.findall(r'\(\s*"(XPLANE_\w+|WATCH_\w+|[A-Z]+_URL)"', SOURCE.read_text()))
    listed = set(re.findall(r"^\| `(\w+)` \|", MANUAL.read_text(), re.MULTILINE))
    of_functions = {addresses.ADDRESSES, addresses.TLS_DIR, limits.TIMEOUT, limits.MEMORY}
    of_functions |= {cache.VARIABLE, templating.TEMPLATE_ROOT}
    read |= {"XPLANE_WATCHES", "XPLANE_ANSIBLE_TIMEOUT", "XPLANE_ANSIBLE_ENV"}
    assert listed == read | of_functions | {"KUBECONFIG", "XPLANE_TRUSTED_NAMESPACES"}


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("XPLANE_ALLOW_ACTIONS", "ture"),
        ("XPLANE_WORKER_SLOTS", "many"),
        ("XPLANE_ACTION_SLOTS", "0"),
        ("XPLANE_PORT", "70000"),
        ("XPLANE_OIDC_ISSUER", "http://localhost.example.org"),
        ("XPLANE_OIDC_CLIENT_ID", "without-an-issuer"),
        ("XPLANE_OIDC_GROUP_MAP", "theirs=ours"),
        ("XPLANE_OIDC_GROUP_MAP", '{"theirs": ["ours"]}'),
        ("XPLANE_LOG_LEVEL", "loud"),
        ("REDIS_URL", "rediss://:hunter2@host/0?ssl_cert_reqs=yes"),
        ("DATABASE_URL", "sqlite:///hunter2"),
        ("DATABASE_URL", "postgres://user:hunter2/x@host/name"),
    ],
)
def test_a_bad_value_is_refused_by_name(load, name, value):
    with pytest.raises(ImproperlyConfigured, match=name) as refusal:
        load(**{name: value})
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(("value", "kinds"), [("", ["claim", "composite"]), ("none", [])])
def test_operators_can_be_left_no_kinds(load, value, kinds):
    assert load(XPLANE_OPERATOR_KINDS=value)["XPLANE_OPERATOR_KINDS"] == kinds


def test_an_empty_variable_means_the_default_and_there_is_no_default_key(load):
    first = load(XPLANE_ALLOW_ACTIONS="", XPLANE_PORT="", XPLANE_SECRET_KEY="")
    assert (first["XPLANE_ALLOW_ACTIONS"], first["XPLANE_PORT"]) == (False, 8000)
    assert first["SECRET_KEY"] != load()["SECRET_KEY"]
