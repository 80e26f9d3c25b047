"""Parameters that can be filled in from another managed resource."""

from dataclasses import dataclass
from typing import Any

from reconcilers.kube.client import Client, Query
from reconcilers.resource import crds, meta, schema
from reconcilers.resource.keys import Key, Kind, Object
from reconcilers.resource.schema import Model


class UnresolvedError(Exception):
    pass


class _Selector(Model):
    match_labels: dict[str, str] = {}
    match_controller_ref: bool = False
    """Only select a resource that has the same controller as this one."""


@dataclass(frozen=True)
class Reference:
    """The parameter `field` takes the external name of a resource of kind `to`."""

    field: str
    to: Kind

    def properties(self) -> Object:
        # The wording is the one that consoles, ours included, read the target's kind from.
        purpose = f"a {self.to.kind} to populate {self.field}."
        return {
            f"{self.field}Ref": schema.of(crds.NameRef)
            | {"description": f"Reference to {purpose}"},
            f"{self.field}Selector": schema.of(_Selector)
            | {"description": f"Selector for {purpose}"},
        }

    def resolve(self, client: Client, obj: Object) -> Object:
        """The fields to add to `spec.forProvider`. A value that is already there is final."""
        parameters = obj["spec"].get("forProvider") or {}
        reference = parameters.get(f"{self.field}Ref")
        selector = parameters.get(f"{self.field}Selector")
        if parameters.get(self.field) or (reference is None and selector is None):
            return {}
        target = self._get(client, reference) if reference else self._select(client, obj, selector)
        if not (value := meta.external_name(target)):
            raise UnresolvedError(
                f"{self.field}: referenced field was empty:"
                f" {meta.describe(target)} has no external name yet"
            )
        return {self.field: value, f"{self.field}Ref": {"name": target["metadata"]["name"]}}

    def _get(self, client: Client, reference: Object) -> Object:
        if target := client.find(self.to, Key("", reference["name"])):
            return target
        raise UnresolvedError(
            f"{self.field}: cannot get referenced resource:"
            f" {self.to.kind} {reference['name']} does not exist"
        )

    def _select(self, client: Client, obj: Object, selector: Any) -> Object:
        controller = meta.controller_of(obj)
        for candidate in client.items(Query(self.to)):
            is_sibling = controller is not None and controller == meta.controller_of(candidate)
            if meta.has_labels(candidate, selector.get("matchLabels") or {}) and (
                is_sibling or not selector.get("matchControllerRef")
            ):
                return candidate
        raise UnresolvedError(f"{self.field}: no resources matched selector")
