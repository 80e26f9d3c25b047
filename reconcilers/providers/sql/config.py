"""A ProviderConfig's spec, and the connection settings that it stands for."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import Field

from reconcilers import Model, ProviderConfig, SecretRef, Sources
from reconcilers.providers.postgres.server import (
    AUTHORITY,
    ServerError,
    address,
    system_authorities,
)
from reconcilers.providers.sql.names import Name

SharedField = Literal["roles", "databases", "privileges", "parameters", "extensions"]


class Keys(Model):
    """The Secret's keys, if they are not the usual ones."""

    endpoint: str = "endpoint"
    port: str = "port"
    username: str = "username"
    password: str = "password"


class Credentials(Model):
    """Who the provider signs in as."""

    source: Literal["PostgreSQLConnectionSecret"]
    connection_secret_ref: SecretRef | None = None
    """Has endpoint, username and password, and may have port and clusterCA."""
    secret_key_mapping: Keys | None = None


class Shared(Model):
    """What some namespaces may use, besides what they made. In any list, `*` means all."""

    namespaces: list[str] = Field(min_length=1)
    roles: list[Name] = []
    """They may join these, grant to them, give them objects, and adopt those that are unmarked."""
    databases: list[Name] = []
    """They may copy these, grant on them, add to them, and adopt those that are unmarked."""
    privileges: list[Literal["superUser", "createRole", "replication", "bypassRls", "*"]] = []
    """Their Roles may have these. Each lets a role reach past its namespace."""
    parameters: list[str] = []
    """Their Roles may set these, although an ordinary role could not."""
    extensions: list[str] = []
    """They may install these, although the server does not count them as trusted."""

    def allows(self, namespace: str, what: SharedField, name: str) -> bool:
        return bool({namespace, "*"} & {*self.namespaces} and {name, "*"} & {*getattr(self, what)})


class Config(ProviderConfig):
    """How to reach a PostgreSQL server."""

    credentials: Credentials
    default_database: Name = "postgres"
    """The database to connect to, unless a resource names another."""
    ssl_mode: Literal["disable", "require", "verify-ca", "verify-full"] | None = None
    """By default verify-full, except that an endpoint on loopback needs no TLS."""
    shared: list[Shared] | None = None
    """A namespaced resource acts only on its own namespace's roles and databases, and on these."""

    def read_credentials(self, sources: Sources) -> Mapping[str, str]:
        if self.credentials.connection_secret_ref is None:
            raise ValueError("credentials.connectionSecretRef is needed")
        data = sources.secret(self.credentials.connection_secret_ref)
        keys = {name: key or name for name, key in self.credentials.secret_key_mapping or Keys()}
        # The usual port will do, unless the mapping says that it is somewhere.
        if missing := [key for key in keys.values() if key != "port" and not data.get(key)]:
            raise ValueError(f"the Secret lacks {', '.join(missing)}")
        found = {name: data.get(key, "") for name, key in keys.items()}
        if found["endpoint"].lstrip().startswith("/") or "," in found["endpoint"]:
            raise ValueError("the endpoint must be one host name or IP address")
        return found | {AUTHORITY: data.get(AUTHORITY, "")}

    def settings(self, credentials: Mapping[str, str], *, confined: bool) -> dict[str, Any]:
        """libpq's settings. They use neither the worker's client key nor its Kerberos ticket.

        A `confined` session must also be asked for its password. A server that trusts the worker's
        address would otherwise let a namespace in as anybody.
        """
        found = address(credentials)
        if not str(found["port"]).isdecimal():
            raise ServerError("the port is not a number")
        mode = self.ssl_mode or found["sslmode"]
        found |= {
            "dbname": self.default_database or "postgres",
            "sslmode": mode,
            "sslcertmode": "disable",
            "gssencmode": "disable",
            "require_auth": "password,md5,scram-sha-256" + ("" if confined else ",none"),
        }
        if mode.startswith("verify"):
            found["sslrootcert"] = system_authorities()
        else:
            found.pop("sslrootcert", None)  # with it, libpq would verify under `require` too
        return found
