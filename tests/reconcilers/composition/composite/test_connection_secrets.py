"""A composed resource's connection Secret reaches the composite by watch."""

import pytest

from reconcilers.composition.composite import reconciler
from reconcilers.composition.xrd.definition import Definition
from reconcilers.managed import secrets
from reconcilers.resource import meta
from reconcilers.resource.keys import CONFIG_MAP, SECRET, Key
from reconcilers.runtime import ownership
from reconcilers.runtime.engine import Engine
from tests.reconcilers.composition.builders import (
    ByHand,
    compose,
    config_map,
    instance,
    maps_in,
    template,
)
from tests.reconcilers.composition.plane import xrd
from tests.support import eventually
from xplane_admin.testing.cluster import unique


@pytest.mark.parametrize("api", ["v1", "v2"])
def test_a_change_to_only_a_composed_resource_s_secret_wakes_the_composite(plane, request, api):
    definition = xrd(f"{unique('secrets')}.example.org", "Safe", api=api)
    safes, home = ByHand(plane, definition), plane.cluster.namespace()
    ownership.install(plane.client, safes.crds)
    request.addfinalizer(lambda: plane.cluster.remove(safes.crds[0]))
    name = compose(plane, safes.composite, template("door", config_map(home)))
    spec = safes.definition.as_spec({"compositionRef": {"name": name}})
    safe = safes.settle(plane.apply(instance(safes.composite, home, **spec)))
    door = maps_in(plane, home)["door"]
    secret = {"metadata": {"name": "pin", "namespace": home}, "type": secrets.TYPE}
    meta.set_controller(secret, door)
    plane.client.create(SECRET, secret)

    engine, controller = (
        Engine(plane.client, lambda: None),
        reconciler.controller(Definition(definition)),
    )
    engine.start(controller)
    request.addfinalizer(lambda: engine.stop(controller.name))

    def wakes_after(kind, key):
        """Whether a change has been seen to wake it, as a resource's does: after `gather`."""
        plane.client.patch(kind, key, {"metadata": {"annotations": {"change": unique("n")}}})
        return (Key.of(safe), controller.gather) in {
            (item.key, add.delay) for item, add in engine.take(10).items()
        }

    eventually(lambda: engine.take(10))
    assert eventually(lambda: wakes_after(SECRET, Key(home, "pin")), 15)
    assert plane.client.get(CONFIG_MAP, Key.of(door)) == door
