"""Reads users, groups and grants, and says who may manage them."""

import hashlib

from django.contrib.auth.models import Group
from django.core.exceptions import ValidationError
from django.db.models import Case, Exists, OuterRef, Q, QuerySet, Value, When

from xplane_admin.access import rights
from xplane_admin.access.models import Grant, Level, User
from xplane_admin.access.rights import AnyUser
from xplane_admin.mirror.models import Cluster, Resource, patterns


def version(row: User | Group) -> str:
    """A digest of the fields that an edit could overwrite, used to detect conflicting edits."""
    if isinstance(row, User):
        state = row.is_active, sorted(group.pk for group in row.groups.all())
    else:
        state = is_from_provider(row), sorted(user.pk for user in row.user_set.all())
    return hashlib.sha256(repr(state).encode()).hexdigest()[:16]


def is_from_provider(group: Group) -> bool:
    return hasattr(group, "provider")


def manages_grants(user: AnyUser) -> bool:
    return bool(rights.of(user).at_least(Level.ADMIN))


def manages_people(user: AnyUser) -> bool:
    return rights.of(user).allows(Level.ADMIN)


def grants(admin: AnyUser) -> QuerySet[Grant]:
    """The grants that lie wholly within the clusters and namespaces that the user administers."""
    held = rights.of(admin)
    if held.allows(Level.ADMIN):
        return annotated_grants(Q())
    every = Grant.objects.values_list("id", "cluster", "namespace")
    within = [id for id, *place in every if held.contains(Level.ADMIN, *place)]
    return annotated_grants(Q(id__in=within))


def grants_of(user: User) -> QuerySet[Grant]:
    return annotated_grants(Q(user=user) | Q(group__in=user.groups.all()))


def users() -> QuerySet[User]:
    return User.objects.select_related("identity").prefetch_related("groups").order_by("username")


def groups() -> QuerySet[Group]:
    return (
        Group.objects.select_related("provider", "declared")
        .prefetch_related("user_set")
        .order_by("name")
    )


def global_admins() -> QuerySet[User]:
    whole = Grant.objects.filter(role=Level.ADMIN, cluster="", namespace="")
    granted = Q(is_superuser=True) | Q(grants__in=whole) | Q(groups__grants__in=whole)
    return User.objects.filter(granted, is_active=True).distinct()


def user_named(name: str, field: str = "user") -> User:
    if found := User.objects.filter(username=User.normalize_username(name)).first():
        return found
    raise ValidationError({field: f"There is no user named {name!r}."})


def group_named(name: str, field: str = "group") -> Group:
    if found := Group.objects.filter(name=name).first():
        return found
    raise ValidationError({field: f"There is no group named {name!r}."})


def annotated_grants(which: Q) -> QuerySet[Grant]:
    """The matching grants, sorted, each annotated with `unmatched`."""
    names = Cluster.objects.values_list("name", flat=True)
    asked = Grant.objects.filter(which).exclude(cluster="").values_list("cluster", flat=True)
    unknown = [one for one in set(asked) if not any(patterns.matches(one, name) for name in names)]
    owned = Resource.objects.filter(owner_namespace=OuterRef("namespace"))
    here = owned.filter(cluster=OuterRef("cluster"))
    unmatched = Case(
        When(cluster__in=unknown, then=Value("cluster")),
        # A pattern for namespaces is meant for later ones too, and looking for one reads every row.
        When(Q(namespace="") | Q(namespace__endswith="*"), then=Value("")),
        When((Q(cluster="") | Q(cluster__endswith="*")) & Exists(owned), then=Value("")),
        When(Exists(here), then=Value("")),
        default=Value("namespace"),
    )
    found = Grant.objects.filter(which).select_related("user", "group__provider")
    return found.annotate(unmatched=unmatched).order_by(  # type: ignore[no-redef]
        "cluster", "namespace", "group__name", "user__username", "role"
    )
