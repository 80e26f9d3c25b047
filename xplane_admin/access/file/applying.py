"""Makes the groups and grants match an access file, in one transaction.

A dry run makes the same changes and rolls them back, so it shows and refuses just what an apply
would. The check for a last admin comes at the end, so one file can replace that admin.
"""

from collections.abc import Collection
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import NamedTuple

from django.conf import settings
from django.contrib.auth.models import Group
from django.db import transaction
from django.db.models.functions import Now

from reconcilers.resource.parsing import ReadError
from xplane_admin.access import queries, services
from xplane_admin.access.file.reading import ALL, AccessFile, GrantKey, GroupEntry
from xplane_admin.access.models import DeclaredGroup, Grant, Identity, User
from xplane_admin.audit import refusals, trail
from xplane_admin.audit.models import APPLIED, Record
from xplane_admin.audit.trail import AuditSubject
from xplane_admin.mirror.models import Cluster, patterns

ACTOR = trail.SystemActor("(access file)")
_SIGNS = {"create": "+", "grant": "+", "edit": "~", "delete": "-", "revoke": "-"}
_EMPTY = "The file declares nothing. To remove all that it manages, add --allow-empty."
_TAKEN_OVER = "The access file takes it over."


class Change(NamedTuple):
    verb: str
    subject: AuditSubject
    detail: str

    def __str__(self) -> str:
        name = self.subject.name
        about = f"grant to {name}" if self.subject.kind == "Grant" else f"group {name}"
        return f"{_SIGNS[self.verb]} {about}: {self.detail}"


@dataclass
class Result:
    changes: list[Change] = field(default_factory=list)
    warnings: list[tuple[int, str]] = field(default_factory=list)
    """Each with its line in the file."""


def apply(
    file: AccessFile, *, prune: bool = False, allow_empty: bool = False, dry_run: bool = False
) -> Result:
    """Raises `ReadError` or `RequestRefusedError`, and then has changed nothing."""
    reason = f"sha256:{file.digest}"
    audited = refusals.audited(ACTOR, "apply", AuditSubject("Grant", "access file"), reason)
    with nullcontext() if dry_run else audited, transaction.atomic():
        services.lock()
        had_admin = queries.global_admins().exists()
        result = _Run(file, prune).run()
        if result.changes and not (file.groups or file.grants or allow_empty):
            raise refusals.conflict(_EMPTY)
        if had_admin and not queries.global_admins().exists():
            raise refusals.conflict(services.LAST_ADMIN, "last_admin")
        records = []
        for verb, subject, detail in result.changes:
            record = trail.draft(ACTOR, verb, subject, reason=reason)
            record.outcome, record.detail, record.finished_at = APPLIED, detail, Now()
            records.append(record)
        Record.objects.bulk_create(records, batch_size=1000)
        transaction.set_rollback(dry_run)
    return result


def key_of(grant: Grant) -> GrantKey:
    holder = str(grant.user or ""), str(grant.group or "")
    return GrantKey(*holder, grant.role, grant.cluster, grant.namespace)


def own_members(group: Group) -> set[User]:
    """The members that the sign-on provider did not give."""
    return set(group.user_set.exclude(identity__groups=group))


