"""Who holds which role, and where."""

from django.contrib.auth.models import Group
from django.db import models
from django.db.models import Q
from django.db.models.functions import Now

from xplane_admin.access.models.users import User


class Level(models.TextChoices):
    """The roles, weakest first. Each role includes the roles before it."""

    VIEWER = "viewer"
    OPERATOR = "operator"
    ADMIN = "admin"

    def covers(self, other: "Level") -> bool:
        return list(Level).index(self) >= list(Level).index(other)


class Grant(models.Model):
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="grants")
    group = models.ForeignKey(Group, models.CASCADE, null=True, related_name="grants")
    role = models.TextField(choices=Level.choices)
    cluster = models.TextField(blank=True, help_text="Empty for every cluster.")
    namespace = models.TextField(
        blank=True, help_text="Empty for every namespace, and for what belongs to none."
    )
    declared = models.BooleanField(
        db_default=False, default=False, help_text="Whether the access file has it."
    )
    created_at = models.DateTimeField(db_default=Now())

    unmatched: str  # set by `queries`: "cluster" or "namespace" if the mirror has nothing there

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(user__isnull=True) ^ Q(group__isnull=True), name="grant_one_holder"
            ),
            models.UniqueConstraint(
                fields=["user", "group", "role", "cluster", "namespace"],
                nulls_distinct=False,
                name="grant_once",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.role} in {self.place}"

    @property
    def place(self) -> str:
        return f"{self.namespace or 'every namespace'} of {self.cluster or 'every cluster'}"

    @property
    def holder(self) -> str:
        return f"user {self.user}" if self.user else f"group {self.group}"

    @property
    def warning(self) -> str:
        """Why the grant matches nothing, or "". Namespaces themselves are not mirrored."""
        if self.unmatched == "cluster":
            how = "that matches" if self.cluster.endswith("*") else "named"
            return f"This console has no cluster {how} {self.cluster!r}. Check the spelling."
        if self.unmatched == "namespace":
            return (
                f"This console has seen nothing in a namespace named {self.namespace!r}."
                " Check the spelling, unless it is new or empty."
            )
        return ""
