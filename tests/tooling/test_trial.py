"""A Trial gives a provider what the managed loop gives it."""

from dataclasses import dataclass, field

import pytest

from reconcilers import ManagedKind, ManagedResource, Model, Observation, Provider, Result
from reconcilers.resource import meta
from reconcilers.testing import Trial


class Wanted(Model):
    zone: str | None = None


class Seen(Model):
    id: str


@dataclass
class Disks:
    """Finds its disk only by what it reported earlier."""

    disks: set = field(default_factory=set)
    hooks: list = field(default_factory=list)

    def observe(self, disk):
        if not (disk.at_provider and disk.at_provider.id in self.disks):
            return Observation(exists=False)
        return Observation(exists=True, late_init=Wanted(zone="north"))

    def create(self, disk):
        self.disks.add("d-1")
        return Result(at_provider=Seen(id="d-1"))

    def update(self, disk):
        raise NotImplementedError

    def delete(self, disk):
        self.disks.remove(disk.at_provider.id)

    def retain(self, disk):
        self.hooks.append("retain")

    def release(self, disk):
        self.hooks.append("release")


def modern(**options):
    return ManagedResource(Provider(namespaced="disks.example.org/v1"), "Disk", **options)


def classic(**options):
    return ManagedKind("disks.example.org/v1", "Disk", **options)


def trial_of(disks, declare=modern, **fields):
    kind = declare(parameters=Wanted, at_provider=Seen, external=lambda: disks, holds_data=True)
    return Trial(kind, Wanted(), **fields)


@pytest.mark.parametrize("declare", [modern, classic])
def test_it_carries_the_status_and_calls_retain_and_release(declare):
    trial = trial_of(disks := Disks(), declare)
    trial.reconcile()
    assert trial.resource.at_provider == Seen(id="d-1")
    assert trial.resource.parameters == Wanted(zone="north")
    trial.delete()
    assert (disks.disks, trial.calls) == (set(), ["create", "delete"])
    assert disks.hooks == ["retain", "retain", "release"]


def test_it_obeys_policies():
    trial = trial_of(disks := Disks(), policies=["Observe", "Create"])
    trial.reconcile()
    trial.delete()
    assert (disks.disks, disks.hooks[-1]) == ({"d-1"}, "release")


def test_lost_data_fails_it_until_a_new_create_is_confirmed():
    trial = trial_of(disks := Disks())
    trial.reconcile()
    disks.disks.clear()
    with pytest.raises(AssertionError, match="may have held data"):
        trial.reconcile()
    trial.annotate({meta.RECREATE: "true"})
    assert trial.reconcile().exists