class _Run:
    def __init__(self, file: AccessFile, prune: bool) -> None:
        self._file, self._prune = file, prune
        self._result = Result()
        self._groups = {group.name: group for group in Group.objects.select_related("provider")}
        named = {key.user for key in file.grants}.union(*(g.members for g in file.groups.values()))
        self._users = {user.username: user for user in User.objects.filter(username__in=named)}

    def run(self) -> Result:
        stored = {key_of(one): one for one in Grant.objects.select_related("user", "group")}
        for key in sorted(stored.keys() - self._file.grants.keys()):
            if stored[key].declared or self._prune:
                self._note_grant("revoke", stored[key], f"No longer {stored[key]}.")
                stored[key].delete()
        for name in sorted(self._groups.keys() - self._file.groups.keys()):
            self._drop_group(self._groups[name])
        for name, entry in self._file.groups.items():
            self._declare_group(name, entry)
        for key, line in sorted(self._file.grants.items()):
            self._declare_grant(key, line, stored.get(key))
        self._warn_of_places()
        self._result.warnings = sorted(set(self._result.warnings))
        return self._result

    def _declare_group(self, name: str, entry: GroupEntry) -> None:
        verb, group = "edit", self._groups.get(name)
        if not group:
            if twin := Group.objects.filter(name__iexact=name).first():
                cause = f"the group {twin.name!r} exists. Names must differ in more than case."
                raise ReadError(entry.line, cause)
            verb, group = "create", Group.objects.create(name=name)
            self._groups[name] = group
        declared, is_new = DeclaredGroup.objects.get_or_create(group=group)
        done = ["Created." if verb == "create" else _TAKEN_OVER] * is_new
        wanted = {user for one in entry.members if (user := self._user(one, entry.line))}
        before, own = set(declared.members.all()), own_members(group)
        adopted = (wanted - before) & set(group.user_set.all())
        done += services.describe_moves("The access file takes over", adopted)
        # The provider must not take away a member that the file has.
        Identity.groups.through.objects.filter(group=group, identity__user__in=wanted).delete()
        # Always, or the provider's group of the same name would get the file's grants unasked.
        done += services.set_from_provider(group, entry.sign_on)
        leavers = (own if self._prune else own & before) - wanted
        done += _move(group, wanted, leavers)
        declared.members.set(wanted)
        self._note_group(verb, group, done)
        mapping = settings.XPLANE_OIDC_GROUP_MAP
        if entry.sign_on and mapping and name not in mapping.values():
            warning = f"sign-on puts nobody in {name!r}, because XPLANE_OIDC_GROUP_MAP lacks it."
            self._result.warnings.append((entry.line, warning))

    def _drop_group(self, group: Group) -> None:
        """Takes away what the file gave a group, and deletes it unless others have a use for it."""
        declared = DeclaredGroup.objects.filter(group=group).first()
        if not declared and not self._prune:
            return
        own = own_members(group)
        leavers = own & set(declared.members.all()) if declared and not self._prune else own
        done = _move(group, (), leavers)
        if declared:
            declared.delete()
            done += services.set_from_provider(group, False)
        is_mapped = group.name in settings.XPLANE_OIDC_GROUP_MAP.values()
        is_providers = is_mapped or (not declared and queries.is_from_provider(group))
        if is_providers or own - leavers or Grant.objects.filter(group=group).exists():
            kept = "The access file leaves it, with what the file did not give it."
            self._note_group("edit", group, done + [kept] * bool(declared))
        else:
            self._note_group("delete", group, [*done, "Deleted."])
            group.delete()

    def _declare_grant(self, key: GrantKey, line: int, held: Grant | None) -> None:
        if held and not held.declared:
            Grant.objects.filter(pk=held.pk).update(declared=True)
            self._note_grant("edit", held, f"Still {held}. {_TAKEN_OVER}")
        user = self._user(key.user, line) if key.user else None
        if not held and (user or key.group):
            new = Grant(role=key.role, cluster=key.cluster, namespace=key.namespace, declared=True)
            new.user, new.group = user, self._groups.get(key.group)
            new.save()
            self._note_grant("grant", new, f"Now {new}.")

    def _warn_of_places(self) -> None:
        names = list(Cluster.objects.values_list("name", flat=True))
        for cluster, line in {(key.cluster, line) for key, line in self._file.grants.items()}:
            # A new installation applies its file before any cluster is known.
            if names and not any(patterns.matches(cluster, name) for name in names):
                warning = f"no cluster matches {cluster!r} yet. Check the spelling."
                self._result.warnings.append((line, warning))
        for key, line in self._file.grants.items():
            if ALL in (key.cluster, key.namespace):
                warning = f"in a list, {ALL} is one name. To mean all, leave out the brackets."
                self._result.warnings.append((line, warning))

    def _user(self, name: str, line: int) -> User | None:
        if name not in self._users:
            warning = f"there is no user named {name!r}. Apply the file again once there is."
            self._result.warnings.append((line, warning))
        return self._users.get(name)

    def _note_group(self, verb: str, group: Group, done: list[str]) -> None:
        if done:
            subject = AuditSubject("Group", group.name, uid=str(group.pk))
            self._result.changes.append(Change(verb, subject, " ".join(done)))

    def _note_grant(self, verb: str, grant: Grant, detail: str) -> None:
        subject = services.grant_subject(grant, *key_of(grant)[:2])
        self._result.changes.append(Change(verb, subject._replace(uid=str(grant.pk)), detail))


def _move(group: Group, add: Collection[User], remove: Collection[User]) -> list[str]:
    added = set(add) - set(User.objects.filter(groups=group))
    group.user_set.add(*added)
    group.user_set.remove(*remove)
    return services.describe_moves("Added", added) + services.describe_moves("Removed", remove)
