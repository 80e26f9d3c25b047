"""Creating, editing, deleting and recovering on the whole product, with only a keyboard."""

import re

import pytest
from playwright.sync_api import expect

from reconcilers import POSTGRESQL_INSTANCE
from reconcilers.managed.reconciler import FINALIZER
from reconcilers.providers.postgres import DATABASE_INSTANCE
from reconcilers.resource import meta
from reconcilers.resource.keys import Key
from reconcilers.runtime import ownership
from tests.reconcilers.classic_provider import CRDS, TOY, Crash, World, crash
from tests.support import eventually

expect.set_options(timeout=20_000)

HELD = "example.org/final-backup"


@pytest.fixture
def tab(stack, page):
    stack.sign_in(page)
    return page


@pytest.fixture
def world(stack):
    """The toy kinds, for one test only: the stack's other tests must not see them."""
    client = stack.cluster.client
    ownership.install(client, CRDS)
    yield World(stack.cluster)
    stack.cluster.uninstall(*CRDS)


def tab_to(page, target):
    """Proves that the Tab key reaches it."""
    element = target.element_handle()
    if page.evaluate("document.activeElement === document.body"):
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")  # Skip to content
    for _ in range(150):
        if element.evaluate("one => one === document.activeElement"):
            return
        page.keyboard.press("Tab")
    raise AssertionError(f"the keyboard never reaches {target}")


def press(page, role, name):
    tab_to(page, page.get_by_role(role, name=re.compile(f"^{name}")).first)
    with page.expect_event("load"):
        page.keyboard.press("Enter")


def fill(page, label, text):
    tab_to(
        page, page.get_by_label(re.compile(rf"^\s*{label}")).and_(page.locator("input, textarea"))
    )
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(text)


def unfold(page, title):
    tab_to(page, page.locator("summary").filter(has=page.get_by_text(title, exact=True)))
    page.keyboard.press("Enter")


def test_a_claim_is_created_edited_and_deleted_and_its_hung_deletion_is_ended(stack, tab):
    client, key = stack.cluster.client, Key(stack.cluster.namespace(), "ledger")
    claims, main = POSTGRESQL_INSTANCE.kind, tab.locator("main")

    tab.goto(f"{stack.url}/new/")
    press(tab, "link", "PostgreSQLInstance")
    fill(tab, "Namespace", key.namespace)
    fill(tab, "Name required", "Ledger")
    press(tab, "button", "Review")
    expect(tab.locator('[id="id_metadata.name_error"]')).to_contain_text("RFC 1123")
    fill(tab, "Name required", key.name)
    press(tab, "button", "Review")
    expect(tab.locator("pre.diff")).to_contain_text("+  name: ledger")
    assert client.find(claims, key) is None
    press(tab, "button", "Create")
    expect(tab.locator("#states")).to_contain_text("Healthy")
    tab.go_back()
    expect(tab.locator("#editor")).to_be_visible()
    tab.go_forward()

    press(tab, "link", "PostgreSQLInstance .*ledger")
    press(tab, "link", "Edit")
    unfold(tab, "Labels and annotations")
    fill(tab, "labels", "tier=gold")
    client.patch(claims, key, {"metadata": {"annotations": {"by": "a colleague"}}})
    press(tab, "button", "Review")
    expect(tab.locator("#faults")).to_contain_text("changed after you read it")
    row = stack.find("claims/", namespace=key.namespace)
    eventually(lambda: "a colleague" in str(stack.get(f"resources/{row['id']}/")))
    press(tab, "button", "Review against the latest")
    press(tab, "button", "Apply")
    edited = client.get(claims, key)
    assert edited["metadata"]["labels"] == {"tier": "gold"}
    assert edited["metadata"]["annotations"]["by"] == "a colleague"

    database = Key("", edited["spec"]["resourceRef"]["name"])
    client.patch(DATABASE_INSTANCE.kind, database, {"metadata": {"finalizers": [FINALIZER, HELD]}})
    press(tab, "link", "PostgreSQLInstance .*ledger")
    press(tab, "link", "Delete")
    expect(main).to_contain_text("This destroys 1 external resource")
    fill(tab, "Type ledger", "ledgre")
    press(tab, "button", "Delete")
    expect(tab.locator(".error")).to_contain_text("type its name")
    assert not meta.is_deleting(client.get(claims, key))
    fill(tab, "Type ledger", "ledger")
    press(tab, "button", "Delete")

    expect(tab.locator("#states")).to_contain_text(HELD)
    press(tab, "link", "See what holds it")
    expect(tab.locator("#verdict")).to_contain_text(HELD)
    expect(tab.locator("#casualties")).to_contain_text("To be destroyed")
    press(tab, "link", "Remove a finalizer")
    tab_to(tab, tab.get_by_role("radio").first)
    tab.keyboard.press("ArrowDown")
    expect(tab.get_by_label(HELD)).to_be_checked()
    fill(tab, "Reason", "the backup job is gone")
    fill(tab, "Type", database.name)
    press(tab, "button", "Remove the finalizer")
    expect(tab.locator("#states")).to_contain_text("Gone")
    assert client.find(DATABASE_INSTANCE.kind, database) is None
    [record] = stack.get("audit/", verb="remove_finalizer", q=database.name)["results"]
    assert (record["reason"], record["outcome"]) == ("the backup job is gone", "applied")


