"""Stored problems. These rows outlive a rebuild, so none has a foreign key into the mirror."""

import uuid
from datetime import timedelta

from django.contrib.postgres.fields import ArrayField
from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.db.models import Q
from django.db.models.functions import Now

import xplane_admin.problems.notifications.models  # noqa: F401 (they belong to this app)

REOPEN_WITHIN = timedelta(minutes=15)
"""A problem that comes back this soon after it resolved is the same occurrence."""


class State(models.TextChoices):
    OPEN = "open"
    ACKNOWLEDGED = "acknowledged"
    SILENCED = "silenced"
    RESOLVED = "resolved"


class EventType(models.TextChoices):
    OPENED = "opened"
    REOPENED = "reopened"
    RESOLVED = "resolved"
    ACKNOWLEDGED = "acknowledged"
    UNACKNOWLEDGED = "unacknowledged"


class Occurrence(models.Model):
    """One period in which a problem was open, for any team."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    problem = models.TextField(db_index=True, help_text="The problem's id, of 16 hex digits.")
    aliases = ArrayField(models.TextField(), default=list, help_text="Its ids under older rules.")
    code = models.TextField(blank=True)
    failure = models.TextField(blank=True, help_text="The id of its entry in the catalogue.")
    kinds = ArrayField(models.TextField(), default=list, help_text="The kinds at fault.")
    snapshot = models.JSONField(
        null=True, encoder=DjangoJSONEncoder, help_text="As a reader of everything last saw it."
    )
    opened_at = models.DateTimeField()
    resolved_at = models.DateTimeField(null=True, db_index=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["problem"], condition=Q(resolved_at=None), name="occurrence_open_once"
            )
        ]

    def __str__(self) -> str:
        return f"{self.code} {self.problem}"


class ProblemShare(models.Model):
    """The part of an occurrence that one namespace of one cluster owns, or that its platform does.

    A team that is hit again long after its share resolved gets another row.
    """

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    occurrence = models.ForeignKey(Occurrence, models.CASCADE, related_name="shares")
    cluster = models.TextField(blank=True, help_text="Empty for a conflict between clusters.")
    owner_namespace = models.TextField(blank=True, db_index=True)
    count = models.PositiveIntegerField(default=0, help_text="As its team counts its resources.")
    at_fault = models.PositiveIntegerField(default=0, help_text="Without those that only wait.")
    kinds = ArrayField(models.TextField(), default=list, help_text="Of the resources in `count`.")
    snapshot = models.JSONField(
        null=True, encoder=DjangoJSONEncoder, help_text="The problem as its team last saw it."
    )
    opened_at = models.DateTimeField()
    stored_at = models.DateTimeField(help_text="When the evaluator first saw it.")
    recovered_at = models.DateTimeField(null=True, help_text="When its last member left.")
    resolved_at = models.DateTimeField(null=True, db_index=True)
    acknowledged_at = models.DateTimeField(null=True)
    acknowledged_by = models.TextField(blank=True)
    note = models.TextField(blank=True, help_text="Of the acknowledgement.")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["occurrence", "cluster", "owner_namespace"],
                condition=Q(resolved_at=None),
                name="share_open_once",
            )
        ]

    def __str__(self) -> str:
        return f"{self.cluster}/{self.owner_namespace}"


class ProblemMember(models.Model):
    """A resource that a share hit. The row names the resource in full, in order to outlive it."""

    share = models.ForeignKey(ProblemShare, models.CASCADE, related_name="members", db_index=False)
    resource_id = models.UUIDField()
    top_id = models.UUIDField(null=True, help_text="The claim or composite at its tree's top.")
    cluster = models.TextField()
    owner_namespace = models.TextField(blank=True)
    group = models.TextField(blank=True)
    kind = models.TextField()
    namespace = models.TextField(blank=True)
    name = models.TextField()
    is_at_fault = models.BooleanField(help_text="It counts in the whole problem.")
    counts_in_share = models.BooleanField(help_text="It counts for its team.")
    joined_at = models.DateTimeField()
    left_at = models.DateTimeField(null=True, db_index=True)
    shard = models.SmallIntegerField(db_default=64, help_text="The `shard()` of its row.")

    # These tell a change of the rules from a change of the error.
    problem = models.TextField(help_text="The id that the mirror gave it.")
    analysis = models.TextField(blank=True)
    resource_version = models.TextField(blank=True)
    message = models.TextField(blank=True, help_text="Its own error. Empty if it only waits.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["share", "resource_id"], name="member_once")]
        indexes = [
            models.Index(fields=["resource_id"], name="member_resource"),
            models.Index(fields=["top_id"], name="member_top"),
            models.Index(
                fields=["problem", "cluster", "shard"],
                condition=Q(left_at=None),
                name="member_present",
            ),
        ]

    def __str__(self) -> str:
        place = f"{self.namespace}/" if self.namespace else ""
        return f"{self.kind} {place}{self.name}"


class ProblemEvent(models.Model):
    """Something that happened to a share."""

    share = models.ForeignKey(ProblemShare, models.CASCADE, related_name="events")
    type = models.TextField(choices=EventType.choices)
    at = models.DateTimeField(db_index=True)
    username = models.TextField(blank=True)
    note = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.type


class Silence(models.Model):
    """Keeps the problems that match from paging anybody. An empty matcher matches anything."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    code = models.TextField(blank=True)
    failure = models.TextField(blank=True)
    problem = models.TextField(blank=True)
    cluster = models.TextField(blank=True)
    kind = models.TextField(blank=True)
    namespace = models.TextField(blank=True)
    places = models.JSONField(
        help_text="[[cluster, namespace]] where its author was an operator. Never shown, since"
        " these can name several teams."
    )
    reason = models.TextField()
    username = models.TextField()
    created_at = models.DateTimeField(db_default=Now())
    until = models.DateTimeField(db_index=True)
    ended_by = models.TextField(blank=True, help_text="Who ended it early.")

    class Meta:
        ordering = ["-until", "id"]

    def __str__(self) -> str:
        return ", ".join(f"{name}={value}" for name, value in self.matchers.items())

    @property
    def matchers(self) -> dict[str, str]:
        """The matchers that are set."""
        names = ("code", "failure", "problem", "cluster", "kind", "namespace")
        return {name: getattr(self, name) for name in names if getattr(self, name)}


class PendingCondition(models.Model):
    """Something that matters only once it has lasted, such as a stale cluster."""

    key = models.TextField(primary_key=True)
    since = models.DateTimeField()
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.key


class Evaluation(models.Model):
    """The evaluator's last run. There is at most one row."""

    id = models.PositiveSmallIntegerField(primary_key=True, default=1)
    role = models.TextField(blank=True, help_text="Where it runs: `worker` or `web`.")
    ran_at = models.DateTimeField()
    compared_at = models.DateTimeField(null=True, help_text="When it last compared the members.")
    digest = models.TextField(blank=True, help_text="Of what that comparison started from.")
    memberships = models.JSONField(
        null=True, help_text="{problem: {cluster: version}} of the rows that the members match."
    )
    shards = models.JSONField(
        null=True,
        help_text="{problem: {cluster: {shard: version}}}, where a cluster has many rows.",
    )
    pruned_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"{self.role} at {self.ran_at}"
