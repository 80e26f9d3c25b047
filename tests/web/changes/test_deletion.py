"""What the pages about a deletion offer, and that a phone shows all that they warn of."""

from django.test import Client
from playwright.sync_api import expect

from reconcilers.resource import meta
from tests.mirror import rows
from tests.web.reading import Part, text, url
from xplane_admin.access import credentials
from xplane_admin.access.models import Grant, User
from xplane_admin.mirror.models import Resource


def tree(*buckets):
    claim, composite = rows.bind(rows.app_claim("shop"), rows.composite("shop-7xk2p"))
    return claim, *rows.compose(composite, *buckets)


def deleting(obj):
    obj["metadata"] |= {"deletionTimestamp": meta.timestamp(), "finalizers": ["example.org/x"]}
    return obj


def test_the_deletion_page_of_a_paused_resource_leads_an_operator_to_resume(
    mirror, client, settings
):
    settings.XPLANE_ALLOW_ACTIONS = True
    bucket = rows.bucket("assets")
    bucket["metadata"]["annotations"] = {meta.PAUSED: "true"}
    objects = [deleting(obj) for obj in tree(bucket)]
    mirror.put(*objects)
    for obj in (objects[0], bucket):
        [_, resume] = Part(client.get(f"{url(mirror, obj)}deletion/"), "paused").links
        offer = client.get(resume)
        assert offer.status_code == 200
        assert "Resume" in text(offer)
        assert url(mirror, bucket) in Part(offer).links

    viewer = Client()
    viewer.force_login(user := User.objects.create_user("viewer"))
    Grant.objects.create(user=user, role="viewer", namespace="team-a")
    assert resume not in Part(viewer.get(f"{url(mirror, bucket)}deletion/")).links


def test_a_deletion_has_not_finished_because_a_namesake_once_went(mirror, client):
    def refresh():
        return client.get(f"{url(mirror, first)}deletion/", headers={"X-Live": "1"}).status_code

    mirror.put(first := deleting(rows.bucket("assets")))
    mirror.delete(first)
    assert refresh() == 204
    mirror.put(deleting(rows.bucket("assets")))
    Resource.objects.filter(name="assets").delete()  # as a rebuild of the mirror does
    assert refresh() == 404


def test_going_back_to_a_form_of_a_deleted_resource_says_that_it_is_deleted(mirror, client):
    mirror.put(bucket := rows.bucket("assets"))
    mirror.delete(bucket)
    stranger = Client()
    stranger.force_login(user := User.objects.create_user("stranger"))
    Grant.objects.create(user=user, role="operator", namespace="team-b")
    for form in ("delete", "deletion", "finalizers", "edit", "recreate"):
        address = f"{url(mirror, bucket)}{form}/"
        assert "assets has been deleted" in client.get(address, follow=True).text
        assert stranger.get(address).status_code == 404


def test_nothing_is_said_to_be_destroyed_that_was_never_created(mirror, client, settings):
    settings.XPLANE_ALLOW_ACTIONS = True
    mirror.put(bucket := rows.bucket("assets", rows.failing("connect failed: no credentials")))
    page = client.get(f"{url(mirror, bucket)}delete/")
    assert "No external resource that is known here is destroyed" in text(page, "verdict")
    assert "Never created" in text(page, "casualties")


def test_a_phone_shows_every_fate_without_scrolling_sideways(
    live_server, page, transactional_db, settings
):
    settings.XPLANE_ALLOW_ACTIONS = True
    long = rows.bucket("shop-7xk2p-assets-of-the-storefront-in-every-region")
    long["metadata"]["annotations"] = {meta.EXTERNAL_NAME: "arn:aws:s3:::" + "storefront" * 6}
    objects = tree(long, rows.bucket("logs", deletionPolicy="Orphan"))
    (mirror := rows.Mirror()).put(*objects)
    page.set_viewport_size({"width": 390, "height": 1600})
    page.goto(live_server.url + credentials.create_link(User.objects.create_superuser("admin")))
    page.goto(f"{live_server.url}{url(mirror, objects[0])}delete/")
    for words in ("To be deleted", "To be destroyed", "To be orphaned", "deletionPolicy is Orphan"):
        expect(page.locator("#casualties").get_by_text(words).last).to_be_in_viewport(ratio=1)
