"""A ProviderConfig's spec, and the connection settings that it stands for."""

import ipaddress
import ssl
from collections.abc import Mapping
from typing import Any, Literal

from reconcilers import Model, ProviderConfig, SecretRef, Sources
from reconcilers.providers.postgres.server import ServerError, address
from reconcilers.providers.sql.names import Name

AUTHORITY = "clusterCA"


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


class Config(ProviderConfig):
    """How to reach a PostgreSQL server."""

    credentials: Credentials
    default_database: Name = "postgres"
    """The database to connect to, unless a resource names another."""
    ssl_mode: Literal["disable", "require", "verify-ca", "verify-full"] | None = None
    """By default verify-full, except that an endpoint on loopback needs no TLS."""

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
        """libpq's settings. They lend nothing of the worker's: no client key, no Kerberos ticket.

        A `confined` session must also be asked for its password. A server that trusts the worker's
        address would otherwise let a namespace in as anybody.
        """
        found = address(credentials)
        if not str(found["port"]).isdecimal():
            raise ServerError("the port is not a number")
        mode = self.ssl_mode or ("prefer" if _is_loopback(found["host"]) else "verify-full")
        found |= {
            "dbname": self.default_database or "postgres",
            "sslmode": mode,
            "sslcertmode": "disable",
            "gssencmode": "disable",
            "require_auth": "password,md5,scram-sha-256" + ("" if confined else ",none"),
        }
        if mode.startswith("verify"):
            # The libpq in psycopg's wheel does not know where this system keeps its authorities.
            found["sslrootcert"] = ssl.get_default_verify_paths().cafile or "system"
        return found


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
