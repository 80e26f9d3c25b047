"""What a user may see and do. Pages, REST and metrics all start from these querysets.

Superusers see and do everything, and everybody else nothing.
"""

from typing import TypeAlias, TypeVar

from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.models import AnonymousUser
from django.db.models import QuerySet

from xplane_admin.access.models import User
from xplane_admin.mirror.models import (
    Change,
    Cluster,
    ClusterQuerySet,
    ConditionChange,
    Event,
    Resource,
    ResourceKind,
    ResourceKindQuerySet,
    ResourceQuerySet,
)
from xplane_admin.mirror.timeline import Timeline

Visitor: TypeAlias = AbstractBaseUser | AnonymousUser
_Rows = TypeVar("_Rows", bound=QuerySet)  # type: ignore[type-arg]

NO_ACCESS = "Your account has no access to any cluster. Only superusers can use this console."


def has_access(user: Visitor) -> bool:
    """Whether there is anything at all that the user may see."""
    return isinstance(user, User) and user.is_active and user.is_superuser


def may_act(user: Visitor, resource: Resource) -> bool:
    return has_access(user)


def restrict(user: Visitor, rows: _Rows) -> _Rows:
    return rows if has_access(user) else rows.none()


def resources(user: Visitor) -> ResourceQuerySet:
    return restrict(user, Resource.objects.all())


def events(user: Visitor) -> QuerySet[Event]:
    return restrict(user, Event.objects.all())


def history(user: Visitor) -> QuerySet[ConditionChange]:
    return restrict(user, ConditionChange.objects.all())


def timeline(user: Visitor) -> Timeline:
    return Timeline(events(user), history(user), restrict(user, Change.objects.all()))


def kinds(user: Visitor) -> ResourceKindQuerySet:
    """Those that are mirrored, or should be. A cluster's `not_checked` tells of the others."""
    return restrict(user, ResourceKind.objects.filter(skipped=""))


def clusters(user: Visitor) -> ClusterQuerySet:
    return restrict(user, Cluster.objects.all())
