"""Changes to users, groups and grants, shared by the pages, REST and the commands.

Each change commits together with its audit record. Bad input raises `ValidationError` by field, and
a forbidden change raises `RequestRefusedError`. Each change reads its user or group again under
one lock, so that it never overwrites somebody else's change.
"""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import TypeVar

from django.conf import settings
from django.contrib.auth import password_validation
from django.contrib.auth.models import Group
from django.core.exceptions import ObjectDoesNotExist, ValidationError
from django.db import connection, transaction
from django.db.models import Q

from xplane_admin.access import places, queries, rights
from xplane_admin.access.models import Grant, Identity, Level, ProviderGroup, User
from xplane_admin.access.queries import group_named, user_named
from xplane_admin.access.rights import GrantScope, Rights
from xplane_admin.audit import refusals, trail
from xplane_admin.audit.models import APPLIED
from xplane_admin.audit.trail import Actor, AuditSubject

COMMAND = trail.SystemActor("(command)")
"""The actor of management commands. It may do anything, since a command has the database anyway."""

ONLY_ADMINS = "Only an admin may manage grants."
ONLY_GLOBAL_ADMINS = "Only an admin of every cluster and namespace may manage users and groups."
LAST_ADMIN = "That would leave no active admin of every cluster. Make another one first."
_LOCK = "SELECT pg_advisory_xact_lock(hashtext('xplane-admin'), hashtext('access'))"

_Member = TypeVar("_Member", User, Group)


def lock() -> None:
    """Holds off every other change to users, groups and grants until the transaction ends."""
    with connection.cursor() as cursor:
        cursor.execute(_LOCK)


def add_user(
    actor: Actor, username: str, *, password: str = "", groups: Collection[str] = ()
) -> User:
    """Creates a user. Without a password, the user needs a sign-in link or a token."""
    with _audited_change(actor, "create", AuditSubject("User", username)) as done:
        user = User(username=User.normalize_username(username))
        user.set_unusable_password()
        user.full_clean()
        user.save()
        done += _set_password(user, password) + _update_groups(user, groups)
    return user


def note_superuser(user: User) -> None:
    """Writes the audit record for a superuser that a command has created."""
    detail = "A superuser, and so an admin of everything."
    trail.note(COMMAND, "create", AuditSubject("User", user.username), APPLIED, detail)


def change_user(
    actor: Actor,
    user: User,
    *,
    active: bool | None = None,
    password: str = "",
    groups: Collection[str] | None = None,
    add_groups: Collection[str] = (),
    remove_groups: Collection[str] = (),
    version: str = "",
) -> list[str]:
    """Edits a user, and returns a sentence for each change. `groups` replaces all their groups. An
    outdated `version` is a conflict."""
    with _audited_change(actor, "edit", AuditSubject("User", user.username)) as done:
        _reread(user, version)
        if active is not None and active != user.is_active:
            user.is_active = active
            user.save(update_fields=["is_active"])
            done.append("Enabled." if active else "Disabled.")
        done += _set_password(user, password)
        done += _update_groups(user, groups, add_groups, remove_groups)
    return done


def remove_user(actor: Actor, user: User) -> None:
    subject = AuditSubject("User", user.username, uid=str(user.pk))
    with _audited_change(actor, "delete", subject) as done:
        _reread(user)
        done += [f"Was {held}." for held in user.grants.all()]
        User.objects.filter(pk=user.pk).delete()


def add_group(
    actor: Actor, name: str, *, members: Collection[str] = (), from_provider: bool = False
) -> Group:
    with _audited_change(actor, "create", AuditSubject("Group", name)) as done:
        group = Group(name=name)
        group.clean_fields()
        if other := queries.groups().filter(name__iexact=name).first():
            whose = "The sign-on provider's" if queries.is_from_provider(other) else "The"
            advice = "" if other.name == name else " Names must differ in more than case."
            raise ValidationError({"name": f"{whose} group {other.name!r} already exists.{advice}"})
        group.save()
        done += set_from_provider(group, from_provider) + _update_members(group, members)
    return group


def change_group(
    actor: Actor,
    group: Group,
    *,
    members: Collection[str] | None = None,
    add_members: Collection[str] = (),
    remove_members: Collection[str] = (),
    from_provider: bool | None = None,
    version: str = "",
) -> list[str]:
    """Edits a group, and returns a sentence for each change. `members` replaces all its members. An
    outdated `version` is a conflict."""
    with _audited_change(actor, "edit", AuditSubject("Group", group.name)) as done:
        _reread(group, version)
        done += _update_members(group, members, add_members, remove_members)
        if from_provider is not None:
            done += set_from_provider(group, from_provider)
    group.refresh_from_db()
    return done


