"""What a user may see. Pages, REST and metrics all start from these querysets."""

from django.db.models import Q, QuerySet

from xplane_admin.access import rights
from xplane_admin.access.models import Level
from xplane_admin.access.rights import Visitor
from xplane_admin.audit.models import Record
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

NO_ACCESS = "Your account has no access to any cluster. Ask an admin of this console for a grant."


def has_access(user: Visitor) -> bool:
    """Whether there is anything at all that the user may see."""
    return bool(rights.of(user).scopes)


def owned(user: Visitor, level: Level = Level.VIEWER) -> Q:
    """For any table with the columns `cluster` and `owner_namespace`."""
    return rights.of(user).rows(level)


def resources(user: Visitor, level: Level = Level.VIEWER) -> ResourceQuerySet:
    return Resource.objects.filter(owned(user, level))


def events(user: Visitor) -> QuerySet[Event]:
    return Event.objects.filter(owned(user))


def history(user: Visitor) -> QuerySet[ConditionChange]:
    return ConditionChange.objects.filter(owned(user))


def timeline(user: Visitor) -> Timeline:
    return Timeline(events(user), history(user), Change.objects.filter(owned(user)))


def audit(user: Visitor) -> QuerySet[Record]:
    """What was done to the objects that they can see, and all that they did themselves."""
    seen = owned(user)
    # An empty Q matches everything, yet adds nothing to an OR.
    return Record.objects.filter(seen and seen | Q(user_id=user.pk or 0))


def kinds(user: Visitor) -> ResourceKindQuerySet:
    """Those that are mirrored, or should be. A cluster's `not_checked` tells of the others."""
    return ResourceKind.objects.filter(_in_clusters(user, "cluster"), skipped="")


def clusters(user: Visitor) -> ClusterQuerySet:
    return Cluster.objects.filter(_in_clusters(user, "name"))


def _in_clusters(user: Visitor, column: str) -> Q:
    names = {scope.cluster for scope in rights.of(user).scopes}
    return Q() if "" in names else Q(**{f"{column}__in": names})
