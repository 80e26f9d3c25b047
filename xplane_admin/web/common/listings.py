"""Declares each list of resources and its columns. One view and one template draw all lists."""

from dataclasses import dataclass

from django.db.models import Expression, TextField, Value
from django.db.models.fields.json import KT
from django.db.models.functions import Coalesce, Concat

from xplane_admin.analysis.choices import Role
from xplane_admin.web.common.rows import BULKY


@dataclass(frozen=True)
class ListColumn:
    key: str
    title: str
    ordering: str = ""
    value: Expression | None = None  # for a cell that only quotes the object


def _first_set(*paths: str) -> Expression:
    """SQL for the first of these fields that is set, so that the whole object is not fetched."""
    found = (KT(f"object__{path.replace('.', '__')}") for path in paths)
    return Coalesce(*found, Value(""), output_field=TextField())


def _joined(first: str, second: str) -> Expression:
    return Concat(_first_set(first), Value(" "), _first_set(second), output_field=TextField())


NAME = ListColumn("name", "Name", "name")
KIND = ListColumn("kind", "Kind", "kind")
HEALTH = ListColumn("health", "Health", "tree_health")
CLUSTER = ListColumn("cluster", "Cluster", "cluster")
NAMESPACE = ListColumn("namespace", "Namespace", "namespace")
GROUP = ListColumn("group", "API group", "group")
USERS = ListColumn("users", "Used by")
PHASE = ListColumn("phase", "Binding")
CLASS = ListColumn("class", "Class")
RESOURCE = ListColumn("resource", "Resource")
OWNER = ListColumn("owner", "Owner")
EXTERNAL_NAME = ListColumn("external_name", "External name", "external_name")
READY = ListColumn("ready", "Ready")
SYNCED = ListColumn("synced", "Synced")
PROVIDER = ListColumn("provider", "Provider")
RECLAIM = ListColumn("reclaim", "Reclaim policy")
LABELS = ListColumn("labels", "Labels")
AGE = ListColumn("age", "Age", "-created_at")


@dataclass(frozen=True)
class Listing:
    """One list page: its route, title, role and columns."""

    slug: str
    title: str
    noun: str
    role: Role | None
    columns: tuple[ListColumn, ...]
    ordering: str = HEALTH.ordering
    deferred: tuple[str, ...] = BULKY

    def columns_for(self, *, several_clusters: bool, classes: bool) -> tuple[ListColumn, ...]:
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
    deferred=("search_text",),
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
        ListColumn("image", "Image", value=_first_set("spec.package", "spec.image")),
        ListColumn(
            "current",
            "Revision, or its state",
            value=_first_set("status.currentRevision", "spec.desiredState"),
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
        ListColumn("composes", "Composes", value=_first_set("spec.compositeTypeRef.kind")),
        ListColumn("mode", "Mode", value=_first_set("spec.mode")),
        ListColumn("revision", "Revision", value=_first_set("spec.revision")),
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
        ListColumn("defines", "Defines", value=_first_set("spec.names.kind")),
        ListColumn("offers", "Claim kind", value=_first_set("spec.claimNames.kind")),
        ListColumn("scope", "Scope", value=_first_set("spec.scope")),
        ListColumn("state", "State", value=_first_set("spec.state")),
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
        ListColumn("credentials", "Credentials", value=_first_set("spec.credentials.source")),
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
        ListColumn(
            "protects", "Protects", value=_joined("spec.of.kind", "spec.of.resourceRef.name")
        ),
        ListColumn("user", "Needed by", value=_joined("spec.by.kind", "spec.by.resourceRef.name")),
        ListColumn("reason", "Reason", value=_first_set("spec.reason")),
        AGE,
    ),
)

# For tables within other pages.
RELATED = Listing("related", "", "", None, (NAME, HEALTH, KIND, OWNER, AGE))
AT_FAULT = Listing("related", "", "", None, (NAME, HEALTH, KIND, OWNER, ListColumn("since", "For")))
NAMESAKES = Listing("related", "", "", None, (NAME, EXTERNAL_NAME, KIND, OWNER, AGE))

RESOURCES = (CLAIMS, COMPOSITES, MANAGED, CLASSES, EVERYTHING)
PLATFORM = (PACKAGES, COMPOSITIONS, DEFINITIONS, PROVIDER_CONFIGS, USAGES)
ALL = (*RESOURCES, *PLATFORM)
MENU = {"Resources": RESOURCES, "Platform": PLATFORM}
WORKLOADS = (Role.CLAIM, Role.COMPOSITE, Role.MANAGED)


def home_of(role: str) -> Listing:
    """The list that shows resources of this role."""
    return next((listing for listing in ALL if listing.role == role), EVERYTHING)
