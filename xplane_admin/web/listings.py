"""The lists of resources. One view and one template draw them all."""

from dataclasses import dataclass

from xplane_admin.analysis.terms import Role
from xplane_admin.web.rows import BULKY


@dataclass(frozen=True)
class Column:
    key: str
    title: str
    ordering: str = ""


NAME = Column("name", "Name", "name")
KIND = Column("kind", "Kind", "kind")
HEALTH = Column("health", "Health", "tree_health")
CLUSTER = Column("cluster", "Cluster", "cluster")
NAMESPACE = Column("namespace", "Namespace", "namespace")
ROLE = Column("role", "Role", "role")
PHASE = Column("phase", "Binding")
CLASS = Column("class", "Class")
RESOURCE = Column("resource", "Resource")
CLAIM = Column("claim", "Claim")
EXTERNAL_NAME = Column("external_name", "External name", "external_name")
READY = Column("ready", "Ready")
SYNCED = Column("synced", "Synced")
PROVIDER = Column("provider", "Provider")
RECLAIM = Column("reclaim", "Reclaim policy")
LABELS = Column("labels", "Labels")
AGE = Column("age", "Age", "-created_at")


@dataclass(frozen=True)
class Listing:
    slug: str
    title: str
    noun: str
    role: Role | None
    columns: tuple[Column, ...]
    ordering: str = HEALTH.ordering
    unread: tuple[str, ...] = BULKY

    def columns_for(self, *, several_clusters: bool) -> tuple[Column, ...]:
        *rest, age = self.columns
        return (*rest, CLUSTER, age) if several_clusters else self.columns

    @property
    def route(self) -> str:
        return f"web:{self.slug}"

    @property
    def icon(self) -> str:
        return self.role or "all"


CLAIMS = Listing(
    "claims",
    "Claims",
    "claims",
    Role.CLAIM,
    (NAME, HEALTH, KIND, NAMESPACE, PHASE, CLASS, RESOURCE, AGE),
)
COMPOSITES = Listing(
    "composites",
    "Composites",
    "composite resources",
    Role.COMPOSITE,
    (NAME, HEALTH, KIND, NAMESPACE, READY, SYNCED, CLAIM, AGE),
)
MANAGED = Listing(
    "managed",
    "Managed",
    "managed resources",
    Role.MANAGED,
    (NAME, HEALTH, KIND, READY, SYNCED, CLAIM, EXTERNAL_NAME, AGE),
)
CLASSES = Listing(
    "classes",
    "Classes",
    "classes",
    Role.CLASS,
    (NAME, KIND, PROVIDER, RECLAIM, LABELS, AGE),
    ordering=NAME.ordering,
    unread=("search_text",),
)
EVERYTHING = Listing(
    "resources",
    "All resources",
    "resources",
    None,
    (NAME, HEALTH, KIND, NAMESPACE, ROLE, EXTERNAL_NAME, AGE),
)

BY_ROLE = (CLAIMS, COMPOSITES, MANAGED, CLASSES)
ALL = (*BY_ROLE, EVERYTHING)
WORKLOADS = (Role.CLAIM, Role.COMPOSITE, Role.MANAGED)


def home_of(role: str) -> Listing:
    return next((listing for listing in BY_ROLE if listing.role == role), EVERYTHING)
