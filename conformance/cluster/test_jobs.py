"""What people come to the console for, each followed to the end that they want."""

import csv
import re
from datetime import datetime

from playwright.sync_api import expect

from conformance.cluster.console import named, soon
from conformance.cluster.pages import fill, follow, press, search, shown_action
from conformance.cluster.platform import CONFIG, network, network_template
from conformance.support.given_cluster import condition
from reconcilers.resource import meta
from xplane_admin.testing.cluster import unique


def name(obj):
    return obj["metadata"]["name"]


def has_reason(type_, reason):
    return lambda obj: condition(obj, type_).get("reason") == reason


def test_many_failures_are_one_credential_and_their_group_drains(
    made, platform, cloud, console, tab
):
    apps = [platform.app("orders"), platform.app("invoices", platform.billing)]
    loose, odd = network(unique("queue"), platform.shop), network(unique("odd"))
    made.apply(*apps, loose, odd)
    platform.ready(*apps, loose, odd)
    cloud.fail(name(odd), "connect", "dial tcp 192.0.2.7:443: i/o timeout")
    cloud.expire_credentials()

    problem = console.problem_of(loose, *(platform.below(app, "Network") for app in apps))

    assert problem["namespaces"] == [platform.billing, platform.shop]
    assert named(problem["claims"]) == named(apps)
    assert "the token is expired" in problem["message"]
    assert not re.search("[0-9a-f]{8}", problem["message"])
    assert console.problem_of(odd)["code"] == "cannot_connect"
    tab.locator(f"#attention a[href*='{problem['id']}']").first.click()
    expect(tab.locator("#verdict")).to_contain_text("3 resources")
    expect(tab.locator("#teams")).to_contain_text(platform.billing)
    expect(tab.locator("#shared")).to_contain_text(CONFIG)

    cloud.renew_credentials()

    expect(tab.locator("main")).to_contain_text("Nothing has this problem now")
    for app in apps:
        console.row(app, tree_health="healthy")
    console.row(odd, health="failing")


def test_a_pasted_name_gives_the_deepest_cause_through_composites_and_references(
    made, platform, cloud, console, tab
):
    parent = network(unique("backbone"))
    child = network_template(parentIdRef={"name": name(parent)})
    inner = platform.composition("XStore", child, name=unique("attached"))
    outer = platform.composition("XApp", platform.store_template(inner), name=unique("attached"))
    app = platform.app("database", composition=outer)
    cloud.fail(name(parent), "create", "QuotaExceeded: no more than 5 networks")
    made.apply(inner, outer, parent, app)

    cause = console.row(app, culprit=parent, code="external_error")["cause"]

    assert "no more than 5 networks" in cause["message"]
    began = datetime.fromisoformat(made.get(parent)["metadata"]["creationTimestamp"])
    assert datetime.fromisoformat(cause["since"]) >= began
    search(tab, console, name(app))
    follow(tab, f"{name(app)}$")
    sentence = rf"because of Network {name(parent)}\s+since .*no more than 5 networks"
    expect(tab.locator("#verdict")).to_contain_text(re.compile(sentence, re.S))
    assert tab.url == console.page_of(app)

    cloud.clear()

    console.row(app, health="healthy", tree_health="healthy", cause=None)


def test_a_green_claim_leads_to_the_rejected_change(made, platform, cloud, console, tab):
    app, other = platform.app("merged", size=2), platform.app("untouched")
    made.apply(app, other)
    platform.ready(app, other)
    data = platform.below(app, "Network")
    cloud.fail(name(data), "update", "InvalidParameter: a network cannot shrink")

    made.patch(app, {"spec": {"size": 1}})

    console.row(app, health="healthy", tree_health="failing", culprit=data, code="external_error")
    differing = [
        f for f in console.all(f"resources/{console.id(data)}/drift/") if f["state"] == "differs"
    ]
    assert [(f["path"], f["desired"], f["observed"]) for f in differing] == [("size", 1, 2)]
    tab.goto(f"{console.url}/claims/")
    follow(tab, "Green above failing")
    expect(tab.locator("#results")).not_to_contain_text(name(other))
    follow(tab, f"{name(app)}$")
    expect(tab.locator("#verdict")).to_contain_text("a network cannot shrink")
    follow(tab, "Compare desired with observed")
    expect(tab.locator("#drift")).to_contain_text(re.compile(r"size\s*1\s*2"))
    generation = made.get(data)["metadata"]["generation"]
    expect(tab.locator("#generation")).to_contain_text(f"{generation}, the latest, was observed")


