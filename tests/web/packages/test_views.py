from tests.support import packages
from xplane_admin.mirror.models import Cluster


def test_a_fleet_with_a_stale_cluster_is_not_called_up_to_date(client):
    for name in ("dev", "prod"):
        packages.mirror(name).put(*packages.installed("aws", "acme/provider-aws:v1.0.0"))
    assert "All on the newest" in client.get("/versions/").text
    Cluster.objects.filter(name="prod").update(error="it is down")
    page = client.get("/versions/").text
    assert ("All on the newest" in page, "1 stale" in page) == (False, True)
    assert (
        client.get("/versions/", {"package": "acme/provider-aws"}).text.count("</svg>Newest") == 1
    )
    assert client.get("/versions/", {"state": "old"}).status_code == 400


def test_a_package_whose_dependents_cannot_be_counted_does_not_look_unused(client):
    mirror = packages.mirror("prod")
    mirror.put(*packages.installed("aws", "acme/provider-aws:v1.0.0"))
    assert ">0</td>" in client.get("/versions/").text
    mirror.fail("Bucket", "it is forbidden", forbidden=True)
    assert ">Unknown</td>" in client.get("/versions/").text
