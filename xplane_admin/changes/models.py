"""What must be remembered between a preview and its confirmation."""

from django.conf import settings
from django.db import models


class ShownDeletion(models.Model):
    """The deletion preview of one object that a user last read over REST."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    uid = models.TextField(help_text="The object's.")
    base = models.TextField(help_text="The digest of the consequences that were shown.")
    shown_at = models.DateTimeField(auto_now=True, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "uid"], name="shown_deletion")]

    def __str__(self) -> str:
        return f"{self.uid} {self.base}"
