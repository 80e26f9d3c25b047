"""A confirmed resume lets only that go ahead which its preview stood on."""

import pytest

from reconcilers.resource import meta
from tests.actions.gadgets import KIND, Gadget, finish
from tests.api.factories import link
from xplane_admin.actions import services
from xplane_admin.actions.models import Action, Verb
from xplane_admin.actions.requests import ActionRequest
from xplane_admin.mirror.models import Cluster, Resource


def mirror(*gadgets):
    for one in gadgets:
        Resource.objects.filter(id=one.row.id).update(object=one.kube.get(KIND, one.key))


def edit(gadget, **spec):
    gadget.kube.patch(KIND, gadget.key, {"spec": spec})


def delete(gadget):
    gadget.kube.delete(KIND, gadget.key)


@pytest.fixture
def paused(gadget):
    """Paused by an action, and held by a finalizer once it is deleted."""
    gadget.kube.patch(KIND, gadget.key, {"metadata": {"finalizers": ["example.org/hold"]}})
    finish(gadget.ask(Verb.PAUSE).action)
    mirror(gadget)
    yield gadget
    gadget.kube.patch(KIND, gadget.key, {"metadata": {"finalizers": None}})


@pytest.fixture(params=["resume", "undo"])
def post(request, api, paused):
    undo = f"actions/{Action.objects.get().id}/undo"
    route = undo if request.param == "undo" else f"resources/{paused.row.id}/resume"
    return lambda **body: api.post(f"/api/v1/{route}/", body, "application/json")


CHANGES = pytest.mark.parametrize(
    "change", [delete, lambda gadget: edit(gadget, size=2)], ids=["deleted", "edited"]
)


@CHANGES
def test_a_change_since_the_dry_run_starts_nothing_until_it_is_seen(paused, post, change):
    digest = post(dry_run=True).json()["digest"]
    change(paused)
    mirror(paused)

    refused = post(expect=digest)

    assert (refused.status_code, refused.json()["code"]) == (409, "targets_changed")
    again = refused.json()["preview"]
    assert again == post(dry_run=True).json()
    assert again["deleting"] == ([str(paused.row.id)] if change is delete else [])
    started = Action.objects.get(id=post(expect=again["digest"]).json()["id"])
    assert (finish(started), paused.paused()) == ([("applied", "Resumed.")], False)


@CHANGES
def test_a_change_that_the_mirror_has_not_seen_is_caught_before_the_write(paused, post, change):
    started = post(expect=post(dry_run=True).json()["digest"]).json()
    change(paused)

    [(outcome, detail)] = finish(Action.objects.get(id=started["id"]))

    assert (outcome, paused.paused()) == ("skipped", True)
    assert "since the preview" in detail


def test_a_waiting_deletion_is_not_let_go_once_it_would_destroy_more(paused, post):
    database = Gadget(paused.kube, paused.admin)
    link(paused.row, "binds", database.row)
    edit(database, deletionPolicy="Orphan")
    delete(paused)
    mirror(paused, database)
    digest = post(dry_run=True).json()["digest"]
    edit(database, deletionPolicy="Delete")

    [(outcome, detail)] = finish(Action.objects.get(id=post(expect=digest).json()["id"]))
    mirror(database)

    assert (outcome, paused.paused()) == ("skipped", True)
    assert database.key.name in detail
    assert post(expect=digest).status_code == 409


def test_a_resume_without_a_preview_follows_the_live_object(paused, post):
    edit(paused, size=2)
    assert finish(Action.objects.get(id=post().json()["id"])) == [("applied", "Resumed.")]


def test_a_digest_holds_for_one_pause_one_team_and_one_kind_of_resume(paused, admin):
    resume = ActionRequest(Verb.RESUME, paused.row.id)
    digests = [
        services.plan(admin, ActionRequest(Verb.RESUME, undoes=Action.objects.get().id)).digest
    ]
    digests.append(services.plan(admin, resume).digest)
    paused.annotate(meta.PAUSED, None)
    finish(paused.ask(Verb.PAUSE).action)
    mirror(paused)
    digests.append(services.plan(admin, resume).digest)
    Resource.objects.update(owner_namespace="another")
    digests.append(services.plan(admin, resume).digest)
    Cluster.objects.update(server="https://elsewhere.example.org")
    digests.append(services.plan(admin, resume).digest)

    assert len(set(digests)) == len(digests)


@pytest.mark.parametrize("verb", ["pause", "resume", "reconcile"])
def test_a_tree_that_has_grown_is_refused_with_its_new_preview(api, gadget, verb):
    route = f"/api/v1/resources/{gadget.row.id}/{verb}/"
    shown = api.post(route, {"tree": True, "dry_run": True}, "application/json").json()
    link(gadget.row, "composes", Gadget(gadget.kube, gadget.admin).row)

    refused = api.post(route, {"tree": True, "expect": shown["digest"]}, "application/json")

    assert (refused.json()["code"], Action.objects.count()) == ("targets_changed", 0)
    assert len(refused.json()["preview"]["targets"]) == 2
