"""Parameters that can be filled in from other managed resources."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from typing import Any, Literal, Protocol

from reconcilers.kube.client import Client, Query
from reconcilers.managed import fields
from reconcilers.resource import meta, schema
from reconcilers.resource.crds import Name, NameRef
from reconcilers.resource.keys import Key, Kind, Object
from reconcilers.resource.paths import dig
from reconcilers.resource.schema import Model
from reconcilers.runtime.controller import Dependency

SECTIONS = ("forProvider", "initProvider")


class ReferenceTarget(Protocol):
    def kinds(self) -> Sequence[Kind]:
        """The Kubernetes kinds of the target: cluster-scoped, namespaced or both."""


@dataclass(frozen=True)
class Reference:
    """Lets a parameter, or a list, take its value from other managed resources."""

    to: ReferenceTarget | str
    """The target's declaration. A kind in the same API group can be given by name, for cycles."""
    _: KW_ONLY
    extract: Callable[[Object], Any] = meta.external_name
    """Reads the value from the target object. While it is empty or missing, the referrer waits."""
    ref: str | None = None
    """The field that names the targets, if not `<parameter>Ref` (for a list, `<parameter>Refs`)."""
    selector: str | None = None
    """The field that selects the targets, if not `<parameter>Selector`."""


class UnresolvedError(Exception):
    """The target does not exist yet, or has no value yet."""


class OutOfReachError(Exception):
    """A reference or selector names another namespace."""


class _Policy(Model):
    resolution: Literal["Required", "Optional"] = "Required"
    """With Optional, a target that is missing or has no value yet is not an error."""
    resolve: Literal["Always", "IfNotPresent"] | None = None
    """With Always, the value is worked out again on every reconcile. Otherwise it is final."""


class _Ref(NameRef):
    policy: _Policy | None = None


class _Selector(Model):
    match_labels: dict[str, str] | None = None
    match_controller_ref: bool | None = None
    """Only select a resource that has the same controller as this one."""
    policy: _Policy | None = None


class _Namespace(Model):
    namespace: Name | None = None
    """If given, it must be this resource's own."""


