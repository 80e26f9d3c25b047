"""Recovery after the provider is killed in mid-create, with never a second external resource."""

import pytest

from conformance.console.site import next_second, until
from reconcilers.resource import meta

LABEL = "xplane-admin.dev/adopting"


def kill_in_create(site, provider, network, begin, *, made):
    """Calls `begin`, which leads to a create, and kills the provider before that has an answer."""
    site.external.hang(network.name, "create", after=made)
    begin()
    until(lambda: site.external.hanging(network.name))
    provider.kill()
    until(lambda: not site.external.hanging(network.name))
    network.clear()
    assert len(network.made()) == made
    next_second()


def interrupted_network(site, *, made):
    provider = site.own_provider(timeout=3600)
    network = site.network()
    kill_in_create(site, provider, network, network.create, made=made)
    provider.start()
    network.until("failing", "create_unfinished", saying="cannot determine creation result")
    assert is_listed(network)
    return network, provider


def is_listed(network):
    return bool(network.site.api.find("interrupted-creates/", name=network.name))


def recover(network, name):
    assert network.post("recover/", uid=network.uid, external_name=name)["outcome"] == "applied"


def until_recovered(network):
    network.until("healthy")
    until(lambda: LABEL not in meta.labels(network.live()))
    assert network.made() == [network.external_name()]
    assert not is_listed(network)


def test_a_mistyped_id_creates_nothing_and_the_right_one_is_adopted(site):
    network, _ = interrupted_network(site, made=True)
    [id] = network.made()
    recover(network, f"{id}-typo")
    network.until("failing", "nothing_to_adopt", saying=f"{id}-typo")
    network.until_called_again("observe", 3)
    assert is_listed(network)

    recover(network, id)
    until_recovered(network)
    assert len(network.calls("create")) == 1

    # The finished adoption holds nothing up.
    network.delete()
    network.until_gone()
    assert network.made() == []


@pytest.mark.parametrize("first", [None, "typo"], ids=["at once", "after a mistyped id"])
def test_one_is_created_if_there_was_none(site, first):
    network, _ = interrupted_network(site, made=False)
    if first:
        recover(network, network.name)
        network.until("failing", "nothing_to_adopt")
    recover(network, None)
    until_recovered(network)
    assert network.external_name() != network.name


def test_a_second_interruption_in_a_row_is_listed_at_once(site):
    """The provider's error is the same, so its condition keeps the time of the first."""
    network, provider = interrupted_network(site, made=False)
    next_second()
    kill_in_create(site, provider, network, lambda: recover(network, None), made=True)
    network.until("failing", "create_unfinished", saying="Before that")
    assert not is_listed(network)
    provider.start()
    until(lambda: is_listed(network))
    recover(network, *network.made())
    until_recovered(network)


def test_a_network_that_was_paused_first_can_be_recovered(site):
    provider = site.own_provider(timeout=3600)
    network = site.network()
    kill_in_create(site, provider, network, network.create, made=True)
    network.until("progressing", "create_unfinished")
    assert site.outcomes(network.post("pause/")) == {network.name: "applied"}
    provider.start()
    until(lambda: is_listed(network))
    recover(network, *network.made())
    until(lambda: LABEL in network.get()["labels"])
    assert site.outcomes(network.post("resume/")) == {network.name: "applied"}
    until_recovered(network)


def test_a_deletion_waits_for_the_answer_and_then_takes_what_was_made(site):
    network, _ = interrupted_network(site, made=True)
    [id] = network.made()
    preview = network.get("deletion/")
    [blocker] = preview["blockers"]
    assert "has an interrupted create" in blocker
    network.confirm_deletion(preview)
    network.until_provider_reports("ReconcileError")
    network.until("deleting", "create_unfinished")

    recover(network, f"{id}-typo")
    network.until_called_again("observe")
    network.until("deleting", "nothing_to_adopt", saying=f"{id}-typo")
    recover(network, id)
    network.until_gone()
    assert network.made() == []
