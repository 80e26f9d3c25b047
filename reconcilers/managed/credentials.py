"""Where credentials can come from, and who may read them there."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Literal

from reconcilers.kube.client import Client
from reconcilers.managed import fields, secrets
from reconcilers.resource import schema
from reconcilers.resource.crds import Name, NameRef
from reconcilers.resource.keys import SECRET, Key, Object
from reconcilers.resource.schema import Model

CLUSTER_CONFIG = "ClusterProviderConfig"
TRUSTED = "XPLANE_TRUSTED_NAMESPACES"
MAX_FILE = 1024 * 1024  # as for a Secret


class CredentialsError(Exception):
    """The credentials are missing, or the resource may not use them."""


class SecretRef(Model):
    """A Secret."""

    name: Name
    namespace: Name | None = None
    """A cluster-scoped object must give it. A namespaced one can only name its own."""


class SecretKeyRef(SecretRef):
    """One entry of a Secret."""

    key: Name


class Sources:
    """Reads secrets on behalf of one object, and refuses what its namespace may not use.

    Every value that is read here is masked in the reconcile's errors.
    """

    def __init__(self, client: Client, namespace: str, hidden: set[str]) -> None:
        self._client = client
        self.namespace = namespace
        self._hidden = hidden

    def secret(self, reference: SecretRef) -> dict[str, str]:
        """All of a Secret's entries."""
        key = Key(reference.namespace or self.namespace, reference.name)
        if not key.namespace:
            raise CredentialsError(f"the reference to Secret {key} needs a namespace")
        if self.namespace not in ("", key.namespace):
            raise CredentialsError(
                f"Secret {key} is out of reach: only those in {self.namespace} can be used"
            )
        secret = self._client.find(SECRET, key)
        if secret is None:
            raise CredentialsError(f"Secret {key} does not exist")
        data = secrets.decode(secret)
        self._hidden.update(secrets.private_values(data))
        return data

    def secret_key(self, reference: SecretKeyRef) -> str:
        data = self.secret(reference)
        if reference.key not in data:
            key = Key(reference.namespace or self.namespace, reference.name)
            raise CredentialsError(f"Secret {key} has no key {reference.key}")
        return data[reference.key]

    def environment(self, name: str) -> str:
        """The value of one of the worker's environment variables."""
        self._require_trust("Environment")
        if name not in os.environ:
            raise CredentialsError(f"the worker has no environment variable {name}")
        return self.hide(os.environ[name])

    def file(self, path: str) -> str:
        """The text of a file on the worker."""
        self._require_trust("Filesystem")
        file = Path(path)
        if not file.is_file() or file.stat().st_size > MAX_FILE:
            raise CredentialsError(f"the worker has no regular file {path} of at most 1 MiB")
        return self.hide(file.read_text(encoding="utf-8-sig"))

    def identity(self) -> None:
        """Raises unless the worker's own identity may be used."""
        self._require_trust("InjectedIdentity")

    def hide(self, value: str) -> str:
        """Masks a secret from any other source in the reconcile's errors, and returns it."""
        self._hidden.update(secrets.private_values({"credentials": value}))
        return value

    def _require_trust(self, source: str) -> None:
        trusted = {name.strip() for name in os.environ.get(TRUSTED, "").split(",")}
        if self.namespace and not trusted & {self.namespace, "*"}:
            raise CredentialsError(
                f"source {source} would lend the worker's own access to namespace"
                f" {self.namespace}: use a Secret or a ClusterProviderConfig, or have an admin"
                f" add the namespace to {TRUSTED}"
            )


class _File(Model):
    path: str


class Credentials(Model):
    """Where the credentials are."""

    source: Literal["None", "Secret", "InjectedIdentity", "Environment", "Filesystem"]
    """InjectedIdentity, Environment and Filesystem use the worker's own access, so an admin must
    allow them for a namespace."""
    secret_ref: SecretKeyRef | None = None
    """For the source Secret."""
    env: NameRef | None = None
    """The variable, for the source Environment."""
    fs: _File | None = None
    """The file, for the source Filesystem."""

    def read(self, sources: Sources) -> str | None:
        """The credentials, or None for the two sources that have no text."""
        match self.source:
            case "None":
                return None
            case "InjectedIdentity":
                sources.identity()
                return None
            case "Secret" if self.secret_ref:
                return sources.secret_key(self.secret_ref)
            case "Environment" if self.env:
                return sources.environment(self.env.name)
            case "Filesystem" if self.fs:
                return sources.file(self.fs.path)
        needed = {"Secret": "secretRef", "Environment": "env", "Filesystem": "fs"}[self.source]
        raise CredentialsError(f"source {self.source} needs {needed}")


class ProviderConfig(Model):
    """How to reach an external system."""

    def read_credentials(self, sources: Sources) -> Mapping[str, str]:
        """Returns the value of `Managed.credentials`. If this raises, the ProviderConfig is not
        Ready.

        Unless overridden, it reads each field of type `Credentials`, under that field's name.
        """
        read = {name: it.read(sources) for name, it in self if isinstance(it, Credentials)}
        return {name: text for name, text in read.items() if text is not None}


class StandardConfig(ProviderConfig):
    """How to reach an external system."""

    credentials: Credentials


def secret_paths(model: type[Model]) -> list[tuple[str, ...]]:
    """The paths of the model's fields that refer to a Secret."""
    return [field.path for field in fields.of(model) if field.is_a(SecretRef)]


def named_secrets(paths: list[tuple[str, ...]], values: object, namespace: str) -> Iterator[Key]:
    """The Secrets that `values` refers to at those paths."""
    for path in paths:
        for reference in fields.objects_at(values, path):
            yield Key(namespace or reference.get("namespace", ""), reference["name"])


def scoped_schema(model: type[Model], *, namespaced: bool) -> Object:
    """The model's schema. Outside any namespace, a reference to a Secret must name one."""
    result = schema.of(model)
    for path in () if namespaced else secret_paths(model):
        if reference := fields.schema_at(result, path):
            reference["required"] = [*reference["required"], "namespace"]
    return result
