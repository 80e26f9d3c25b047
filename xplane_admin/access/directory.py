"""Changes to users, groups and grants, for pages, REST and the command alike.

Each is recorded in its own transaction. Bad input raises `ValidationError` by field, and what the
actor may not do raises `RefusedError`.
"""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from http import HTTPStatus

from django.contrib.auth import password_validation
from django.contrib.auth.models import Group
from django.core.exceptions import ValidationError
from django.db import connection, transaction
from django.db.models import Q, QuerySet

from xplane_admin.access import rights
from xplane_admin.access.models import Grant, Identity, Level, User
from xplane_admin.access.rights import Rights, Scope, Visitor
from xplane_admin.audit import trail
from xplane_admin.audit.models import APPLIED
from xplane_admin.audit.trail import Actor, RefusedError, Subject
from xplane_admin.mirror import scope

COMMAND = trail.Nobody("(command)")
"""Whoever can run a command already has the database."""

MAX_CLUSTER = 253
ONLY_ADMINS = "Only an admin may manage grants."
ONLY_GLOBAL_ADMINS = "Only an admin of every cluster and namespace may manage users and groups."
_LAST_ADMIN = "That would leave no active admin of every cluster. Make another one first."
_LOCK = "SELECT pg_advisory_xact_lock(hashtext('xplane-admin'), hashtext('access'))"


def manages_grants(user: Visitor) -> bool:
    return bool(rights.of(user).at_least(Level.ADMIN))


def manages_people(user: Visitor) -> bool:
    return rights.of(user).allows(Level.ADMIN)


def grants(admin: Visitor) -> QuerySet[Grant]:
    """Those that lie wholly within what the user is an admin of."""
    return _in_order(rights.of(admin).rows(Level.ADMIN, namespace="namespace"))


def grants_of(user: User) -> QuerySet[Grant]:
    return _in_order(Q(user=user) | Q(group__in=user.groups.all()))


def users() -> QuerySet[User]:
    return User.objects.select_related("identity").prefetch_related("groups").order_by("username")


def groups() -> QuerySet[Group]:
    return Group.objects.prefetch_related("user_set").order_by("name")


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


def add_user(
    actor: Actor, username: str, *, password: str = "", groups: Collection[str] = ()
) -> User:
    """Without a password, the user needs a sign-in link or a token."""
    with _change(actor, "create", Subject("User", username)) as done:
        user = User(username=User.normalize_username(username))
        user.set_unusable_password()
        user.full_clean()
        user.save()
        done += _set_password(user, password) + _set_groups(user, groups)
    return user


def note_superuser(user: User) -> None:
    """For the commands that make one."""
    detail = "A superuser, and so an admin of everything."
    trail.note(COMMAND, "create", Subject("User", user.username), APPLIED, detail)


def change_user(
    actor: Actor,
    user: User,
    *,
    active: bool | None = None,
    password: str = "",
    groups: Collection[str] | None = None,
) -> None:
    with _change(actor, "edit", Subject("User", user.username)) as done:
        if active is not None and active != user.is_active:
            user.is_active = active
            user.save(update_fields=["is_active"])
            done.append("Enabled." if active else "Disabled.")
        done += _set_password(user, password)
        if groups is not None:
            done += _set_groups(user, groups)


def remove_user(actor: Actor, user: User) -> None:
    with _change(actor, "delete", Subject("User", user.username)) as done:
        done += [f"Was {held}." for held in user.grants.all()]
        User.objects.filter(pk=user.pk).delete()


def add_group(actor: Actor, name: str, *, members: Collection[str] = ()) -> Group:
    with _change(actor, "create", Subject("Group", name)) as done:
        group = Group(name=name)
        group.full_clean()
        group.save()
        done += _set_members(group, members)
    return group


def change_group(actor: Actor, group: Group, *, members: Collection[str]) -> None:
    with _change(actor, "edit", Subject("Group", group.name)) as done:
        done += _set_members(group, members)


def remove_group(actor: Actor, group: Group) -> None:
    with _change(actor, "delete", Subject("Group", group.name)) as done:
        done += [f"Was {held}." for held in Grant.objects.filter(group=group)]
        done += _set_members(group, ())
        Group.objects.filter(pk=group.pk).delete()


