"""What happened to objects. History cannot be rebuilt, so it has no foreign key to the mirror."""

from django.db import models
from django.db.models.functions import Now

from xplane_admin.analysis.choices import Health
from xplane_admin.analysis.objects.history import EntryType

NO_FAULT = {
    "Creating": Health.PROGRESSING,
    "Deleting": Health.DELETING,
    "Ongoing": Health.PROGRESSING,
    "ReconcilePaused": Health.PAUSED,
    "Waiting": Health.PROGRESSING,
}
"""Reasons for which a condition is False in the ordinary course of things."""

IS_FAILURE = models.Q(status="False") & ~models.Q(reason__in=list(NO_FAULT))
IS_EDIT = models.Q(
    type__in=[EntryType.SPEC.value, EntryType.REVISION.value, EntryType.SECRET.value]
)


class _About(models.Model):
    """An entry about one object. The entry names the object in full, in order to outlive it."""

    cluster = models.TextField()
    resource_id = models.UUIDField()
    resource_uid = models.TextField(blank=True)
    kind = models.TextField(blank=True, db_default="")
    namespace = models.TextField(blank=True, db_default="")
    name = models.TextField(blank=True, db_default="")
    owner_namespace = models.TextField(blank=True)

    class Meta:
        abstract = True


class Event(_About):
    """A Kubernetes event. Clusters forget these, so a rebuild of the mirror must keep them."""

    id = models.UUIDField(primary_key=True, help_text="Derived from the cluster and its uid.")
    type = models.TextField()
    reason = models.TextField(blank=True)
    message = models.TextField(blank=True)
    is_withheld = models.BooleanField(
        db_default=False, help_text="Its message is masked until its object has been read."
    )
    source = models.TextField(blank=True)
    count = models.PositiveIntegerField(default=1)
    first_seen = models.DateTimeField()
    last_seen = models.DateTimeField(db_index=True)

    class Meta:
        indexes = [
            models.Index(fields=["resource_id", "-last_seen"]),
            models.Index(fields=["owner_namespace", "last_seen"], name="event_owner"),
        ]

    def __str__(self) -> str:
        return f"{self.reason}: {self.message}"


class ConditionChange(_About):
    """A condition took a new status, reason or message.

    A row with a `count` above 1 stands for repeats of one change. Its `id`, `message`, `at` and
    `recorded_at` are those of the latest.
    """

    type = models.TextField()
    status = models.TextField()
    reason = models.TextField(blank=True)
    message = models.TextField(blank=True)
    at = models.DateTimeField(db_index=True)
    recorded_at = models.DateTimeField(db_default=Now(), db_index=True)
    count = models.IntegerField(db_default=1)
    first_at = models.DateTimeField(null=True, help_text="Null while `count` is 1.")
    follows = models.TextField(
        blank=True, db_default="", help_text="The status before, if the change is a repeat."
    )

    class Meta:
        indexes = [
            models.Index(fields=["resource_id", "-at"]),
            models.Index(fields=["owner_namespace", "at"], name="condition_owner"),
            # The timeline's chart reads nothing else.
            models.Index(
                fields=["at"],
                include=["first_at", "count", "cluster", "owner_namespace"],
                condition=IS_FAILURE,
                name="condition_failure",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.type}={self.status} ({self.reason})"


class Change(_About):
    """An object was created or deleted, was edited, or got a new revision."""

    type = models.TextField()
    message = models.TextField(blank=True)
    manager = models.TextField(blank=True, db_default="", help_text="The field manager, if known.")
    changed_fields = models.JSONField(null=True, help_text="[{path, old, new, redacted, cut}]")
    by_controller = models.BooleanField(
        db_default=False, help_text="Late initialisation, a resolved reference or bookkeeping."
    )
    at = models.DateTimeField(db_index=True)
    recorded_at = models.DateTimeField(db_default=Now(), db_index=True)

    class Meta:
        indexes = [
            models.Index(fields=["resource_id", "-at"]),
            models.Index(fields=["owner_namespace", "at"], name="change_owner"),
            # Rollouts are made of these. Most other changes are creations.
            models.Index(fields=["at"], condition=IS_EDIT, name="change_edit"),
        ]

    def __str__(self) -> str:
        return f"{self.type}: {self.message}"


class Baseline(models.Model):
    """The last recorded state of an object, which its next version is compared with.

    A `Resource` cannot serve, because a rebuild drops it. History entries cannot, because they are
    pruned.
    """

    id = models.UUIDField(primary_key=True, help_text="The resource's.")
    cluster = models.TextField()
    group = models.TextField(blank=True)
    kind = models.TextField()
    namespace = models.TextField(blank=True)
    name = models.TextField()
    uid = models.TextField()
    state = models.JSONField()
    on_demand = models.BooleanField(db_default=False, help_text="Mirrored only while referred to.")
    released_at = models.DateTimeField(
        null=True, db_index=True, help_text="When it stopped being mirrored, though not deleted."
    )

    class Meta:
        indexes = [models.Index(fields=["cluster", "group", "kind"])]

    def __str__(self) -> str:
        return f"{self.kind} {self.name}"
