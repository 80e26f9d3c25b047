"""Chromium against the whole product."""

import json
import re

import pytest
import yaml
from playwright.sync_api import expect

from reconcilers.resource import meta
from reconcilers.resource.keys import Key, Kind
from tests.support import eventually

expect.set_options(timeout=20_000)

CLAIM = Kind(
    "database.crossplane.io", "v1alpha1", "PostgreSQLInstance", "postgresqlinstances", True
)
DATABASE = Kind("postgres.xplane-admin.dev", "v1alpha1", "DatabaseInstance", "databaseinstances")


@pytest.fixture
def console(stack, page):
    """A signed-in tab, whose browser console must stay free of errors."""
    errors = []
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    stack.sign_in(page)
    yield page
    assert [error for error in errors if "net::ERR_" not in error] == []


@pytest.fixture
def claim(stack):
    """A claim that is yet to be applied, in a namespace of its own."""
    namespace = stack.cluster.namespace()
    yield {
        "apiVersion": "database.crossplane.io/v1alpha1",
        "kind": "PostgreSQLInstance",
        "metadata": {"name": "orders", "namespace": namespace},
        "spec": {"writeConnectionSecretToRef": {"name": "orders"}},
    }
    stack.cluster.kubectl("delete", "postgresqlinstances", "--all", "-n", namespace, "--wait=false")


def apply(stack, obj):
    stack.cluster.kubectl("apply", "-f", "-", input=obj)


def open_claim(stack, page, claim):
    apply(stack, claim)
    row = eventually(lambda: stack.find("claims/", namespace=claim["metadata"]["namespace"]))
    page.goto(f"{stack.url}/resources/{row['id']}/")


def wait_for_refresh(page, status):
    with page.expect_response(lambda r: "x-live" in r.request.headers and r.status == status):
        pass


def test_a_claim_binds_before_your_eyes_and_a_reconcile_is_acknowledged(stack, console, claim):
    console.goto(f"{stack.url}/claims/?namespace={claim['metadata']['namespace']}")
    expect(console.get_by_text("No claims match")).to_be_visible()
    console.evaluate("window.sameDocument = true")

    apply(stack, claim)

    expect(console.locator("tbody")).to_contain_text(re.compile("Healthy.*Bound"))
    assert console.evaluate("window.sameDocument")

    console.get_by_role("link", name="orders", exact=True).click()
    expect(console.locator("#verdict")).to_contain_text("Healthy and bound to DatabaseInstance")
    console.get_by_role("button", name="Reconcile", exact=True).dblclick(delay=100)
    expect(console.locator("#action .badge")).to_have_text(["Acknowledged"])

    console.get_by_label("More options").click()
    console.get_by_role("link", name="Reconcile the whole tree").click()
    console.get_by_role("button", name="Reconcile all 2").dblclick()
    console.locator("#heading").get_by_role("link", name="orders").click()
    expect(console.locator("#action .badge")).to_have_text(["Acknowledged"] * 2)
    assert stack.get("actions/", resource=console.url.split("/")[-2])["count"] == 2

    console.locator(".graph a", has_text=re.compile(r"^DatabaseInstance ")).click()
    expect(console.locator("#verdict")).to_contain_text("claimed by PostgreSQLInstance")


def press(page, name, role="link"):
    reach(page, name, role)
    page.keyboard.press("Enter")


def reach(page, name, role):
    """Moves the focus to a control with Tab and the skip link."""
    control = page.get_by_label(name) if role == "menu" else page.get_by_role(role, name=name)
    wanted = control.element_handle()
    page.wait_for_load_state()
    focus = "wanted => wanted === document.activeElement || document.activeElement.className"
    for _ in range(80):
        page.keyboard.press("Tab")
        found = wanted.evaluate(focus)
        if found == "skip":
            page.keyboard.press("Enter")
        if found is True:
            return
    pytest.fail(f"Tab does not reach {name}")


@pytest.fixture
def outage(stack):
    """Seven databases whose one credential lacks its password, and a function that mends it."""
    kubectl, name = stack.cluster.kubectl, stack.cluster.namespace()
    admin = json.loads(kubectl("get", "secret", "postgres-admin", "-n", "xplane-system", "-o=json"))
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name, "namespace": name}}

    def ours(kind, name, **spec):
        api = "postgres.xplane-admin.dev/v1alpha1"
        return {"apiVersion": api, "kind": kind, "metadata": {"name": name}, "spec": spec}

    def listed(*items):
        return {"apiVersion": "v1", "kind": "List", "items": items}

    provider = ours("Provider", name, credentialsSecretRef=secret["metadata"])
    spec = {"providerRef": {"name": name}, "reclaimPolicy": "Delete"}
    databases = [ours("DatabaseInstance", f"{name}-{n}", **spec) for n in range(7)]
    apply(stack, listed(secret | {"data": admin["data"] | {"password": ""}}, provider, *databases))
    yield lambda: apply(stack, secret | {"data": admin["data"]})
    apply(stack, secret | {"data": admin["data"]})
    kubectl("delete", "-f", "-", input=listed(*databases))
    kubectl("delete", "-f", "-", input=provider)