def test_a_retry_takes_five_and_then_the_rest(made, platform, cloud, console, tab):
    networks = [network(unique("retry")) for _ in range(7)]
    made.apply(*networks)
    platform.ready(*networks)
    cloud.kill_provider()
    cloud.expire_credentials()
    # This provider retries only when asked, so every recovery below is the console's doing.
    cloud.restart_provider(poll=3600, backoff=(3600, 3600))
    problem = console.problem_of(*networks)
    cloud.renew_credentials()

    tab.goto(f"{console.url}/problems/{problem['id']}/")
    follow(tab, "Reconcile these")
    expect(tab.locator("#targets h2")).to_contain_text("7")
    press(tab, "Try the first five")
    trial = console.finished(shown_action(tab), recovered=True)

    results = [(target["outcome"], target["recovery"]) for target in trial["targets"]]
    assert results == [("acknowledged", "recovered")] * 5
    rest = [each for each in networks if named([each])[0] not in named(trial["targets"])]
    assert console.problem_of(*rest)["id"] == problem["id"]
    expect(tab.locator("#recoveries")).to_contain_text("5 of 5")

    cloud.fail(name(rest[0]), "observe", "InternalError: try again later")
    follow(tab, "Continue with the rest")
    fill(tab, "Rate", "60")
    press(tab, "Reconcile all 2")
    second = console.finished(shown_action(tab))

    assert [target["outcome"] for target in second["targets"]] == ["acknowledged"] * 2
    assert second["rate"] == 60
    expect(tab.locator("#recoveries")).to_contain_text("1 of 2")
    expect(tab.locator(f"#target-{console.id(rest[0])}")).to_contain_text("try again later")


def test_a_frozen_stack_stands_still_and_only_what_was_paused_resumes(
    made, platform, cloud, console, tab
):
    made.apply(app := platform.app("frozen"))
    platform.ready(app)
    earlier = platform.below(app, made.nop.kind)
    made.patch(earlier, {"metadata": {"annotations": {meta.PAUSED: "true"}}})
    console.row(earlier, health="paused")
    console.shows(tree := platform.tree(app))
    frozen = [each for each in tree if each["kind"] != earlier["kind"]]

    tab.goto(console.page_of(app))
    tab.get_by_label("More options").click()
    follow(tab, "Pause the whole tree")
    fill(tab, "Reason", "restoring from backup")
    press(tab, "Pause all 4")
    pause = console.finished(shown_action(tab))

    applied = [target for target in pause["targets"] if target["outcome"] == "applied"]
    assert named(applied) == named(frozen)
    assert [target["kind"] for target in applied] == ["App", "XApp", "XStore", "Network"]
    for each in frozen:
        made.until(each, has_reason("Synced", "ReconcilePaused"))
    id = cloud.id_of(platform.below(app, "Network"))
    made.patch(app, {"spec": {"size": 4}})
    console.shows([made.get(app)])
    console.row(app, health="paused", code="paused")

    follow(tab, "Undo")
    assert platform.below(app, "XApp")["spec"]["size"] == 1
    press(tab, "Resume all 4")
    undo = console.finished(shown_action(tab))

    resumed = [target["kind"] for target in undo["targets"] if target["outcome"] == "applied"]
    assert resumed == ["Network", "XStore", "XApp", "App"]
    for each in frozen:
        console.row(each, health="healthy")
    soon(lambda: _equal(cloud.resources()[id]["size"], 4))
    assert named(filter(meta.is_paused, platform.tree(app))) == named([earlier])
    console.row(app, tree_health="paused", culprit=earlier)


