"""The kinds Grant and DefaultPrivileges."""

from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field

from reconcilers import Model
from reconcilers.providers.postgres import connect_roles
from reconcilers.providers.postgres.server import ServerError
from reconcilers.providers.sql import acl
from reconcilers.providers.sql.acl import PrivilegeTarget, TargetAcl
from reconcilers.providers.sql.names import Name
from reconcilers.providers.sql.privileges import Granted, Privileges

MAX_OBJECTS = 500
Privilege = Annotated[str, Field(pattern=r"^[A-Z]+( [A-Z]+)*$")]
TypeName = Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_$. ]*(\[\])?$", max_length=63)]
_IN_A_SCHEMA = ("tables", "sequences", "routines")
_LISTS = (*_IN_A_SCHEMA, "foreign_data_wrappers", "foreign_servers")


class Routine(Model):
    name: Name
    args: list[TypeName] = []
    """The types of its input arguments, such as `text` or `integer[]`."""


class Parameters(Model):
    """Makes a role a member of another, or gives it privileges on objects of one type."""

    role: Name | None = None
    """Who gets them. `public` means every role."""
    member_of: Name | None = None
    """The role that it joins. Such a grant names no privileges and no objects."""
    with_inherit: bool | None = None
    """Whether a member has the role's privileges without SET ROLE, from PostgreSQL 16."""
    with_option: Literal["ADMIN", "GRANT"] | None = None
    """Lets it pass them on: ADMIN for a membership, GRANT for privileges."""
    privileges: list[Privilege] | None = Field(default=None, min_length=1)
    """Such as SELECT, or ALL. One that is taken off this list is revoked."""
    database: Name | None = None
    """The database that holds the objects. If none is named, it is the object."""
    schema_: Name | None = Field(default=None, alias="schema")
    """The schema of the tables, sequences or routines. If none is named, it is the object."""
    tables: list[Name] | None = None
    """Tables or views."""
    columns: list[Name] | None = None
    """Limits the privileges to these columns of each of the tables."""
    sequences: list[Name] | None = None
    routines: list[Routine] | None = None
    """Functions or procedures."""
    foreign_data_wrappers: list[Name] | None = None
    foreign_servers: list[Name] | None = None
    revoke_public_on_db: bool | None = None
    """Takes all of PUBLIC's privileges on the database. Deletion does not give them back."""


class DefaultParameters(Model):
    """Privileges on the objects that a role makes from now on."""

    role: Name | None = None
    """Who gets them. `public` means every role."""
    target_role: Name = Field(min_length=1)
    """The role whose future objects are meant."""
    object_type: Literal["table", "sequence", "function", "schema", "type"]
    privileges: list[Privilege] | None = Field(default=None, min_length=1)
    """Such as SELECT, or ALL. One that is taken off this list is revoked."""
    with_option: Literal["ADMIN", "GRANT"] | None = None
    """GRANT lets the role pass them on. ADMIN is for memberships, and is refused here."""
    database: Name | None = None
    """By default, the ProviderConfig's defaultDatabase."""
    schema_: Name | None = Field(default=None, alias="schema")
    """Where the objects are made. Needed for every objectType but `schema`."""


class Grants(Privileges[Parameters]):
    def wanted(self, parameters: Parameters) -> list[Granted]:
        if parameters.member_of:
            on = self._membership(parameters)
            return [
                Granted(on=on, privileges=[acl.MEMBER], with_option=bool(parameters.with_option))
            ]
        if parameters.with_inherit is not None:
            raise ValueError("withInherit goes only with memberOf")
        targets = list(dict.fromkeys(_objects(parameters)))
        return [_granted(target, parameters, self.server.major) for target in targets]

    def other_drift(self, parameters: Parameters) -> str:
        if self._wrongly_inherited(parameters):
            return f"the membership's INHERIT is not {parameters.with_inherit}"
        if self._public_acls(parameters):
            return f'PUBLIC has privileges on database "{parameters.database}"'
        return ""

    def repair_other_drift(self, parameters: Parameters) -> None:
        if self._wrongly_inherited(parameters):
            on, flag = self._membership(parameters), parameters.with_inherit
            self.server.run("GRANT {0} TO {1} WITH INHERIT {flag}", on.name, on.role, flag=flag)
        for access in self._public_acls(parameters):
            self.scope.check_database(parameters.database or "")
            self.prepare_to_change(access)
            access.revoke(access.held, only_option=False)
        if left := self.other_drift(parameters):
            raise self.lacks_privileges(f"change that {left}")

    def _membership(self, parameters: Parameters) -> PrivilegeTarget:
        allowed = {"role", "member_of", "with_inherit", "with_option"}
        given = parameters.model_dump(by_alias=True, exclude=allowed)
        if extra := [field for field, value in given.items() if value]:
            raise ValueError(f"memberOf does not go with {', '.join(extra)}: use a second Grant")
        if parameters.with_option == "GRANT":
            raise ValueError("withOption must be ADMIN for a membership")
        if parameters.with_inherit is not None and self.server.major < 16:
            raise ServerError("withInherit needs PostgreSQL 16 or later")
        return PrivilegeTarget(
            role=_role(parameters), object_type="role", name=parameters.member_of or ""
        )

    def _wrongly_inherited(self, parameters: Parameters) -> bool:
        wanted = parameters.with_inherit
        return wanted is not None and self.access(self._membership(parameters)).inherits != wanted

    def _public_acls(self, parameters: Parameters) -> list[TargetAcl]:
        """What is to be revoked from PUBLIC, and from the role that stands in for it."""
        if not (parameters.revoke_public_on_db and (name := parameters.database)):
            return []
        roles = ["public", *(role.name for role in connect_roles.find(self.server, database=name))]
        targets = (PrivilegeTarget(role=role, object_type="database", name=name) for role in roles)
        return [access for target in targets if (access := TargetAcl(self.server, target)).held]


