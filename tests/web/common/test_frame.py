"""The frame around every page, in Chromium: what it says when access ends, and how it fits."""

import pytest
from django.contrib.auth.models import Group
from playwright.sync_api import expect

from tests.access import teams
from tests.api.factories import actions_on  # noqa: F401
from tests.mirror import rows
from xplane_admin.access import credentials
from xplane_admin.access.models import Grant, User
from xplane_admin.actions import services
from xplane_admin.actions.models import Verb
from xplane_admin.actions.requests import ActionRequest

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.usefixtures("actions_on")]


@pytest.fixture
def mirror():
    return teams.cluster()


@pytest.fixture
def visit(live_server, page, client):
    def visit(user, path, width=1280, height=800):
        page.set_viewport_size({"width": width, "height": height})
        page.goto(live_server.url + credentials.create_link(user))
        page.goto(live_server.url + path)

    yield visit
    page.goto("about:blank")  # or a refresh races with the emptying of the database


@pytest.fixture
def admin(client):
    return User.objects.get(username="admin")


def test_an_open_page_says_why_it_may_no_longer_update(page, visit, mirror, admin):
    claim = rows.claim("orders", teams.OURS)
    mirror.put(claim)
    action = services.start(admin, ActionRequest(Verb.PAUSE, mirror.id(claim)))
    ann = teams.member("ann")
    visit(ann, f"/actions/{action.id}/")
    outage, targets = page.locator(".outage:visible"), page.locator("#targets")

    ann.grants.update(namespace="another")
    expect(outage).to_contain_text("no longer available to you", timeout=20_000)
    expect(targets).to_be_hidden()

    ann.grants.all().delete()
    expect(outage).to_contain_text("You no longer have access", timeout=20_000)
    expect(targets).to_be_hidden()

    Grant.objects.create(user=ann, role="viewer", namespace=teams.OURS)
    expect(targets).to_be_visible(timeout=20_000)
    expect(outage).to_have_count(0)

    User.objects.filter(id=ann.id).update(is_active=False)
    expect(outage).to_contain_text("account was disabled", timeout=20_000)


def test_a_button_pressed_after_the_session_ended_says_so(page, visit, mirror, admin):
    claim = rows.claim("orders")
    mirror.put(claim)
    visit(admin, f"/resources/{mirror.id(claim)}/")
    page.clock.install()
    page.clock.pause_at("2100-01-01")
    page.context.clear_cookies(name="sessionid")

    page.locator("#reconcile button").dispatch_event("click")

    expect(page.locator("#post-failure")).to_contain_text("session has ended")


def test_a_laptop_shows_whole_kinds_and_the_account(page, visit, mirror, admin):
    kinds = ("DatabaseInstance", "SecurityGroupIngressRule")
    mirror.put(*(rows.crd(kind, "spec.forProvider", categories=["managed"]) for kind in kinds))
    mirror.put(*(rows.make(kind, "n" * 200, "", rows.failing("no " * 200)) for kind in kinds))
    cut = "all => all.filter(one => one.scrollWidth > one.clientWidth).map(one => one.innerText)"

    for path, height in (("/managed/", 800), ("/resources/", 500)):
        visit(admin, path, height=height)
        assert page.eval_on_selector_all("td.col-kind .clip, .scroller", cut) == []
        expect(page.get_by_label("Sign out")).to_be_in_viewport(ratio=1)
        expect(page.get_by_title("Your account")).to_be_in_viewport(ratio=1)


def test_a_phone_offers_every_section_and_keeps_a_tag_whole(page, visit, mirror, admin):
    group = Group.objects.create(name="platform")
    Grant.objects.create(group=group, role="operator", cluster="test", namespace="payments")
    visit(admin, "/", width=390)

    page.get_by_role("button", name="Menu").click(timeout=2000)
    for link in page.locator(".nav a").all():
        expect(link).to_be_in_viewport(ratio=1)
    page.get_by_role("link", name="Access").click()

    page.goto(page.url.split("/access/")[0] + "/access/grants/")
    assert page.locator("#grants .tag", has_text="Group").bounding_box()["height"] < 30


def test_a_phone_shows_a_grant_with_its_warning_and_its_button(page, visit, mirror, admin):
    group = Group.objects.create(name="storefront-developers")
    Grant.objects.create(group=group, role="operator", namespace="shoop")
    visit(admin, "/access/grants/", width=390)
    for words in ("no such namespace", "Revoke"):
        expect(page.locator("#grants td").get_by_text(words)).to_be_in_viewport(ratio=1)