def _equal(one, other):
    assert one == other


def test_a_hung_deletion_names_its_blocker_and_ends_with_an_audited_last_step(
    made, platform, cloud, console, tab
):
    made.apply(app := platform.app("leaving", compositeDeletePolicy="Foreground"))
    platform.ready(app)
    console.shows(tree := platform.tree(app))
    data = platform.below(app, "Network")
    id, cache = cloud.id_of(data), platform.below(app, made.nop.kind)
    cloud.fail(name(data), "delete", "DependencyViolation: {id} still has an attached volume")

    tab.goto(console.page_of(app))
    follow(tab, "Delete")
    fill(tab, "Type", name(app))
    press(tab, "Delete")

    cause = console.row(app, health="deleting", culprit=data, code="delete_failed")["cause"]
    assert cause["message"].endswith("attached volume. The external resource will be deleted.")
    follow(tab, "See what holds it")
    expect(tab.locator("#verdict")).to_contain_text("still has an attached volume")
    expect(tab.locator("#casualties")).to_contain_text("To be destroyed")
    # The confirmation is for the tree as it was shown, so the rest of the tree must have gone.
    soon(lambda: _equal(console.find_row(cache), None))
    follow(tab, f"Remove a finalizer.*{name(data)}")
    expect(tab.locator("#cautions")).to_contain_text(f"orphans the external resource {id}")
    tab.get_by_label("finalizer.managedresource.crossplane.io").check()
    fill(tab, "Reason", "the volume stays")
    fill(tab, "Type", name(data))
    press(tab, "Remove the finalizer")

    expect(tab.locator("#states")).to_contain_text("Gone")
    made.until_gone(*tree)
    assert id in cloud.resources()
    [record] = console.all("audit/", verb="remove_finalizer", name=name(data))
    assert (record["reason"], record["outcome"]) == ("the volume stays", "applied")


def test_interrupted_creates_are_adopted_or_made_again(made, platform, cloud, console, tab):
    landed, lost = apps = platform.app("landed"), platform.app("lost")
    cloud.hang(f"{name(landed)}-*", "create", after=True)
    cloud.hang(f"{name(lost)}-*", "create")
    before = set(cloud.resources())
    made.apply(*apps)
    soon(lambda: _equal([cloud.hanging(f"{name(app)}-*") for app in apps], [True, True]))
    cloud.kill_provider()
    soon(lambda: _equal(cloud.hanging("*"), False))
    cloud.clear()
    cloud.restart_provider()
    [id] = set(cloud.resources()) - before
    networks = [platform.below(app, "Network") for app in apps]

    problem = console.problem_of(*networks)

    assert problem["code"] == "create_unfinished"
    assert named(console.all("interrupted-creates/")) == named(networks)
    tab.goto(f"{console.url}/problems/{problem['id']}/")
    follow(tab, "Recover them")
    follow(tab, f"Recover {name(networks[0])}")
    tab.get_by_label("It exists").check()
    fill(tab, "External name", id)
    press(tab, "Recover")
    expect(tab.locator("#states")).to_contain_text("Recovered")
    row = console.row(networks[1])
    console.post(f"resources/{row['id']}/recover/", uid=row["uid"], external_name=None)

    for app in apps:
        console.row(app, health="healthy", tree_health="healthy")
    assert set(cloud.resources()) - before == {id, cloud.id_of(networks[1])}
    assert cloud.id_of(networks[0]) == id
    made.until(networks[0], lambda obj: "xplane-admin.dev/adopting" not in meta.labels(obj))


