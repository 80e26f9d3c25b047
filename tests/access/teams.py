"""Two teams on one platform. All that is the other team's has `CANARY` in it."""

from datetime import timedelta

from django.db.models.functions import Now
from django.test import Client

from reconcilers.resource import meta
from tests.analysis import schemas
from tests.mirror import rows
from xplane_admin.access.models import Grant, User
from xplane_admin.mirror.models import Cluster

CANARY = "canary"
OURS, THEIRS = "shop", f"{CANARY}-team"
UNRESOLVED = rows.failing("cannot resolve references: mg.Spec.ForProvider.NextID: not resolved")

CRDS = [
    *rows.CRDS,
    *schemas.CORE,
    schemas.managed("Link", nextId="Reference to a Link to populate nextId."),
    rows.crd("Stack", "spec.crossplane.resourceRefs", namespaced=True, categories=["composite"]),
    rows.crd("Local", "spec.forProvider", namespaced=True, categories=["managed"]),
]


def cluster(name="test"):
    mirror = rows.Mirror(name, CRDS)
    mirror.put(rows.make("ProviderConfig", "default"), rows.provider(), rows.secret())
    # However slow the test, its rows do not turn stale.
    Cluster.objects.update(heartbeat_at=Now() + timedelta(hours=1))
    return mirror


def app(name, namespace, *children):
    claim, composite = rows.bind(rows.app_claim(name, namespace), rows.composite(f"{name}-x"))
    return claim, *rows.compose(composite, *children)


def bucket(name, error="", external=""):
    obj = rows.bucket(name, rows.failing(error) if error else rows.READY)
    obj["metadata"]["annotations"] = {meta.EXTERNAL_NAME: external or name}
    return obj


def link(name, conditions=rows.READY, **fields):
    return rows.make("Link", name, "", conditions, forProvider=fields)


def usage(name, of, by):
    def end(obj):
        return {**rows.ref(obj), "resourceRef": {"name": obj["metadata"]["name"]}}

    return rows.make(
        "ClusterUsage", name, "", rows.READY, group=schemas.PROTECTION, of=end(of), by=end(by)
    )


def member(name, role="viewer", namespace=OURS, cluster="test"):
    user = User.objects.create_user(name)
    Grant.objects.create(user=user, role=role, cluster=cluster, namespace=namespace)
    return user


def browser_of(user):
    """A session, which serves for pages and REST alike."""
    client = Client()
    client.force_login(user)
    return client