def remove_group(actor: Actor, group: Group) -> None:
    subject = AuditSubject("Group", group.name, uid=str(group.pk))
    with _audited_change(actor, "delete", subject) as done:
        _reread(group)
        done += [f"Was {held}." for held in Grant.objects.filter(group=group)]
        done += _update_members(group, ())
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
    """Gives a role to a user or a group. The cluster and the namespace need not exist yet."""
    if bool(user) == bool(group):
        raise ValidationError({"user": "Name a user or a group, and not both."})
    cluster, namespace = places.cluster(cluster), places.namespace(namespace)
    new = Grant(role=Level(role), cluster=cluster, namespace=namespace)
    with _audited_change(actor, "grant", grant_subject(new, user, group)) as done:
        new.user = user_named(user) if user else None
        new.group = group_named(group) if group else None
        same = {"user": new.user, "group": new.group, "role": role}
        if Grant.objects.filter(**same, cluster=cluster, namespace=namespace).exists():
            raise ValidationError({"role": f"The {new.holder} is already {new}."})
        new.save()
        done.append(f"Now {new}.")
    return queries.annotated_grants(Q(pk=new.pk)).get()


def revoke(actor: Actor, held: Grant) -> None:
    about = grant_subject(held, str(held.user or ""), str(held.group or ""))
    with _audited_change(actor, "revoke", about._replace(uid=str(held.pk))) as done:
        if not Grant.objects.filter(pk=held.pk).delete()[0]:
            raise refusals.not_found("That grant no longer exists.")
        done.append(f"No longer {held}.")


@contextmanager
def _audited_change(actor: Actor, verb: str, subject: AuditSubject) -> Iterator[list[str]]:
    """Authorises, locks and audits a change. The caller adds what it did to the yielded list."""
    done: list[str] = []
    with refusals.audited(actor, verb, subject._replace(owner_namespace="")):
        _authorise(actor, subject)
        with transaction.atomic():
            # One at a time, or two admins could each remove the other.
            lock()
            had_admin = queries.global_admins().exists()
            yield done
            if had_admin and not queries.global_admins().exists():
                raise refusals.conflict(LAST_ADMIN, "last_admin")
            if done or verb != "edit":
                trail.note(actor, verb, subject, APPLIED, " ".join(done))


def _reread(row: User | Group, expected: str = "") -> None:
    what = type(row).__name__.lower()
    try:
        row.refresh_from_db()
    except ObjectDoesNotExist:
        raise refusals.not_found(f"That {what} no longer exists.") from None
    if expected and expected != queries.version(row):
        message = f"The {what} was changed after you read it. Read it again, and edit that."
        raise refusals.conflict(message)


def _authorise(actor: Actor, subject: AuditSubject) -> None:
    held = rights.of(actor) if isinstance(actor, User) else Rights(())
    if actor is COMMAND:
        held = Rights((GrantScope(Level.ADMIN),))
    if held.contains(Level.ADMIN, subject.cluster, subject.namespace):
        return
    if subject.kind != "Grant":
        raise refusals.denied(ONLY_GLOBAL_ADMINS)
    where = Grant(cluster=subject.cluster, namespace=subject.namespace).place
    raise refusals.denied(f"You are not an admin in {where}.")


def grant_subject(held: Grant, user: str, group: str) -> AuditSubject:
    holder = f"user {user}" if user else f"group {group}"
    place = held.namespace
    return AuditSubject("Grant", holder, held.cluster, namespace=place, owner_namespace=place)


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


def _update_groups(
    user: User,
    groups: Collection[str] | None,
    add: Collection[str] = (),
    remove: Collection[str] = (),
) -> list[str]:
    before = set(user.groups.all())
    after = _edited_set(before, groups, add, remove, lambda name: group_named(name, "groups"))
    user.groups.set(after)
    _mark_set_by_admin(identity__user=user, group__in=before ^ after)
    return describe_moves("Joined", after - before) + describe_moves("Left", before - after)


def _update_members(
    group: Group,
    members: Collection[str] | None,
    add: Collection[str] = (),
    remove: Collection[str] = (),
) -> list[str]:
    before = set(group.user_set.all())
    after = _edited_set(before, members, add, remove, lambda name: user_named(name, "members"))
    group.user_set.set(after)
    _mark_set_by_admin(identity__user__in=before ^ after, group=group)
    return describe_moves("Added", after - before) + describe_moves("Removed", before - after)


def _edited_set(
    before: set[_Member],
    whole: Collection[str] | None,
    add: Collection[str],
    remove: Collection[str],
    named: Callable[[str], _Member],
) -> set[_Member]:
    kept = before if whole is None else set(map(named, whole))
    return (kept - set(map(named, remove))) | set(map(named, add))


def set_from_provider(group: Group, wanted: bool) -> list[str]:
    if wanted:
        _, made = ProviderGroup.objects.get_or_create(group=group)
        return ["Opened to the sign-on provider's group of the same name."] * made
    if not ProviderGroup.objects.filter(group=group).delete()[0]:
        return []
    mapped = group.name in settings.XPLANE_OIDC_GROUP_MAP.values()
    given = () if mapped else User.objects.filter(identity__groups=group)
    leavers = [user.username for user in given]
    return ["Closed to the sign-on provider.", *_update_members(group, None, remove=leavers)]


def _mark_set_by_admin(**memberships: object) -> None:
    """Marks memberships as set by an admin, so that a later sign-on does not remove them."""
    Identity.groups.through.objects.filter(**memberships).delete()


def describe_moves(verb: str, moved: Collection[object]) -> list[str]:
    return [f"{verb} {', '.join(sorted(map(str, moved)))}."] if moved else []