class Defaults(Privileges[DefaultParameters]):
    def wanted(self, parameters: DefaultParameters) -> list[Granted]:
        if parameters.object_type == "schema" and parameters.schema_:
            raise ValueError("schema must be left out when objectType is schema")
        if parameters.object_type != "schema" and not parameters.schema_:
            raise ValueError(f"schema is needed when objectType is {parameters.object_type}")
        target = PrivilegeTarget(
            role=_role(parameters),
            object_type=parameters.object_type,
            database=parameters.database or self.server.database,
            in_schema=parameters.schema_ or "",
            created_by=parameters.target_role,
        )
        return [_granted(target, parameters, self.server.major)]


def _role(parameters: Parameters | DefaultParameters) -> str:
    if not parameters.role:
        raise ValueError("role, roleRef or roleSelector is needed")
    return parameters.role


def _granted(
    target: PrivilegeTarget, parameters: Parameters | DefaultParameters, major: int
) -> Granted:
    if not parameters.privileges:
        raise ValueError("privileges are needed")
    if parameters.with_option == "ADMIN":
        raise ValueError("withOption must be GRANT for privileges")
    privileges = acl.expand(target.object_type, parameters.privileges, major)
    return Granted(on=target, privileges=privileges, with_option=bool(parameters.with_option))


def _objects(parameters: Parameters) -> Iterator[PrivilegeTarget]:
    role, database, schema = _role(parameters), parameters.database, parameters.schema_ or ""
    if not database:
        raise ValueError("database is needed, or memberOf")
    _check_lists(parameters)

    def target(object_type: acl.ObjectType, name: str, **more: object) -> PrivilegeTarget:
        fields = {"role": role, "database": database, "in_schema": schema, "name": name}
        return PrivilegeTarget.model_validate(fields | {"object_type": object_type} | more)

    if not any(getattr(parameters, field) for field in _LISTS):
        if schema:
            yield target("schema", schema, in_schema="")
        elif role == "public" and parameters.revoke_public_on_db:
            raise ValueError("revokePublicOnDb would take back what this grants to public")
        else:
            yield target("database", database, database="")
    for name in parameters.tables or []:
        for column in parameters.columns or [""]:
            yield target("column" if parameters.columns else "table", name, column=column)
    for routine in parameters.routines or []:
        yield target("routine", routine.name, args=routine.args)
    yield from (target("sequence", name) for name in parameters.sequences or [])
    yield from (target("foreign data wrapper", n) for n in parameters.foreign_data_wrappers or [])
    yield from (target("foreign server", name) for name in parameters.foreign_servers or [])


def _check_lists(parameters: Parameters) -> None:
    """Validates the lists of objects. An empty one is refused, as it would widen the grant."""
    given = parameters.model_dump(by_alias=True, include={*_LISTS, "columns"}, exclude_none=True)
    if empty := [field for field, names in given.items() if not names]:
        raise ValueError(f"{empty[0]} is empty: name something, or leave it out")
    columns = given.pop("columns", [])
    if len(given) > 1:
        raise ValueError(f"{' and '.join(given)} each need a Grant of their own")
    if columns and "tables" not in given:
        raise ValueError("columns go only with tables")
    for field, names in given.items():
        if (field in _IN_A_SCHEMA) != bool(parameters.schema_):
            raise ValueError(f"{field} {'need a' if field in _IN_A_SCHEMA else 'are in no'} schema")
        if len(names) * max(len(columns), 1) > MAX_OBJECTS:
            raise ValueError(f"one Grant can name at most {MAX_OBJECTS} objects")