def test_interrupted_creates_are_recovered_one_after_another(stack, tab, world):
    """The toys' loop runs here, a pass at a time, so that it can die in mid-create."""
    world.options(assigns_external_name=True)
    world.shop.assigns_names = True
    world.shop.during["create"] = crash
    made, lost = toys = world.toy(forProvider={"size": 3}), world.toy(forProvider={"size": 5})
    for toy in toys:
        with pytest.raises(Crash):
            world.run(TOY, toy)
        world.settle(TOY, toy)
    world.shop.during.clear()
    world.shop.toys["toy-0abc"] = 3
    eventually(lambda: stack.get("managed/", kind="Toy", health="failing")["count"] >= 2)

    tab.goto(f"{stack.url}/problems/")
    press(tab, "link", "Create unfinished")
    press(tab, "link", "Recover them")
    press(tab, "link", f"Recover {made.name}")
    expect(tab.locator("#clues")).to_contain_text("size: 3")
    tab_to(tab, tab.get_by_label("It exists"))
    tab.keyboard.press("Space")
    fill(tab, "External name", "toy-0abd")
    press(tab, "button", "Recover")
    world.settle(TOY, made)
    expect(tab.locator("#states")).to_contain_text("has not found toy-0abd")
    assert world.shop.toys == {"toy-0abc": 3}
    press(tab, "link", "Correct the name")
    tab_to(tab, tab.get_by_label("It exists"))
    tab.keyboard.press("Space")
    fill(tab, "External name", "toy-0abc")
    press(tab, "button", "Recover")
    world.settle(TOY, made)
    expect(tab.locator("#states")).to_contain_text("Recovered")
    assert world.shop.toys == {"toy-0abc": 3}

    # The cluster is shared, so other tests' interrupted creates may come first.
    oldest = stack.get("interrupted-creates/")["results"][0]
    expect(tab.locator("#next")).to_contain_text(f"Next: {oldest['name']}")
    press(tab, "link", r"\d+ more to recover")
    press(tab, "link", f"Recover {lost.name}")
    tab_to(tab, tab.get_by_label("It exists"))
    tab.keyboard.press("ArrowDown")
    press(tab, "button", "Recover")
    world.settle(TOY, lost)
    expect(tab.locator("#states")).to_contain_text("Recovered")
    assert sorted(world.shop.toys.values()) == [3, 5]
    eventually(lambda: meta.ADOPT not in meta.annotations(world.get(TOY, made)))


@pytest.fixture
def bound_claim(stack):
    """Its key, and its row as REST gives it."""
    client, key = stack.cluster.client, Key(stack.cluster.namespace(), "ledger")
    claims = POSTGRESQL_INSTANCE.kind
    head = {"apiVersion": claims.api_version, "kind": claims.kind, "metadata": key._asdict()}
    client.create(claims, head | {"spec": {}})
    yield key, eventually(lambda: stack.find("claims/", namespace=key.namespace, health="healthy"))
    client.delete(claims, key)


def test_every_step_of_editing_a_bound_claim_says_that_it_has_no_effect(stack, tab, bound_claim):
    _, row = bound_claim
    tab.goto(f"{stack.url}/resources/{row['id']}/")
    expect(tab.locator("#in-force")).to_have_count(0)
    press(tab, "link", "Edit")
    expect(tab.locator("#in-force")).to_contain_text("The policy in force is Delete")
    fill(tab, "engineVersion", "12")
    press(tab, "button", "Review")
    expect(tab.locator("main")).to_contain_text("The change of spec.engineVersion has no effect")
    press(tab, "button", "Apply")
    expect(tab.locator("#states")).to_contain_text("has no effect")
    press(tab, "link", "PostgreSQLInstance .*ledger")
    expect(tab.locator("#in-force")).to_contain_text("deleting this claim destroys")


def test_a_lost_database_is_made_anew_only_by_the_button(stack, tab, managed_postgres, bound_claim):
    client, claims, (key, row) = stack.cluster.client, POSTGRESQL_INSTANCE.kind, bound_claim
    instance = Key("", client.get(claims, key)["spec"]["resourceRef"]["name"])
    name = meta.external_name(client.get(DATABASE_INSTANCE.kind, instance))

    def exists():
        with managed_postgres.connect() as server:
            return server.execute("SELECT FROM pg_database WHERE datname = %s", [name]).rowcount

    with managed_postgres.connect() as server:
        server.execute(f'DROP DATABASE "{name}" WITH (FORCE)')
    wake = {"metadata": {"annotations": {meta.RECONCILE_REQUESTED: meta.timestamp()}}}
    client.patch(DATABASE_INSTANCE.kind, instance, wake)
    tab.goto(f"{stack.url}/resources/{row['id']}/")
    expect(tab.locator("#missing")).to_be_visible()
    assert not exists()

    press(tab, "link", "Create it again")
    fill(tab, "Type", instance.name)
    press(tab, "button", "Create an empty one")
    expect(tab.locator("#states")).to_contain_text("Healthy")
    assert exists()
