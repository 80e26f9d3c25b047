"""The mirrored objects."""

import functools
from typing import ClassVar, Self

from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models import F, Func, Q
from django.db.models.fields.json import KT
from django.db.models.functions import Now
from django.db.models.lookups import IsNull

from xplane_admin.analysis.choices import Health, Role
from xplane_admin.analysis.redaction.redact import MASK
from xplane_admin.mirror.models.clusters import ROLES, Cluster, ResourceKind, cluster_is_stale, flag
from xplane_admin.mirror.models.derived import shard
from xplane_admin.mirror.models.expressions import (
    among_results,
    cause_since,
    external_name_key,
    severity,
)
from xplane_admin.mirror.models.scope import AccessScope

TIE_BREAKERS = ("name", "namespace", "kind", "id")

_LISTED = ["tree_health", "health", "cluster", "owner_namespace"]
_HIT = ~Q(problem="")
_HEALTHS = [(health.value, health.value) for health in Health]


@functools.cache
def is_stale() -> Q:
    # Subqueries, since joins would stay in every count and sort that is derived from the rows.
    clusters = Cluster.objects.filter(cluster_is_stale()).values("name")
    unsynced = (
        "EXISTS(SELECT FROM mirror_resourcekind k WHERE k.id = %(expressions)s AND NOT synced)"
    )
    kind_is_unsynced = Func("resource_kind", template=unsynced, output_field=models.BooleanField())
    return among_results("cluster", clusters) | Q(kind_is_unsynced)


class ResourceQuerySet(models.QuerySet["Resource"]):
    _access_scope: AccessScope | None = None

    def within(self, scope: AccessScope) -> Self:
        """Records the user's access scope for graphs, problems and filters. Filters no rows."""
        rows = self.all()
        rows._access_scope = scope
        return rows

    def _clone(self) -> Self:
        rows: Self = super()._clone()  # type: ignore[misc]
        rows._access_scope = self._access_scope
        return rows

    def with_staleness(self) -> Self:
        return self.annotate(stale=flag(is_stale()))


