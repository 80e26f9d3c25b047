"""The pytest plug-in, and the harness for providers."""

import sys
from dataclasses import dataclass, field

import pytest

from reconcilers import (
    CustomKind,
    Finalizer,
    ManagedResource,
    Model,
    Observation,
    Operator,
    Provider,
    Result,
    SecretKeyRef,
    builtin,
)
from reconcilers.testing import Trial
from tests.support.launch import run
from xplane_admin.testing.workspace import Workspace


def test_it_loads_nothing_and_sets_nothing_until_a_fixture_is_asked_for():
    code = "import os, sys, pytest_xplane_admin; print(*sys.modules, *os.environ)"
    loaded = set(run(sys.executable, "-c", code, env={}).split())
    assert "pytest" in loaded
    assert not loaded & {"DJANGO_SETTINGS_MODULE", "django", "reconcilers", "xplane_admin"}


class Key(Model):
    password: SecretKeyRef


@dataclass
class Vault:
    keys: dict = field(default_factory=dict)
    sessions: int = 0
    up_to_date: bool = True

    def connect(self, resource):
        self.sessions += 1

    def disconnect(self):
        self.sessions -= 1

    def observe(self, resource):
        exists = resource.external_name in self.keys
        return Observation(exists=exists, up_to_date=self.up_to_date, connection={"seen": "yes"})

    def create(self, resource):
        assert resource.connection == {"seen": "yes"}
        self.keys["k-1"] = resource.sources.secret_key(resource.parameters.password)
        return Result(external_name="k-1", connection={"id": "k-1"})

    def update(self, resource):
        pass

    def delete(self, resource):
        del self.keys[resource.external_name]


def trial_of(vault, **options):
    provider = Provider(namespaced="vault.example.org/v1")
    kind = ManagedResource(
        provider, "Key", parameters=Key, external=lambda: vault, assigns_external_name=True
    )
    return Trial(kind, Key(password=SecretKeyRef(name="s", key="k")), **options)


def test_a_trial_carries_names_secrets_and_details_from_pass_to_pass():
    trial = trial_of(vault := Vault(), secrets={"s": {"k": "hunter2"}})
    assert trial.reconcile().exists
    assert vault.keys == {"k-1": "hunter2"}
    assert trial.resource.connection == {"seen": "yes", "id": "k-1"}
    trial.delete()
    assert (vault.keys, vault.sessions, trial.calls) == ({}, 0, ["create", "delete"])


def test_a_trial_fails_on_an_error_and_on_a_provider_that_never_settles():
    with pytest.raises(Exception, match="Secret default/s does not exist"):
        trial_of(vault := Vault()).reconcile()
    assert vault.sessions == 0
    with pytest.raises(AssertionError, match="update is still wanted"):
        trial_of(Vault(up_to_date=False), secrets={"s": {"k": ""}}).reconcile()


class Mood(Model):
    nosy: bool = False
    stubborn: bool = False
    idle: bool = False


RELEASED = []


def pry(ctx):
    if ctx.spec.nosy:
        ctx.find(builtin.SECRET, "undeclared")
    if ctx.spec.idle:
        ctx.halt()


def release(ctx):
    if ctx.spec.stubborn:
        raise RuntimeError("not letting go")
    RELEASED.append(ctx.name)


@pytest.fixture(scope="module")
def xplane_controllers():
    kind = CustomKind("moods.example.org/v1", "Mood", Mood)
    return [Operator(kind, Finalizer("example.org/release", release), pry)]


def mood(name, **spec):
    head = {"apiVersion": "moods.example.org/v1", "kind": "Mood"}
    return head | {"metadata": {"name": name}, "spec": spec}


@pytest.mark.launches
def test_a_permission_that_was_not_declared_fails_the_wait_and_is_named(xplane):
    nosy = xplane.wait(xplane.apply(mood("nosy", nosy=True)), "Synced", "False")
    xplane.timeout = 0
    with pytest.raises(AssertionError, match=r'(?s)not Ready.*cannot get resource "secrets"'):
        xplane.wait(nosy)
    del xplane.timeout


@pytest.mark.launches
@pytest.mark.parametrize(("change", "synced"), [("nosy", "False"), ("idle", "True")])
def test_an_update_that_did_not_finish_is_not_taken_for_ready(xplane, change, synced):
    calm = xplane.wait(xplane.apply(mood("calm")))
    xplane.wait(xplane.patch(calm, {"spec": {change: True}}), "Synced", synced)
    xplane.timeout = 0
    with pytest.raises(AssertionError, match="is not Ready"):
        xplane.wait(calm)
    del xplane.timeout


@pytest.mark.launches
def test_clean_up_goes_in_reverse_and_past_a_failure(xplane, xplane_cluster):
    class Impatient(Workspace):
        def delete(self, obj):
            """Gives up soon on the one that never goes, and not on one that is only slow."""
            self.timeout = 2 if obj["metadata"]["name"] == "stuck" else Workspace.timeout
            super().delete(obj)

    other = Impatient(xplane_cluster)
    for obj in (mood("first"), mood("second"), mood("stuck", stubborn=True)):
        other.wait(other.apply(obj))
    with pytest.raises(AssertionError, match=r"stuck is still held by example\.org/release"):
        other.clean_up()
    assert RELEASED[-2:] == ["second", "first"]
    assert other.get("moods.example.org/v1", "Mood", "stuck") is None
    namespace = other.get("v1", "Namespace", other.namespace)
    assert namespace is None or namespace["status"]["phase"] == "Terminating"
