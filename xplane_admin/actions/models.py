"""What users asked for, and what came of it. This outlives the mirror and the users themselves."""

import uuid

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.db.models.functions import Now

from reconcilers.resource.keys import Key, Kind

MAX_REASON = 1000


class Verb(models.TextChoices):
    RECONCILE = "reconcile"


class State(models.TextChoices):
    PENDING = "pending"  # no worker has picked it up yet
    RUNNING = "running"
    DONE = "done"


class Outcome(models.TextChoices):
    PENDING = "pending"
    ACKNOWLEDGED = "acknowledged"
    ACTIVITY_SEEN = "activity_seen"
    UNCONFIRMED = "unconfirmed"
    APPLIED = "applied"
    SKIPPED = "skipped"
    FAILED = "failed"


class Action(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    verb = models.TextField(choices=Verb.choices)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    username = models.TextField()
    reason = models.TextField(blank=True)
    resource_id = models.UUIDField(null=True, db_index=True, help_text="What it was asked of.")
    tree = models.BooleanField(default=False)
    state = models.TextField(choices=State.choices, default=State.PENDING)
    created_at = models.DateTimeField(db_default=Now(), db_index=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-created_at", "id"]
        indexes = [models.Index(fields=["state"], condition=~Q(state="done"), name="action_open")]

    def __str__(self) -> str:
        return f"{self.verb} by {self.username}"


class ActionTarget(models.Model):
    """One object of an action, named in full so that the work needs nothing from the mirror."""

    action = models.ForeignKey(Action, models.CASCADE, related_name="targets")
    position = models.PositiveIntegerField()
    resource_id = models.UUIDField(db_index=True)
    cluster = models.TextField()
    server = models.TextField(help_text="Where the cluster was when the action was planned.")
    group = models.TextField(blank=True)
    version = models.TextField()
    kind = models.TextField()
    plural = models.TextField()
    namespace = models.TextField(blank=True)
    name = models.TextField()
    uid = models.TextField()
    owner_namespace = models.TextField(blank=True)
    ours = models.BooleanField(help_text="We installed its CRD, so its controller will answer.")

    outcome = models.TextField(choices=Outcome.choices, default=Outcome.PENDING)
    detail = models.TextField(blank=True)
    before = models.JSONField(null=True, help_text="What later looks are compared with.")
    due_at = models.DateTimeField(db_default=Now(), help_text="Its next step, or its lease's end.")
    started_at = models.DateTimeField(null=True)
    sent_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["position"]
        indexes = [
            models.Index(fields=["due_at"], condition=Q(outcome="pending"), name="target_due")
        ]

    def __str__(self) -> str:
        return f"{self.kind} {self.key}"

    @property
    def key(self) -> Key:
        return Key(self.namespace, self.name)

    @property
    def api_kind(self) -> Kind:
        return Kind(self.group, self.version, self.kind, self.plural, bool(self.namespace))