@dataclass(frozen=True, kw_only=True)
class BoundReference:
    """A `Reference` for one kind in one scope.

    The parameter (`field`), its `ref` and its `selector` are siblings in the object at the path
    `within`. The methods call that object the holder.
    """

    within: tuple[str, ...]
    field: str
    ref: str
    selector: str
    many: bool
    to: Kind
    is_by_name: bool
    """The target was given by its name, so only the enabled declarations show that it exists."""
    extract: Callable[[Object], Any]

    def add_to(self, parameters: Object) -> bool:
        """Adds the ref and selector fields to a schema. False if the parameter is not in it."""
        holder = fields.schema_at(parameters, self.within)
        if holder is None or self.field not in holder["properties"]:
            return False
        ref, selector = schema.of(_Ref), schema.of(_Selector)
        for companion in (ref, selector) if self.to.namespaced else ():
            companion["properties"] |= schema.of(_Namespace)["properties"]
        if self.many:
            ref = {"type": "array", "items": ref}
        # Keep this wording: other consoles parse the target's kind out of it.
        purpose = f"a {self.to.kind} to populate {self.field}."
        holder["properties"] |= {
            self.ref: ref | {"description": f"Reference to {purpose}"},
            self.selector: selector | {"description": f"Selector for {purpose}"},
        }
        return True

    def dependencies(self, obj: Object) -> Iterator[Dependency]:
        """The objects whose changes could change the value. A final value has none."""
        for holder in self._unresolved_holders(obj["spec"]):
            if self._uses_selector(holder):
                yield self._candidates(obj, holder[self.selector])
            else:
                for ref in self._refs(holder):
                    yield Dependency(self.to, Key(Key.of(obj).namespace, ref["name"]))

    def resolve(self, client: Client, obj: Object, spec: Object) -> None:
        """Writes the resolved values into `spec`, which is a copy of the object's spec."""
        for holder in self._unresolved_holders(spec):
            try:
                if self._uses_selector(holder):
                    holder.update(self._resolve_by_selector(client, obj, holder[self.selector]))
                else:
                    holder.update(self._resolve_by_name(client, obj, holder))
            except (UnresolvedError, OutOfReachError) as error:
                raise type(error)(f"{'.'.join((*self.within, self.field))}: {error}") from None

    def _unresolved_holders(self, spec: Object) -> Iterator[Object]:
        for section in SECTIONS:
            for holder in fields.objects_at(spec, (section, *self.within)):
                selector = holder.get(self.selector)
                asking = self._refs(holder) if selector is None else [selector]
                if asking and (
                    _is_empty(holder.get(self.field)) or any(map(_resolves_always, asking))
                ):
                    yield holder

    def _candidates(self, obj: Object, selector: Object) -> Dependency:
        """A dependency on the objects that the selector could match, and not on the whole kind:
        otherwise each new object would trigger a reconcile of every waiting referrer."""
        if selector.get("matchControllerRef") and (controller := meta.controller_of(obj)):
            return Dependency(self.to, controller=controller["uid"])
        labels = selector.get("matchLabels") or {}
        return Dependency(self.to, label=min(labels.items(), default=None))

    def _refs(self, holder: Object) -> list[Object]:
        return list(fields.objects_at(holder, [self.ref]))

    def _uses_selector(self, holder: Object) -> bool:
        return not self._refs(holder) or _resolves_always(holder.get(self.selector))

    def _resolve_by_name(self, client: Client, obj: Object, holder: Object) -> Object:
        refs, values = self._refs(holder), []
        for ref in refs:
            key = Key(_namespace(obj, ref), ref["name"])
            try:
                if (target := client.find(self.to, key)) is None:
                    raise UnresolvedError(
                        f"cannot get referenced resource: {self.to.kind} {key} does not exist"
                    )
                values.append(self._value(target))
            except UnresolvedError:
                if not _is_optional(ref):
                    raise
        # A target that went away must not wipe the value that it gave earlier.
        if not values or (len(values) < len(refs) and holder.get(self.field)):
            return {}
        return {self.field: values if self.many else values[0]}

    def _resolve_by_selector(self, client: Client, obj: Object, selector: Object) -> Object:
        names: dict[Any, str] = {}
        try:
            for target in self._matches(client, obj, selector):
                names.setdefault(self._value(target), target["metadata"]["name"])
                if not self.many:
                    break
            if not names:
                raise UnresolvedError("no resources matched selector")
        except UnresolvedError:
            if _is_optional(selector):
                return {}
            raise
        values = sorted(names)
        where = {"namespace": Key.of(obj).namespace} if self.to.namespaced else {}
        refs = [{"name": names[value], **where} for value in values]
        if self.many:
            return {self.field: values, self.ref: refs}
        return {self.field: values[0], self.ref: refs[0]}

    def _matches(self, client: Client, obj: Object, selector: Object) -> Iterator[Object]:
        query = Query(self.to, _namespace(obj, selector))
        selected = partial(_is_selected, obj, selector)
        composite = meta.labels(obj).get(meta.COMPOSITE)
        if composite and selector.get("matchControllerRef") and not self.many:
            # A live list can cost the API server a read of the whole kind, whatever its labels.
            # Siblings nearly always share this label, so list them from the server's cache and then
            # read each one live.
            labels = f"{meta.COMPOSITE}={composite}"
            likely = client.items(replace(query, labels=labels, metadata_only=True, cached=True))
            for hint in filter(selected, likely):
                if (other := client.find(self.to, Key.of(hint))) and selected(other):
                    yield other
        yield from filter(selected, client.items(query))

    def _value(self, target: Object) -> Any:
        try:
            value = self.extract(target)
        except KeyError:
            value = None
        if _is_empty(value):
            what = "external name" if self.extract is meta.external_name else "value for it"
            raise UnresolvedError(
                f"referenced field was empty: {meta.describe(target)} has no {what} yet"
            )
        return value


def _is_selected(obj: Object, selector: Object, other: Object) -> bool:
    controller = dig(meta.controller_of(obj), "uid")
    is_sibling = controller and controller == dig(meta.controller_of(other), "uid")
    return bool(
        other["metadata"]["uid"] != obj["metadata"]["uid"]
        and meta.has_labels(other, selector.get("matchLabels") or {})
        and (is_sibling or not selector.get("matchControllerRef"))
    )


def _namespace(obj: Object, companion: Object) -> str:
    own = Key.of(obj).namespace
    if (asked := companion.get("namespace", own)) != own:
        raise OutOfReachError(f"namespace {asked} is out of reach: only {own} can be referred to")
    return own


def _is_empty(value: object) -> bool:
    return value in (None, "", [])


def _resolves_always(companion: Object | None) -> bool:
    return bool(dig(companion, "policy", "resolve") == "Always")


def _is_optional(companion: Object) -> bool:
    return bool(dig(companion, "policy", "resolution") == "Optional")