def test_a_problem_group_is_retried_five_first_and_then_the_rest(stack, console, outage):
    def group():
        found = stack.get("problems/")["results"]
        return next((p for p in found if "lack password" in p["message"] and p["count"] == 7), None)

    console.goto(f"{stack.url}/problems/{eventually(group)['id']}/")
    press(console, "Reconcile these 7")
    expect(console.locator("#targets tbody tr")).to_have_count(7)
    expect(console.get_by_label("Reason")).to_be_focused()
    console.keyboard.type("new password")
    console.keyboard.press("Tab")
    console.keyboard.type("300\n")

    expect(console.locator("#outcomes li")).to_have_text(["Acknowledged 5"])
    expect(console.locator("#recoveries li")).to_have_text(["Not yet 5"])
    expect(console.locator("#heading")).to_contain_text("300 a minute")

    press(console, "Continue with the rest")
    expect(console.get_by_label("Reason")).to_have_value("new password")
    # Mended last, since what heals before the action starts does not count as recovered.
    reach(console, "Reconcile all 2", "button")
    outage()
    console.keyboard.press("Enter")

    expect(console.locator("#outcomes li")).to_have_text(["Acknowledged 2"])
    expect(console.locator("#recoveries li")).to_have_text(["Recovered 2"])


def test_a_tree_is_frozen_and_the_undo_resumes_only_what_that_paused(stack, console, claim):
    kube = stack.cluster.client
    top = CLAIM, Key(claim["metadata"]["namespace"], "orders")
    open_claim(stack, console, claim)
    expect(console.locator("#verdict")).to_contain_text("Healthy and bound")
    below = DATABASE, Key("", kube.get(*top)["spec"]["resourceRef"]["name"])

    def paused():
        return [meta.is_paused(kube.get(*one)) for one in (top, below)]

    def by_hand(value):
        kube.patch(*below, {"metadata": {"annotations": {meta.PAUSED: value}}})

    press(console, "More options", "menu")
    press(console, "Pause the whole tree")
    expect(console.get_by_label("Reason")).to_be_focused()
    console.keyboard.type("restoring a backup\n")
    expect(console.locator("#outcomes li")).to_have_text(["Applied 2"])
    assert paused() == [True, True]

    # A colleague resumes the database by hand, and pauses it again for reasons of their own.
    by_hand(None)
    by_hand("true")
    # A preview from before the mirror has seen both changes could be out of date when confirmed.
    kube.patch(*below, {"metadata": {"labels": {"paused-again": top[1].namespace}}})
    eventually(lambda: stack.get("resources/", label=f"paused-again={top[1].namespace}")["count"])
    press(console, re.compile("^PostgreSQLInstance "))
    expect(console.locator("#paused-by")).to_contain_text(
        re.compile("by admin.*restoring a backup")
    )
    press(console, "Undo that pause")
    press(console, "Resume all 2", "button")

    expect(console.locator("#outcomes li")).to_have_text(["Applied 1", "Skipped 1"])
    assert paused() == [False, True]
    by_hand(None)


def test_an_update_leaves_the_reader_where_they_were(stack, console, claim):
    console.set_viewport_size({"width": 1280, "height": 500})
    open_claim(stack, console, claim)
    expect(console.locator("#verdict")).to_contain_text("Healthy and bound")
    expect(console.locator("#canvas")).not_to_contain_text("Does not exist")
    console.get_by_label("Search all resources").fill("half typed")
    console.get_by_label("More options").click()
    console.locator(".yaml").focus()
    console.evaluate("""() => {
        document.querySelector(".yaml").scrollTop = 60;
        scrollTo(0, 120);
        getSelection().selectAllChildren(document.querySelector(".yaml").lastChild);
    }""")
    where = """() => [
        scrollY,
        document.querySelector(".yaml").scrollTop,
        document.activeElement.className,
        String(getSelection()).trim(),
        document.querySelector("#search").value,
        document.querySelector("details[data-menu]").open,
    ]"""
    selected = console.locator(".yaml > span").last.text_content().strip()

    claim["metadata"]["annotations"] = {f"note-{n}": "new" for n in range(20)}
    apply(stack, claim)

    expect(console.locator(".yaml")).to_contain_text("note-19")
    assert console.evaluate(where) == [120, 60, "yaml", selected, "half typed", True]


