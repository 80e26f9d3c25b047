"""Previews of creates, edits and deletions, held against what Crossplane then does."""

import json

import pytest
from playwright.sync_api import expect

from conformance.cluster.console import named, soon
from conformance.cluster.deleting import delete_as_previewed, effects
from conformance.cluster.pages import fill, follow, press
from conformance.cluster.platform import head, network_template, template
from conformance.support.given_cluster import has
from xplane_admin.testing.cluster import unique


def previewed(report):
    """The composites and composed resources in a dry run's preview, which must be complete."""
    [document] = report["documents"]
    assert document["preview"]["complete"], json.dumps(document["preview"])
    trees = document["preview"]["composites"]
    return [each for tree in trees for each in (tree["composite"], *tree["children"])]


def having(effect, report):
    return [each for each in previewed(report) if each["effect"] == effect]


def generations(objects):
    return {named([obj])[0]: obj["metadata"]["generation"] for obj in objects}


def test_a_claim_is_created_and_edited_as_previewed(made, platform, cloud, console, tab):
    made.adopt(app := platform.app("formed", size=2))
    report = console.preview(app)

    tab.goto(f"{console.url}/new/?q={platform.group}")
    follow(tab, "App")
    fill(tab, "Namespace", platform.shop)
    fill(tab, "Name\\b", app["metadata"]["name"])
    fill(tab, "size", "2")
    press(tab, "Review")
    expect(tab.locator("main")).to_contain_text("XStore")
    press(tab, "Create")

    expect(tab.locator("#states")).to_contain_text("Healthy")
    tree = platform.tree(app)
    assert sorted(each["kind"] for each in having("create", report)) == sorted(
        each["kind"] for each in tree[1:]
    )
    console.shows(tree)

    app["spec"]["size"] = 3
    report = console.preview(app)
    console.apply(app, report)

    data = platform.below(app, "Network")
    [changes] = [each["changes"] for each in previewed(report) if each["kind"] == "Network"]
    assert changes == [{"path": "spec.forProvider.size", "before": "2", "after": "3"}]
    made.until(data, lambda obj: obj["status"]["atProvider"]["size"] == 3)
    before, after = generations(tree[1:]), generations(platform.tree(app)[1:])
    assert named(having("change", report)) == sorted(k for k in after if after[k] != before[k])


@pytest.mark.parametrize("mode", ["Pipeline", pytest.param("Resources", marks=pytest.mark.only_v1)])
def test_a_composition_is_edited_as_previewed(mode, made, platform, cloud, console):
    name = unique("edited")

    def composition(*templates):
        obj = platform.composition("XApp", *templates, name=name)
        if mode == "Resources":
            obj["spec"] |= {"mode": mode, "resources": list(templates)}
            del obj["spec"]["pipeline"]
        return obj

    kept, dropped = network_template("kept"), network_template("dropped")
    old, new = composition(kept, dropped), composition(kept, template("added", platform.nop_spec()))
    following = platform.app("following", composition=old)
    pinned = platform.app("pinned", composition=old, compositionUpdatePolicy="Manual")
    made.apply(old, following, pinned)
    platform.ready(following, pinned)
    console.shows(before := platform.workloads())
    external = set(cloud.resources())

    report = console.preview(new)
    console.apply(new, report)

    assert named(having("unaffected", report)) == named([platform.below(pinned, "XApp")])
    [deleted], [created] = having("delete", report), having("create", report)
    assert (deleted["resource_name"], deleted["external"]) == ("dropped", "deleted")

    def has_happened():
        after = platform.workloads()
        assert set(named(before)) - set(named(after)) == set(named([deleted]))
        [(kind, name)] = set(named(after)) - set(named(before)) or [("", "")]
        assert kind == created["kind"]
        assert name.startswith(created["name"].removesuffix("*"))
        assert len(external - set(cloud.resources())) == 1

    soon(has_happened)


def test_an_invalid_pipeline_is_refused_with_crossplanes_reason(made, platform, console):
    composition = platform.composition("XApp", network_template(), name=unique("invalid"))
    composition["spec"]["pipeline"] *= 2

    answer = console.request("POST", "manifests/", json={"manifest": json.dumps(composition)})

    assert 400 <= answer.status < 500
    assert "Duplicate value" in answer.json()["detail"]
    assert made.find(composition) is None


@pytest.mark.parametrize(
    ("propagation", "policy", "effect"),
    [("Background", "Delete", "deleted"), ("Foreground", "Orphan", "orphaned")],
)
def test_a_claim_is_deleted_as_previewed(
    propagation, policy, effect, made, platform, cloud, console
):
    app = platform.app("doomed", compositeDeletePolicy=propagation, onDelete=policy)
    made.apply(app, neighbour := platform.app("neighbour"))
    platform.ready(app, neighbour)

    preview = delete_as_previewed(console, platform, cloud, app)

    assert len(preview["members"]) == 5
    assert effects(preview)["Network"] == effect


@pytest.mark.only_v2
def test_a_v2_composite_is_edited_and_deleted_as_previewed(made, platform, cloud, console):
    made.adopt(zone := platform.make("Zone", "doomed", team=platform.shop))
    report = console.preview(zone)
    console.apply(zone, report)
    platform.ready(zone)

    def placed(objects):
        return sorted((o["kind"], o.get("metadata", o).get("namespace", "")) for o in objects)

    assert placed(having("create", report)) == placed(platform.tree(zone))

    preview = delete_as_previewed(console, platform, cloud, zone)

    assert len(preview["members"]) == 5
    assert effects(preview) == {"Network": "deleted"}


def test_a_new_definition_is_mirrored_by_crossplanes_rbac_and_deleted_as_previewed(
    made, platform, cloud, console
):
    group = f"ungranted.{platform.group}"
    made.adopt(definition := platform.definition("XNote", claim="Note", group=group))
    console.apply(definition)
    made.until(definition, has("Established", "Offered"))
    made.apply(note := head(f"{group}/v1", "Note", "unserved", platform.shop) | {"spec": {}})

    console.row(note, tree_health="failing", code="no_composition")
    refusal = console.confirm_deletion(note, console.deletion_preview(note))
    assert refusal.status >= 400
    assert "xplane-admin-web" in refusal.json()["detail"]

    preview = delete_as_previewed(
        console, platform, cloud, definition, definition, *platform.tree(note)
    )
    assert sorted(m["resource"]["kind"] for m in preview["members"]) == [
        definition["kind"],
        "Note",
        "XNote",
    ]

    def is_forgotten():
        assert console.all("kinds/", group=group) == []

    soon(is_forgotten)
