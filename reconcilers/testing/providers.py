"""Calling a provider in the order that the managed loop does, with no cluster."""

import uuid
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, Generic, cast

from reconcilers.kube.client import Client
from reconcilers.managed import secrets as encoding
from reconcilers.managed.credentials import Sources
from reconcilers.managed.declaration import Declared
from reconcilers.managed.provider import External, Managed, Observation, P, Result
from reconcilers.resource.keys import Key, Kind, Object

MAX_PASSES = 10


class Trial(Generic[P]):
    """One resource's life. `fields` are any others of `Managed`, such as `credentials`.

    Policies, references, late initialisation and timeouts are the loop's, and are not played here.
    """

    def __init__(
        self,
        declared: Declared[P],
        parameters: P,
        *,
        name: str = "example",
        secrets: Mapping[str, Mapping[str, str]] | None = None,
        **fields: Any,
    ) -> None:
        namespaced = any(kind.namespaced for kind in declared.kinds())
        given: dict[str, Any] = {
            "namespace": "default" if namespaced else "",
            "uid": str(uuid.uuid4()),
            "external_name": "" if declared.assigns_external_name else name,
            "connection": {},
            **fields,
        }
        sources = Sources(cast(Client, _Secrets(secrets or {})), given["namespace"], set())
        self.resource = Managed(name=name, parameters=parameters, _sources=sources, **given)
        """As the provider would next be given it."""
        self.calls: list[str] = []
        """Each create, update and delete so far."""
        self._declared = declared

    def reconcile(self, parameters: P | None = None) -> Observation:
        """Runs passes until one finds nothing to do, and returns what that one observed."""
        if parameters is not None:
            self.resource = replace(self.resource, parameters=parameters)
        return self._settle(
            lambda seen: "create" if not seen.exists else "" if seen.up_to_date else "update"
        )

    def delete(self) -> None:
        """Runs passes until the external resource is gone."""
        self.resource = replace(self.resource, deleting=True)
        self._settle(lambda seen: "delete" if seen.exists else "")

    def _settle(self, choose: Callable[[Observation], str]) -> Observation:
        for _ in range(MAX_PASSES):
            seen = self._pass(choose)
            if not choose(seen):
                return seen
        raise AssertionError(f"{choose(seen)} is still wanted after {MAX_PASSES} passes: {seen}")

    def _pass(self, choose: Callable[[Observation], str]) -> Observation:
        external = self._declared.external()
        if hasattr(external, "connect"):
            external.connect(self.resource)
        try:
            seen = external.observe(self.resource)
            if not isinstance(seen, Observation):
                raise TypeError("observe must return an Observation")
            self._publish(seen.connection)
            if operation := choose(seen):
                self._call(external, operation)
            return seen
        finally:
            if hasattr(external, "disconnect"):
                external.disconnect()

    def _call(self, external: External[P], operation: str) -> None:
        self.calls.append(operation)
        result = getattr(external, operation)(self.resource) or Result()
        self._publish(result.connection)
        if operation == "create" and result.external_name:
            self.resource = replace(self.resource, external_name=result.external_name)

    def _publish(self, details: Mapping[str, str]) -> None:
        if (known := self.resource.connection) is not None:
            self.resource = replace(self.resource, connection={**known, **details})


class _Secrets:
    """All that `Sources` asks of a client."""

    def __init__(self, data: Mapping[str, Mapping[str, str]]) -> None:
        self._data = data

    def find(self, kind: Kind, key: Key) -> Object | None:
        if key.name not in self._data:
            return None
        return {"metadata": key._asdict(), "data": encoding.encode(self._data[key.name])}
