import csv
import io

from tests.api.factories import client_of
from tests.mirror import rows
from tests.support import packages
from tests.support.packages import composition, digest, installed
from xplane_admin.access.models import Grant, User
from xplane_admin.mirror.models import Cluster

AWS = "xpkg.example.org/acme/provider-aws"
URL = "/api/v1/packages/"


def listed(api, *columns, **filters):
    found = api.get(URL, filters).json()["results"]
    return {row["name"]: tuple(row[column] for column in columns) for row in found}


def test_versions_are_compared_across_registries_and_names(api):
    old = f"{AWS}:v1.9.0"
    packages.mirror("a").put(
        *installed("newest", "localhost:5000/copies/acme/provider-aws:1.10.0"),
        *installed("old", old),
        *installed("candidate", f"{AWS}:v1.10.0-rc.1"),
        *installed("trial", f"{AWS}:v2.0.0-rc.1"),
        *installed("upgrading", f"{AWS}:v1.2.0", wanted=f"{AWS}:v3.0.0"),
        *installed("starting", None, wanted=f"{AWS}:v4.0.0"),
        *installed("known-digest", f"{AWS}@sha256:{digest(old)}"),
        *installed("other-digest", f"{AWS}@sha256:{'f' * 64}"),
        *installed("pinned", f"{AWS}:v1.10.0@sha256:{'e' * 64}"),
        *installed("moving", f"{AWS}:v9"),
        *installed("namesake", "xpkg.example.org/others/provider-aws:v0.1.0"),
    )
    packages.mirror("b").put(*installed("unseen", f"{AWS}:v1.10.0"))
    Cluster.objects.filter(name="b").update(error="it is down")
    assert listed(api, "version", "wanted", "state") == {
        "newest": ("1.10.0", "", "newest"),
        "old": ("v1.9.0", "", "behind"),
        "candidate": ("v1.10.0-rc.1", "", "behind"),
        "trial": ("v2.0.0-rc.1", "", "prerelease"),
        "upgrading": ("v1.2.0", "v3.0.0", "behind"),
        "starting": ("", "v4.0.0", "unknown"),
        "known-digest": ("v1.9.0", "", "behind"),
        "other-digest": ("sha256:ffffffffffff", "", "unknown"),
        "pinned": ("v1.10.0", "", "newest"),
        "moving": ("v9", "", "unknown"),
        "namesake": ("v0.1.0", "", "newest"),
        "unseen": ("v1.10.0", "", "stale"),
    }
    exported = b"".join(api.get(URL, {"format": "csv", "state": "behind"}).streaming_content)
    names = [row["name"] for row in csv.DictReader(io.StringIO(exported.decode("utf-8-sig")))]
    assert names == ["candidate", "known-digest", "old", "upgrading"]
    assert api.get(URL, {"cluster": "c"}).status_code == 400


def test_a_package_counts_and_lists_what_depends_on_it(api):
    mirror = packages.mirror("a")
    mirror.put(
        *installed("aws", f"{AWS}:v1.0.0"),
        *installed("idle", "acme/provider-gcp:v1.0.0"),
        *installed("platform", "acme/platform:v1.0.0", type="Configuration"),
        *installed("always", "acme/function-a:v1.0.0", type="Function"),
        *installed("sometimes", "acme/function-b:v1.0.0", type="Function"),
        *(composition("small", "always"), composition("large", "always", "sometimes")),
        *(rows.bucket(name) for name in "abc"),
        *(rows.composite(name) for name in "ab"),
    )
    packages.mirror("b").put(rows.bucket("elsewhere"))
    assert listed(api, "dependents", "dependents_exact") == {
        "aws": (3, True),
        "idle": (0, True),
        "platform": (2, True),
        "always": (2, True),
        "sometimes": (2, False),
    }
    for id, number in listed(api, "id", "dependents").values():
        assert api.get("/api/v1/resources/", {"package": id}).json()["count"] == number

    mirror.put(*installed("aws", f"{AWS}:v1.0.0", wanted=f"{AWS}:v1.1.0", healthy=False))
    assert listed(api, "wanted", "health", q="aws") == {"aws": ("v1.1.0", "failing")}


def test_what_the_mirror_cannot_list_is_not_counted_as_nothing(api):
    mirror = packages.mirror("a")
    mirror.put(
        *installed("aws", f"{AWS}:v1.0.0"),
        *installed("idle", "acme/provider-gcp:v1.0.0"),
        *installed("step", "acme/function-a:v1.0.0", type="Function"),
        rows.composite("a"),
    )
    for kind, name in (("Bucket", "aws"), ("Composition", "step")):
        mirror.fail(kind, "it is forbidden", forbidden=True)
        counts = dict.fromkeys(("aws", "idle", "step"), (0, True)) | {name: (None, False)}
        assert listed(api, "dependents", "dependents_exact") == counts
        mirror.fail(kind, "")
    Cluster.objects.update(error="it is down")
    assert set(listed(api, "dependents", "stale").values()) == {(0, True)}


def test_a_user_compares_only_the_clusters_that_they_see_whole(db):
    for name, version in (("a", "v1.0.0"), ("b", "v2.0.0")):
        packages.mirror(name).put(*installed(name, f"{AWS}:{version}"))
    user = User.objects.create_user("viewer")
    Grant.objects.create(user=user, role="viewer", cluster="a")
    Grant.objects.create(user=user, role="viewer", cluster="b", namespace="team-a")
    assert listed(client_of(user), "newest", "state") == {"a": ("v1.0.0", "newest")}