def test_an_external_name_leads_to_its_team_its_dependents_and_its_other_manager(
    made, platform, cloud, console, tab
):
    made.apply(app := platform.app("alerted", platform.billing))
    platform.ready(app)
    data = platform.below(app, "Network")
    id = cloud.id_of(data)
    dependent, twin = (
        network(unique("subnet"), parentIdRef={"name": name(data)}),
        network(unique("twin")),
    )
    twin["metadata"]["annotations"] = {meta.EXTERNAL_NAME: id}
    made.apply(dependent, twin)
    platform.ready(dependent, twin)

    assert console.problem_of(data, twin)["code"] == "shared_external"

    console.row(data, external_name=id, owner_namespace=platform.billing)
    console.row(dependent, health="healthy")
    search(tab, console, id)
    follow(tab, name(data))
    expect(tab.locator("#owners")).to_contain_text(f"{platform.billing}/{name(app)}")
    expect(tab.locator("#dependents")).to_contain_text(name(dependent))
    expect(tab.locator("#sharing")).to_contain_text(name(twin))


def test_the_first_failures_line_up_with_a_new_revision(made, platform, cloud, console, tab):
    good, bad = (
        platform.composition("XApp", network_template(tier=tier), name=f"tiers.{platform.group}")
        for tier in ("standard", "gold")
    )
    following = platform.app("following", composition=good)
    pinned = platform.app("pinned", composition=good, compositionUpdatePolicy="Manual")
    made.apply(good, following, pinned)
    platform.ready(following, pinned)
    console.shows(platform.workloads())
    first = platform.revision_of(pinned)
    cloud.fail("*", "update", "UnsupportedTier: gold is not offered here")

    made.apply(bad)

    problem = console.problem_of(platform.below(following, "Network"))
    second = platform.revision_of(following)
    assert platform.revision_of(pinned) == first != second
    console.row(pinned, tree_health="healthy")
    tab.goto(f"{console.url}/problems/{problem['id']}/")
    expect(tab.locator("#rollouts")).to_contain_text(second)
    tab.locator("#rollouts").get_by_role("link", name="Timeline").click()
    expect(tab.locator("#entries")).to_contain_text(re.compile(f"not offered here.*{second}", re.S))
    moves = console.all(f"resources/{console.id(platform.below(following, 'XApp'))}/timeline/")
    assert any(entry["type"] == "revision" and second in entry["message"] for entry in moves)

    console.apply(good)

    console.row(following, tree_health="healthy")
    assert platform.revision_of(following) == first


def test_a_shift_is_handed_over(made, platform, cloud, console, tab):
    broken, paused, leaving = networks = [network(unique("handover")) for _ in range(3)]
    made.apply(*networks)
    platform.ready(*networks)
    cloud.fail(name(broken), "observe", "InternalError: the region is down")
    cloud.fail(name(leaving), "delete", "DependencyViolation: it is attached")
    console.row(broken, health="failing")
    console.act("reconcile", broken, reason="handover: one more try")
    console.act("pause", paused, reason="handover: leave it alone")
    assert console.confirm_deletion(leaving, console.deletion_preview(leaving)).status < 300
    made.until(paused, has_reason("Synced", "ReconcilePaused"))

    def open_items():
        rows = console.all("resources/", health="failing,paused,deleting", ordering="since")
        assert {row["name"]: row["cause"]["code"] for row in rows} == {
            name(broken): "external_error",
            name(paused): "paused",
            name(leaving): "delete_failed",
        }
        times = [row["cause"]["since"] for row in rows]
        assert times == sorted(times)
        assert len(console.all("problems/")) == 3
        assert not any(each["stale"] for each in console.all("kinds/") + console.all("clusters/"))

    soon(open_items)

    tab.goto(f"{console.url}/audit/?q=handover")
    with tab.expect_download() as export:
        follow(tab, "Export CSV")
    records = csv.DictReader(export.value.path().read_text("utf-8-sig").splitlines())
    assert {(each["user"], each["verb"], each["name"], each["outcome"]) for each in records} == {
        ("admin", "reconcile", name(broken), "acknowledged"),
        ("admin", "pause", name(paused), "applied"),
        ("admin", "delete", name(leaving), "applied"),
    }
