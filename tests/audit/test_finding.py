"""Finding a record again, and reading what it was about."""

import pytest
from playwright.sync_api import expect

from tests.access.teams import browser_of, member
from tests.api.factories import client_of, row
from tests.web.reading import Part, text
from xplane_admin.access import tokens
from xplane_admin.access.models import User
from xplane_admin.audit import trail
from xplane_admin.audit.models import Record


def did(user, name, namespace="shop", kind="App"):
    subject = trail.AuditSubject(kind, name, "prod", namespace=namespace, owner_namespace=namespace)
    trail.note(user, "pause", subject, "applied")


def names(client, **query):
    return [one["name"] for one in client.get("/api/v1/audit/", query).json()["results"]]


def test_a_search_finds_a_name_as_the_list_prints_it(api, admin):
    did(admin, "orders")
    did(admin, "orders-2", "payments")
    did(admin, "default", "", "Config")

    assert names(api, q="shop/orders") == names(api, q="app SHOP/ord") == ["orders"]
    assert names(api, q="Config default") == ["default"]


def test_the_namespace_filter_finds_refusals_that_name_the_namespace(api, admin):
    grant = {"user": "lead", "role": "admin", "cluster": "test", "namespace": "payments"}
    lead = client_of(member("lead", "admin"))
    assert lead.post("/api/v1/grants/", grant, "application/json").status_code == 403
    viewer = browser_of(member("viewer"))
    viewer.post("/api/v1/grants/", grant, "application/json")
    viewer.post("/access/grants/", grant)
    did(admin, "platform", "")

    assert names(api, namespace="payments") == ["", "", "user lead"]
    assert names(api, namespace="-") == ["platform"]
    assert "payments" in text(browser_of(admin).get("/audit/"), "filter-namespace")


def test_a_refused_pause_names_its_target_to_those_alone_who_may_see_it(api, admin, actions_on):
    orders = row("orders", "claim", namespace="payments", owner_namespace="payments")
    outsider, newcomer = member("outsider", "operator"), User.objects.create_user("newcomer")
    for user in (outsider, newcomer):
        client_of(user).generic("POST", f"/api/v1/resources/{orders.id}/pause/")

    assert names(api, verb="pause", namespace="payments", q="payments/orders") == ["orders"] * 2
    assert text(browser_of(admin).get("/audit/")).count("Pause Claim payments/orders") == 2
    assert api.get("/api/v1/audit/csv/").getvalue().count(b'"payments","orders"') == 2
    theirs = browser_of(outsider)
    assert (names(theirs), names(theirs, q="orders"), names(theirs, name="orders")) == (
        [""],
        [],
        [],
    )
    assert "orders" not in theirs.get("/audit/").text


def test_a_refusal_has_the_verb_of_what_was_tried_and_says_why(admin):
    secret = tokens.issue(admin, admin, "reader", read_only=True)[1]
    viewer = browser_of(member("viewer"))
    viewer.post("/access/grants/1/revoke/")
    viewer.delete("/api/v1/users/1/")
    viewer.post("/api/v1/groups/", headers={"Authorization": f"Bearer {secret}"})

    refused = Record.objects.filter(outcome="refused").order_by("id")
    assert [(one.verb, one.kind) for one in refused] == [
        ("revoke", "Grant"),
        ("delete", "User"),
        ("create", "Group"),
    ]
    assert refused[0].detail.endswith("Only an admin may manage grants.")


def test_every_filter_of_a_link_shows_and_survives_another_filter(admin, live_server, page):
    did(admin, "orders")
    did(admin, "default", "", "Config")
    cookie = browser_of(admin).cookies["sessionid"]
    page.context.add_cookies([{"name": cookie.key, "value": cookie.value, "url": live_server.url}])
    query = "since=2020-01-31T08:00:00Z&until=2999-01-01T02:00:30%2B02:00&kind=App"

    page.goto(f"{live_server.url}/audit/?{query}")
    expect(page.get_by_label("Since")).to_have_value("2020-01-31T08:00")
    expect(page.get_by_label("Until")).to_have_value("2999-01-01T00:00:30")
    page.get_by_label("Outcome").select_option("applied")
    page.wait_for_url("**outcome=applied*")
    assert "since=2020-01-31T08" in page.url
    page.get_by_role("link", name="Kind: App").click()
    expect(page.locator("#records")).to_contain_text("Config default")
    page.get_by_label("Until").fill("2021-01-01T00:00")
    expect(page.get_by_text("Nothing fits these filters")).to_be_visible()


def test_a_time_with_microseconds_is_one_that_an_input_can_show(admin):
    page = browser_of(admin).get("/audit/?since=2020-01-31T08:00:00.123456Z")

    [(_, field)] = Part(page, "filter-since").elements
    assert field["value"] == "2020-01-31T08:00:00.123"


@pytest.mark.parametrize("form", ["application/json", "multipart/form-data"])
def test_a_refusal_is_recorded_even_if_its_body_cannot_be_read(db, form):
    answer = client_of(member("viewer")).generic("POST", "/api/v1/grants/", "[{", form)

    assert (answer.status_code, Record.objects.get().verb) == (403, "grant")
