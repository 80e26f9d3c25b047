import pytest

from reconcilers.resource.keys import Key
from tests.api.factories import client_of
from tests.changes.kinds import CRDS, KINDS
from tests.mirror import rows
from xplane_admin.access.models import Grant, User
from xplane_admin.audit.models import Record


@pytest.fixture(autouse=True)
def changes_on(settings):
    settings.XPLANE_ALLOW_ACTIONS = True


@pytest.fixture
def person(db):
    def make(role, namespace=""):
        user = User.objects.create_user(f"{role}-{namespace}-{User.objects.count()}")
        Grant.objects.create(user=user, role=role, namespace=namespace)
        return user

    return make


@pytest.fixture(scope="session")
def installed(cluster):
    cluster.install(*CRDS)


class World:
    """The real API server, a namespace in it, and a mirror that the test brings up to date."""

    def __init__(self, cluster, person):
        self.cluster, self.client = cluster, cluster.client
        self.namespace = cluster.namespace()
        self.mirror = rows.Mirror(cluster.context, CRDS, cluster.client.server)
        self.admin = client_of(person("admin"))
        self.team = client_of(person("operator", self.namespace))

    def create(self, obj):
        return self.see(self.client.create(KINDS[obj["kind"]], obj))

    def live(self, obj):
        return self.client.find(KINDS[obj["kind"]], Key.of(obj))

    def patch(self, obj, patch):
        return self.client.patch(KINDS[obj["kind"]], Key.of(obj), patch)

    def set_status(self, obj, status):
        return self.client.update_status(KINDS[obj["kind"]], self.live(obj) | {"status": status})

    def see(self, obj):
        """Mirrors the object as it is now, and returns it."""
        obj = self.live(obj)
        self.mirror.put(obj)
        row = self.mirror.row(obj)
        row.resource_version = obj["metadata"]["resourceVersion"]
        row.save()
        return obj

    def url(self, obj, route):
        return f"/api/v1/resources/{self.mirror.id(obj)}/{route}/"

    def submit(self, api, manifest, **options):
        return api.post("/api/v1/manifests/", manifest, "application/yaml", query_params=options)

    def audit(self):
        return list(Record.objects.order_by("id").values_list("verb", "outcome"))


@pytest.fixture
def world(installed, configured_cluster, person):
    return World(configured_cluster, person)