def grant(
    actor: Actor,
    role: str,
    *,
    user: str = "",
    group: str = "",
    cluster: str = "",
    namespace: str = "",
) -> Grant:
    """The cluster and the namespace need not exist yet."""
    _check_grant(user, group, cluster, namespace)
    new = Grant(role=Level(role), cluster=cluster, namespace=namespace)
    with _change(actor, "grant", _about(new, user, group)) as done:
        new.user = user_named(user) if user else None
        new.group = group_named(group) if group else None
        same = {"user": new.user, "group": new.group, "role": role}
        if Grant.objects.filter(**same, cluster=cluster, namespace=namespace).exists():
            raise ValidationError({"role": f"The {new.holder} is already {new}."})
        new.save()
        done.append(f"Now {new}.")
    return new


def revoke(actor: Actor, held: Grant) -> None:
    about = _about(held, str(held.user or ""), str(held.group or ""))
    with _change(actor, "revoke", about) as done:
        Grant.objects.filter(pk=held.pk).delete()
        done.append(f"No longer {held}.")


@contextmanager
def _change(actor: Actor, verb: str, subject: Subject) -> Iterator[list[str]]:
    """Yields a list for the sentences of the record."""
    done: list[str] = []
    try:
        _authorise(actor, subject)
        with transaction.atomic(), connection.cursor() as cursor:
            # One at a time, or two admins could each remove the other.
            cursor.execute(_LOCK)
            had_admin = global_admins().exists()
            yield done
            if had_admin and not global_admins().exists():
                raise RefusedError("last_admin", _LAST_ADMIN, HTTPStatus.CONFLICT)
            if done or verb != "edit":
                trail.note(actor, verb, subject, APPLIED, " ".join(done))
    except RefusedError as error:
        raise trail.refuse(actor, verb, subject._replace(owner_namespace=""), error) from None


def _authorise(actor: Actor, subject: Subject) -> None:
    held = rights.of(actor) if isinstance(actor, User) else Rights(())
    if actor is COMMAND:
        held = Rights((Scope(Level.ADMIN),))
    if held.allows(Level.ADMIN, subject.cluster, subject.namespace):
        return
    if subject.kind != "Grant":
        raise RefusedError("permission_denied", ONLY_GLOBAL_ADMINS)
    where = Grant(cluster=subject.cluster, namespace=subject.namespace).place
    raise RefusedError("permission_denied", f"You are not an admin in {where}.")


def _check_grant(user: str, group: str, cluster: str, namespace: str) -> None:
    if bool(user) == bool(group):
        raise ValidationError({"user": "Name a user or a group, and not both."})
    # Any name is taken, so a pattern would quietly match nothing.
    if len(cluster) > MAX_CLUSTER or re.search(r"[*,]|^\s|\s$", cluster):
        raise ValidationError({"cluster": "Name one cluster, or leave it empty for them all."})
    try:
        if namespace:
            scope.namespace(namespace)
    except ValueError as error:
        raise ValidationError({"namespace": f"{error}. Leave it empty for them all."}) from None


def _about(held: Grant, user: str, group: str) -> Subject:
    holder = f"user {user}" if user else f"group {group}"
    place = held.namespace
    return Subject("Grant", holder, held.cluster, namespace=place, owner_namespace=place)


def _set_password(user: User, password: str) -> list[str]:
    if not password:
        return []
    if not user.is_local:
        raise ValidationError({"password": "This user signs in through the OpenID provider."})
    try:
        password_validation.validate_password(password, user)
    except ValidationError as error:
        raise ValidationError({"password": error.messages}) from None
    user.set_password(password)
    user.save(update_fields=["password"])
    return ["Password set."]


def _set_groups(user: User, names: Collection[str]) -> list[str]:
    before, after = set(user.groups.all()), {group_named(name, "groups") for name in names}
    user.groups.set(after)
    _forget_provider(identity__user=user, group__in=before ^ after)
    return _moves("Joined", after - before) + _moves("Left", before - after)


def _set_members(group: Group, names: Collection[str]) -> list[str]:
    before, after = set(group.user_set.all()), {user_named(name, "members") for name in names}
    group.user_set.set(after)
    _forget_provider(identity__user__in=before ^ after, group=group)
    return _moves("Added", after - before) + _moves("Removed", before - after)


def _forget_provider(**memberships: object) -> None:
    """A membership that an admin has made is not the provider's to take back."""
    Identity.groups.through.objects.filter(**memberships).delete()


def _moves(verb: str, moved: Collection[object]) -> list[str]:
    return [f"{verb} {', '.join(sorted(map(str, moved)))}."] if moved else []


def _in_order(which: Q) -> QuerySet[Grant]:
    found = Grant.objects.filter(which).select_related("user", "group")
    return found.order_by("cluster", "namespace", "group__name", "user__username", "role")
