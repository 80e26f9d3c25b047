"""From types to CRDs, and from entry points to controllers."""

from enum import StrEnum
from typing import Any, Literal

import pytest
from pydantic import Field

from reconcilers import ManagedKind, Model
from reconcilers.kube.errors import ApiError
from reconcilers.resource import conditions, names
from reconcilers.resource.keys import CRD, Key
from reconcilers.runtime import ownership, plugins
from tests.reconcilers.classic_provider import Toys


class Tier(StrEnum):
    GOLD = "gold"


class Window(Model):
    start_hour: int = Field(default=3, ge=0, lt=24)
    note: str | None = None


class Everything(Model):
    region: str
    """Where it runs."""
    tier: Tier = Tier.GOLD
    mode: Literal["only"] = "only"
    ratio: float | None = Field(default=None, gt=0)
    window: Window = Window()
    windows: list[Window] = []
    tags: dict[str, str] = {}
    extra: dict[str, Any] | None = None
    anything: Any = None
    port: int | str | None = None


class Tree(Model):
    children: list["Tree"] = []


class Mixed(Model):
    value: bool | list[str]


def test_the_api_server_enforces_the_declared_types(cluster):
    declared = ManagedKind("types.example.org/v1", "Policy", parameters=Everything, external=Toys)
    ownership.install(cluster.client, declared.crds())

    def create(**parameters):
        spec = {"providerRef": {"name": "p"}, "forProvider": parameters}
        head = {
            "apiVersion": declared.api_version,
            "kind": "Policy",
            "metadata": {"generateName": "p"},
        }
        return cluster.client.create(declared.kind, head | {"spec": spec})["spec"]["forProvider"]

    given = {"region": "x", "extra": {"a": [1]}, "anything": [{"b": 2}], "port": "http"}
    defaults = {
        "tier": "gold",
        "mode": "only",
        "window": {"startHour": 3},
        "windows": [],
        "tags": {},
    }
    assert create(**given) == given | defaults
    for bad in ({"region": None}, {"ratio": 0}, {"tier": "tin"}, {"windows": [{"startHour": 24}]}):
        with pytest.raises(ApiError, match=next(iter(bad))):
            create(**given | bad)
    assert declared.kind.plural == "policies"
    assert "Where it runs." in str(cluster.client.get(CRD, Key("", declared.kind.name)))
    for crd in declared.crds():
        cluster.client.delete(CRD, Key.of(crd))


@pytest.mark.parametrize(
    ("parameters", "text"),
    [(Tree, "Tree.children: .* contains itself"), (Mixed, "Mixed.value: .* unions")],
)
def test_a_type_that_no_crd_can_hold_is_named_at_once(parameters, text):
    with pytest.raises(TypeError, match=text):
        ManagedKind("types.example.org/v1", "Thing", parameters=parameters, external=Toys)


def test_the_built_in_provider_is_found_through_its_entry_point():
    assert {crd["metadata"]["name"] for crd in plugins.load(["postgres"]).crds} == {
        "postgresqlinstances.database.crossplane.io",
        "providers.postgres.xplane-admin.dev",
        "databaseinstances.postgres.xplane-admin.dev",
        "databaseinstanceclasses.postgres.xplane-admin.dev",
    }
    with pytest.raises(plugins.PluginError, match=r"no controller is named 'mysql'.*postgres"):
        plugins.load(["mysql"])


def test_derived_names_are_valid_and_the_same_in_every_release():
    assert names.derive("shop-orders", "uid") == "shop-orders-17b788a70e"
    assert names.derive("a" * 51 + ".b", "uid") == "a" * 51 + "-17b788a70e"


def test_a_condition_keeps_its_time_until_something_about_it_changes():
    status = {}
    conditions.put(status, conditions.AVAILABLE, 1)
    for condition, generation, is_kept in [
        (conditions.AVAILABLE, 1, True),
        (conditions.AVAILABLE, 2, False),
        (conditions.AVAILABLE.saying("more"), 2, False),
    ]:
        status["conditions"][0]["lastTransitionTime"] = "then"
        conditions.put(status, condition, generation)
        (entry,) = status["conditions"]
        assert (entry["lastTransitionTime"] == "then") == is_kept


def test_an_author_s_slips_are_named_at_import():
    class Eager(Toys):
        async def delete(self, resource): ...

    def declare(**options):
        return ManagedKind("a.example.org/v1", "A", **{"parameters": Everything, **options})

    with pytest.raises(TypeError, match="object has no method observe"):
        declare(external=object)
    with pytest.raises(TypeError, match=r"Eager\.delete cannot be async"):
        declare(external=Eager)
    with pytest.raises(ValueError, match="region must be a parameter that defaults to None"):
        declare(external=Toys, references={"region": declare(external=Toys)})
    with pytest.raises(ValueError, match="start_huor"):
        Window(start_huor=1)
