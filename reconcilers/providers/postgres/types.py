"""The provider's fields, and how a claim and a class fill them in."""

import re

from pydantic import Field

from reconcilers import Model, PostgreSQLFields


class ClassParameters(Model):
    connection_limit: int = Field(default=-1, ge=-1, le=2**31 - 1)
    """How many sessions the role may have at once. -1 means no limit."""


class Parameters(ClassParameters):
    """A database and the login role that owns it, on an existing server."""

    minimum_version: int | None = Field(default=None, ge=0, le=999)
    """Nothing is created on a server with a lower major version."""


class Observed(Model):
    database: str
    role: str
    server_version: str
    server_id: str | None = None
    """The server's system identifier."""
    connection_limit: int


def configure(claim: PostgreSQLFields, class_: ClassParameters) -> Parameters:
    minimum = None
    if version := (claim.engine_version or "").strip():
        major = re.fullmatch(r"v?([0-9]{1,3})(\.\w+)*", version)
        if major is None:
            raise ValueError(f'engineVersion {version[:40]!r} is not a version such as "16"')
        minimum = int(major[1])
    return Parameters(connection_limit=class_.connection_limit, minimum_version=minimum)