class Resource(models.Model):
    """One redacted object of any kind, with a column for all that pages filter or sort by."""

    id = models.UUIDField(primary_key=True)
    cluster = models.ForeignKey(Cluster, models.CASCADE, related_name="resources")
    resource_kind = models.ForeignKey(ResourceKind, models.CASCADE, related_name="resources")
    api_version = models.TextField()
    group = models.TextField(blank=True)
    kind = models.TextField()
    namespace = models.TextField(blank=True)
    name = models.TextField()
    uid = models.TextField()
    resource_version = models.TextField()
    role = models.TextField(choices=ROLES)
    external_name = models.TextField(blank=True)
    labels = models.JSONField(default=dict)
    conditions = models.JSONField(default=list)
    health = models.TextField(choices=_HEALTHS)
    tree_health = models.TextField(choices=_HEALTHS)
    binding = models.JSONField(null=True, help_text="{phase, claim, resource, class}")
    cause = models.JSONField(null=True, help_text="{resource, code, message, remedy, since}")
    cause_text = models.TextField(blank=True, db_default="", help_text="Lower case, for search.")
    since = models.DateTimeField(null=True, help_text="When its own trouble began.")
    problem = models.TextField(
        blank=True, db_default="", help_text="The group of its own fault, or of one it waits for."
    )
    problem_since = models.DateTimeField(null=True)
    is_transient = models.BooleanField(db_default=False, help_text="A problem only if it lasts.")
    fault = models.JSONField(
        null=True, help_text="{code, health, message, pattern, remedy}, if it is at fault itself."
    )
    drifting = models.BooleanField(
        db_default=False, help_text="It, or a managed resource in its tree, has drifted."
    )
    top_id = models.UUIDField(null=True, help_text="The claim or composite at its tree's top.")
    external_key = models.TextField(
        blank=True, db_default="", help_text="Equal for one external name of one kind."
    )
    external_place = models.JSONField(null=True, help_text="What tells such namesakes apart.")
    owner_namespace = models.TextField(blank=True)
    parent_id = models.UUIDField(null=True, help_text="What binds or composes it, as both confirm.")
    facts = models.JSONField(default=dict, help_text="What roll-ups need to know of the object.")
    analysis = models.TextField(
        blank=True, help_text="A digest of the code and CRD it was read by."
    )
    search_text = models.TextField(blank=True, help_text="Lower case, for `contains`.")
    object = models.JSONField()
    created_at = models.DateTimeField(null=True)
    mirrored_at = models.DateTimeField(db_default=Now())

    objects = ResourceQuerySet.as_manager()
    stale: bool  # set by with_staleness()

    class Meta:
        indexes = [
            # The usual lists. Each index alone is enough to find a page's ids.
            models.Index(fields=TIE_BREAKERS, include=["role", *_LISTED], name="resource_name"),
            models.Index(fields=["role", *TIE_BREAKERS], include=_LISTED, name="resource_role"),
            models.Index(
                fields=["kind", "name", "namespace", "id"],
                include=["role", *_LISTED],
                name="resource_kind",
            ),
            models.Index(
                severity("tree_health"),
                *map(F, TIE_BREAKERS),
                include=["role", *_LISTED],
                name="resource_worst_first",
            ),
            models.Index(
                fields=["owner_namespace", "role"],
                opclasses=["text_pattern_ops", "text_ops"],  # for a grant such as `team-*`
                include=[*TIE_BREAKERS, "tree_health", "health", "cluster", "created_at"],
                name="resource_owner",
            ),
            models.Index(fields=["created_at"], name="resource_created"),
            models.Index(external_name_key(), F("name"), F("role"), name="resource_external_name"),
            models.Index(
                cause_since(), condition=Q(IsNull(cause_since(), False)), name="resource_since"
            ),
            models.Index(fields=["uid"]),
            models.Index(fields=["namespace", "role"], name="resource_namespace"),
            models.Index(fields=["top_id", "owner_namespace", "cluster"], name="resource_top"),
            models.Index(fields=["parent_id"]),
            # Only rows that have a problem are in these four.
            models.Index("problem", "cluster", shard(), condition=_HIT, name="resource_problem"),
            models.Index(
                fields=["problem", "problem_since", "name", "id"],
                condition=_HIT,
                name="resource_problem_oldest",
            ),
            models.Index(
                fields=["owner_namespace", "problem"],
                opclasses=["text_pattern_ops", "text_ops"],
                condition=_HIT,
                name="resource_problem_owner",
            ),
            models.Index(
                fields=["problem_since"],
                include=["problem", "cluster"],
                condition=_HIT & Q(is_transient=True),
                name="resource_transient",
            ),
            models.Index(fields=["role"], condition=Q(drifting=True), name="resource_drifting"),
            models.Index(
                fields=["role"], condition=Q(facts__has_key="creating"), name="resource_creating"
            ),
            models.Index(fields=["external_key"]),
            models.Index(KT("facts__controller"), name="resource_controller"),
            GinIndex(F("facts__owners"), name="resource_owners"),
            GinIndex(fields=["cause_text"], opclasses=["gin_trgm_ops"], name="resource_cause"),
            GinIndex(fields=["labels"], name="resource_labels"),
            GinIndex(fields=["search_text"], opclasses=["gin_trgm_ops"], name="resource_search"),
        ]

    def __str__(self) -> str:
        place = f"{self.namespace}/" if self.namespace else ""
        return f"{self.kind} {place}{self.name}"

    @property
    def composition_resource_name(self) -> str:
        """The resource's name in the Composition that composed it, or nothing."""
        name: str = self.facts.get("part", "")
        return "" if name == MASK else name  # a Secret's annotations are not kept


class _OfRole(models.Manager[Resource]):
    def __init__(self, role: Role) -> None:
        super().__init__()
        self._role = role

    def get_queryset(self) -> ResourceQuerySet:
        return ResourceQuerySet(self.model, using=self._db).filter(role=self._role)


class Claim(Resource):
    objects: ClassVar[_OfRole] = _OfRole(Role.CLAIM)

    class Meta:
        proxy = True


class ResourceClass(Resource):
    objects: ClassVar[_OfRole] = _OfRole(Role.CLASS)

    class Meta:
        proxy = True


class ManagedResource(Resource):
    objects: ClassVar[_OfRole] = _OfRole(Role.MANAGED)

    class Meta:
        proxy = True


class Composite(Resource):
    objects: ClassVar[_OfRole] = _OfRole(Role.COMPOSITE)

    class Meta:
        proxy = True
