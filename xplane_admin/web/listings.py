"""The lists of resources. One view and one template draw them all."""

from dataclasses import dataclass

from django.db.models import Expression, TextField, Value
from django.db.models.fields.json import KT
from django.db.models.functions import Coalesce, Concat

from xplane_admin.analysis.terms import Role
from xplane_admin.web.rows import BULKY


@dataclass(frozen=True)
class Column:
    key: str
    title: str
    ordering: str = ""
    value: Expression | None = None  # for a cell that only quotes the object


def _stated(*paths: str) -> Expression:
    """The first of these fields that is set. Reading it in SQL leaves a large object unfetched."""
    found = (KT(f"object__{path.replace('.', '__')}") for path in paths)
    return Coalesce(*found, Value(""), output_field=TextField())


def _joined(first: str, second: str) -> Expression:
    return Concat(_stated(first), Value(" "), _stated(second), output_field=TextField())


NAME = Column("name", "Name", "name")
KIND = Column("kind", "Kind", "kind")
HEALTH = Column("health", "Health", "tree_health")
CLUSTER = Column("cluster", "Cluster", "cluster")
NAMESPACE = Column("namespace", "Namespace", "namespace")
GROUP = Column("group", "API group", "group")
USERS = Column("users", "Used by")
PHASE = Column("phase", "Binding")
CLASS = Column("class", "Class")
RESOURCE = Column("resource", "Resource")
OWNER = Column("owner", "Owner")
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

    def columns_for(self, *, several_clusters: bool, classes: bool) -> tuple[Column, ...]:
        *rest, age = (column for column in self.columns if classes or column != CLASS)
        return (*rest, CLUSTER, age) if several_clusters else (*rest, age)

    @property
    def route(self) -> str:
        return f"web:{self.slug}"

    @property
    def heading(self) -> str:
        return next(heading for heading, entries in MENU.items() if self in entries)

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
    (NAME, HEALTH, KIND, NAMESPACE, READY, SYNCED, OWNER, AGE),
)
MANAGED = Listing(
    "managed",
    "Managed",
    "managed resources",
    Role.MANAGED,
    (NAME, HEALTH, KIND, READY, SYNCED, OWNER, EXTERNAL_NAME, AGE),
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
    (NAME, HEALTH, KIND, NAMESPACE, OWNER, EXTERNAL_NAME, AGE),
)
PACKAGES = Listing(
    "packages",
    "Packages",
    "providers, functions and configurations",
    Role.PACKAGE,
    (
        NAME,
        HEALTH,
        KIND,
        Column("image", "Image", value=_stated("spec.package", "spec.image")),
        Column(
            "current",
            "Revision, or its state",
            value=_stated("status.currentRevision", "spec.desiredState"),
        ),
        AGE,
    ),
)
COMPOSITIONS = Listing(
    "compositions",
    "Compositions",
    "compositions and their revisions",
    Role.COMPOSITION,
    (
        NAME,
        HEALTH,
        KIND,
        Column("composes", "Composes", value=_stated("spec.compositeTypeRef.kind")),
        Column("mode", "Mode", value=_stated("spec.mode")),
        Column("revision", "Revision", value=_stated("spec.revision")),
        USERS,
        AGE,
    ),
)
DEFINITIONS = Listing(
    "definitions",
    "Definitions",
    "definitions",
    Role.DEFINITION,
    (
        NAME,
        HEALTH,
        KIND,
        Column("defines", "Defines", value=_stated("spec.names.kind")),
        Column("offers", "Claim kind", value=_stated("spec.claimNames.kind")),
        Column("scope", "Scope", value=_stated("spec.scope")),
        Column("state", "State", value=_stated("spec.state")),
        AGE,
    ),
)
PROVIDER_CONFIGS = Listing(
    "provider-configs",
    "Provider configs",
    "provider configs",
    Role.PROVIDER_CONFIG,
    (
        NAME,
        HEALTH,
        KIND,
        GROUP,
        NAMESPACE,
        Column("credentials", "Credentials", value=_stated("spec.credentials.source")),
        USERS,
        AGE,
    ),
)
USAGES = Listing(
    "usages",
    "Usages",
    "usages",
    Role.USAGE,
    (
        NAME,
        HEALTH,
        NAMESPACE,
        Column("protects", "Protects", value=_joined("spec.of.kind", "spec.of.resourceRef.name")),
        Column("user", "Needed by", value=_joined("spec.by.kind", "spec.by.resourceRef.name")),
        Column("reason", "Reason", value=_stated("spec.reason")),
        AGE,
    ),
)

# For tables within other pages.
RELATED = Listing("related", "", "", None, (NAME, HEALTH, KIND, OWNER, AGE))
AT_FAULT = Listing("related", "", "", None, (NAME, HEALTH, KIND, OWNER, Column("since", "For")))
NAMESAKES = Listing("related", "", "", None, (NAME, EXTERNAL_NAME, KIND, OWNER, AGE))

RESOURCES = (CLAIMS, COMPOSITES, MANAGED, CLASSES, EVERYTHING)
PLATFORM = (PACKAGES, COMPOSITIONS, DEFINITIONS, PROVIDER_CONFIGS, USAGES)
ALL = (*RESOURCES, *PLATFORM)
MENU = {"Resources": RESOURCES, "Platform": PLATFORM}
WORKLOADS = (Role.CLAIM, Role.COMPOSITE, Role.MANAGED)


def home_of(role: str) -> Listing:
    return next((listing for listing in ALL if listing.role == role), EVERYTHING)