def test_a_quiet_page_is_not_touched_and_a_hidden_one_asks_nothing(stack, console):
    console.clock.install()
    console.goto(f"{stack.url}/classes/")
    wait_for_refresh(console, 304)
    console.evaluate("""() => {
        window.changes = 0;
        const all = {subtree: true, childList: true, attributes: true};
        const observer = new MutationObserver((records) => (changes += records.length));
        observer.observe(document.querySelector("main"), all);
    }""")
    wait_for_refresh(console, 304)
    assert console.evaluate("changes") == 0

    hide = """(hidden) => {
        Object.defineProperty(document, "hidden", {value: hidden, configurable: true});
        document.dispatchEvent(new Event("visibilitychange"));
    }"""
    console.evaluate(hide, True)
    console.evaluate("""() => {
        const real = fetch;
        window.asked = 0;
        window.fetch = (...given) => (asked++, real(...given));
    }""")
    console.clock.run_for(10_000)
    assert console.evaluate("asked") == 0
    console.evaluate(hide, False)
    eventually(lambda: console.evaluate("asked"))


def test_typing_filters_the_list_and_the_url_follows(stack, console, claim):
    apply(stack, claim)
    namespace = claim["metadata"]["namespace"]
    console.keyboard.press("/")
    console.keyboard.type("postgresqlinstance\n")
    console.wait_for_url("**/resources/?q=postgresqlinstance")

    console.goto(f"{stack.url}/claims/")
    box = console.get_by_label("Filter claims")
    box.press_sequentially(namespace)
    expect(console.locator("tbody")).to_have_count(1)
    expect(box).to_be_focused()
    assert console.url == f"{stack.url}/claims/?q={namespace}"

    console.get_by_label("Label selector").fill("a in (")
    expect(console.locator("#errors")).to_contain_text("Cannot filter by label")
    console.get_by_label("Label selector").fill("")
    console.get_by_label("Health").select_option("paused")
    expect(console.get_by_text("No claims match")).to_be_visible()
    assert console.url == f"{stack.url}/claims/?q={namespace}&tree_health=paused"


def test_markup_stays_text_the_yaml_copies_and_a_deletion_is_announced(stack, console, claim):
    markup = '</text></svg></pre><img src="x"> & "quotes"'
    claim["metadata"]["annotations"] = {"note": markup}
    claim["spec"]["classRef"] = {
        "apiVersion": "postgres.xplane-admin.dev/v1alpha1",
        "kind": "DatabaseInstanceClass",
        "name": '"><img src=x>',
    }
    console.context.grant_permissions(["clipboard-read", "clipboard-write"])

    def is_full_refresh(response):
        is_refresh = "x-live" in response.request.headers
        return is_refresh and "/resources/" in response.url and response.status == 200

    # Only the first refresh is sure to bring the whole page, and it may come before `goto` returns.
    with console.expect_response(is_full_refresh, timeout=60_000):
        open_claim(stack, console, claim)

    expect(console.locator(".graph .absent .title").first).to_have_text('"><img src=x>')
    expect(console.locator("main img")).to_have_count(0)
    console.get_by_label("Copy YAML").click()
    expect(console.locator("#yaml").get_by_text("Copied")).to_be_visible()
    copied = yaml.safe_load(console.evaluate("navigator.clipboard.readText()"))
    assert copied["metadata"]["annotations"]["note"] == markup

    stack.cluster.kubectl("delete", "-f", "-", input=claim)
    expect(console.get_by_text("has been deleted")).to_be_visible()
    expect(console.get_by_role("heading", name="orders")).to_be_visible()

    apply(stack, claim)
    expect(console.get_by_text("has been deleted")).to_be_hidden()


def test_a_page_that_loses_the_server_or_its_session_stops_looking_live(console):
    live = console.get_by_text("Live", exact=True)
    expect(live).to_be_visible()

    console.context.set_offline(True)
    expect(console.get_by_text("The server is not answering")).to_be_visible()
    expect(live).to_be_hidden()
    console.context.set_offline(False)
    expect(live).to_be_visible()

    console.context.clear_cookies()
    expect(live).to_be_hidden()
    console.get_by_role("link", name="Sign in again").click()
    expect(console.get_by_label("Password")).to_be_visible()


def test_the_theme_follows_the_system_until_it_is_switched(console):
    body = console.locator("body")
    light = "rgb(255, 255, 255)"
    expect(body).to_have_css("background-color", light)
    console.emulate_media(color_scheme="dark")
    expect(body).not_to_have_css("background-color", light)

    console.get_by_label("Switch between light and dark").click()
    console.reload()

    expect(body).to_have_css("background-color", light)


def test_no_page_is_wider_than_a_phone(stack, console):
    claim = stack.get("claims/", ordering="tree_health")["results"][0]
    console.set_viewport_size({"width": 375, "height": 700})

    lists = ("problems/", "timeline/", "claims/", "managed/", "classes/", "clusters/")
    acting = ("actions/", "actions/new/?verb=pause&role=managed")
    for path in ("", *lists, *acting, f"resources/{claim['id']}/"):
        console.goto(f"{stack.url}/{path}")
        assert console.evaluate("document.documentElement.scrollWidth") == 375, path
