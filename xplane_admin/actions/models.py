"""Actions and their targets. The rows outlive the mirror's rows and the users who made them."""

import uuid

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.db.models.functions import Now

from reconcilers.resource.keys import Key, Kind

DEFAULT_RATE = 600
MAX_RATE = 6000


class Verb(models.TextChoices):
    RECONCILE = "reconcile"
    PAUSE = "pause"
    RESUME = "resume"


class ActionState(models.TextChoices):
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


class SkipCode(models.TextChoices):
    """The reasons for a skip that other code depends on. `detail` is only for people to read."""

    ALREADY_PAUSED = "already_paused"  # see `overlapping_pauses`
    PAUSED_BEFORE = "paused_before"  # an undo of a pause that was skipped as ALREADY_PAUSED
    NOT_PAUSED = "not_paused"
    PAUSED = "paused"  # a paused object would ignore a reconcile request
    GONE = "gone"


class Recovery(models.TextChoices):
    """Whether a target became healthy after the action, whatever the action's outcome was."""

    NONE = "none"  # the action was a pause, or nothing was sent
    PENDING = "pending"
    RECOVERED = "recovered"
    HEALTHY = "healthy"  # and was not known to be unhealthy before
    PAUSED_BELOW = "paused_below"  # healthy, but something else paused a resource below it
    NOT_RECOVERED = "not_recovered"
    DELETED = "deleted"  # as when its deletion was waiting for a resume
    UNKNOWN = "unknown"  # it is no longer mirrored, or the mirror is stale


class Action(models.Model):
    """One request by a user to reconcile, pause or resume one or more objects."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    verb = models.TextField(choices=Verb.choices)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    username = models.TextField()
    reason = models.TextField(blank=True)
    resource_id = models.UUIDField(null=True, db_index=True, help_text="What it was asked of.")
    tree = models.BooleanField(default=False)
    filter = models.JSONField(null=True, help_text="The list filters that chose its targets.")
    problem_code = models.TextField(blank=True, help_text="Of its problem group, which may end.")
    choice = models.TextField(blank=True, help_text="A digest of how its targets were chosen.")
    after = models.ForeignKey("self", models.SET_NULL, null=True, related_name="sequels")
    undoes = models.ForeignKey("self", models.PROTECT, null=True, related_name="undos")
    rate = models.PositiveIntegerField(default=DEFAULT_RATE, help_text="Targets a minute.")
    remaining = models.PositiveIntegerField(default=0, help_text="What its limit left out.")
    idempotency_key = models.TextField(blank=True)
    fingerprint = models.TextField(blank=True, help_text="Of the request that came with the key.")

    state = models.TextField(choices=ActionState.choices, default=ActionState.PENDING)
    stage = models.PositiveIntegerField(default=0, help_text="Targets of later stages wait.")
    next_turn_at = models.DateTimeField(db_default=Now(), help_text="When its rate allows more.")
    cancelled_at = models.DateTimeField(null=True)
    cancelled_by = models.TextField(blank=True)
    created_at = models.DateTimeField(db_default=Now(), db_index=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-created_at", "id"]
        indexes = [models.Index(fields=["state"], condition=~Q(state="done"), name="action_open")]
        constraints = [
            models.UniqueConstraint(
                fields=["user", "idempotency_key"],
                condition=~Q(idempotency_key=""),
                name="action_once",
            )
        ]

    def __str__(self) -> str:
        return f"{self.verb} by {self.username}"


class ActionTarget(models.Model):
    """One object of an action, named in full so that a worker needs nothing from the mirror."""

    action = models.ForeignKey(Action, models.CASCADE, related_name="targets", db_index=False)
    record_id = models.BigIntegerField(null=True, help_text="Its audit record.")
    position = models.PositiveIntegerField()
    stage = models.PositiveIntegerField(default=0)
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
    health_before = models.TextField(blank=True, help_text="Its tree's. Empty if that was stale.")
    waiting = models.JSONField(null=True, help_text="What a confirmed resume may let go ahead.")

    outcome = models.TextField(choices=Outcome.choices, default=Outcome.PENDING)
    detail = models.TextField(blank=True)
    skip_code = models.TextField(choices=SkipCode.choices, blank=True, default="")
    recovery = models.TextField(choices=Recovery.choices, default=Recovery.NONE)
    seen_version = models.TextField(blank=True, help_text="The last resourceVersion that was read.")
    attempts = models.PositiveIntegerField(default=0, help_text="Steps begun that may write.")
    turn_at = models.DateTimeField(null=True, help_text="When it got a turn that is still unused.")
    before = models.JSONField(null=True, help_text="What later looks are compared with.")
    due_at = models.DateTimeField(db_default=Now(), help_text="Its next step, or its lease's end.")
    failing_since = models.DateTimeField(null=True, help_text="When its retries began.")
    sent_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["position"]
        indexes = [
            models.Index(fields=["due_at"], condition=Q(outcome="pending"), name="target_due"),
            models.Index(
                fields=["action", "stage"], condition=Q(outcome="pending"), name="target_open"
            ),
            models.Index(
                fields=["finished_at"], condition=Q(recovery="pending"), name="target_watched"
            ),
            # Answers both who may see an action and its counts, without reading the table.
            models.Index(
                fields=["action", "cluster", "owner_namespace", "outcome", "recovery"],
                name="target_counts",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.kind} {self.key}"

    def skip(self, detail: str, code: str = "") -> None:
        self.outcome, self.detail, self.skip_code = Outcome.SKIPPED, detail, code

    @property
    def deleting(self) -> bool:
        """Whether the preview of a resume found that the object is waiting to be deleted."""
        return bool(self.waiting and self.waiting["deleting"])

    @property
    def key(self) -> Key:
        return Key(self.namespace, self.name)

    @property
    def api_kind(self) -> Kind:
        return Kind(self.group, self.version, self.kind, self.plural, bool(self.namespace))
