"""Renders a composite without using any secret value.

Every input is redacted first, so no output can depend on a hidden value, however it is encoded. To
find the fields that would, the composite is rendered twice, with different stand-ins for the masks.
"""

import copy
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from reconcilers.composition import functions
from reconcilers.composition.kinds import FUNCTION
from reconcilers.composition.rendering.messages import FunctionError, Requirement, Resource
from reconcilers.composition.rendering.render import RenderError, Rendering, render
from reconcilers.composition.rendering.sources import ClusterSources
from reconcilers.kube.client import Client
from reconcilers.resource.keys import SECRET, Key, Object
from xplane_admin.analysis import fields
from xplane_admin.analysis.redaction.redact import MASK, redact, redact_text
from xplane_admin.changes.manifests import masks

# Both are base64, and differ in length, so that they pass through most transforms and stay apart.
_STAND_INS = ("aGlkZGVu", "c2VjcmV0LXZhbHVl")
_MAX_MESSAGE = 1000


class Desired(NamedTuple):
    object: Object
    """The composed resource with stand-ins for hidden values. Use it only for comparing."""
    shown: Object
    """The same resource, with a mask for each value that is hidden or depends on a hidden one."""


@dataclass(frozen=True)
class Rendered:
    children: dict[str, Desired]
    unrendered: dict[str, str]
    warnings: list[str]
    rendering: Rendering


def rendered(
    client: Client, composite: Object, revision: Object, observed: dict[str, Object]
) -> Rendered:
    """Renders the composite with the revision. Raises `RenderError`."""
    safe = redact({"spec": revision["spec"]})
    runnable = _runnable(client, revision, safe)
    inputs = [redact(composite), runnable, {name: redact(obj) for name, obj in observed.items()}]
    sources = _StandInSources(client, _STAND_INS[0])
    try:
        first = second = sources.render(inputs)
        if sources.used_stand_in:
            second = _StandInSources(client, _STAND_INS[1]).render(inputs)
    except RenderError as error:
        if not sources.used_stand_in:
            raise
        raise RenderError(f"{error} (hidden values were replaced, which may be why)") from None
    others = {name: child.object for name, child in second.resources.items()}
    # A native template's warning repeats why it is unrendered.
    warnings = [it.message for it in first.reports if it.severity == "warning" and not first.native]
    children = {}
    for name, child in first.resources.items():
        # A program may have put a real value in it, and comparing that would test a guess.
        compared = child.object if runnable == safe else redact(child.object)
        masked = _mask_differences(child.object, others.get(name, child.object))
        children[name] = Desired(compared, redact(masked))
    return Rendered(
        children,
        {name: safe_message(why) for name, why in first.unrendered.items()},
        [safe_message(warning) for warning in warnings],
        first,
    )


def outside_steps(client: Client, revision: Object) -> Iterator[Object]:
    """The steps that are not built in. Only those can put a connection detail in a resource."""
    time_left = ClusterSources(client).time_left
    for step in fields.mappings(revision, "spec.pipeline"):
        function = client.find(FUNCTION, Key("", fields.text(step, "functionRef.name")))
        try:
            if not function or functions.runner(function, time_left=time_left).how != "built in":
                yield step
        except FunctionError:
            yield step


def safe_message(message: str) -> str:
    """Makes a message safe to show: masks the stand-ins, redacts it and shortens it."""
    for stand_in in _STAND_INS:
        message = message.replace(stand_in, MASK)
    return fields.shorten(redact_text(message), _MAX_MESSAGE)


class _StandInSources(ClusterSources):
    def __init__(self, client: Client, stand_in: str) -> None:
        super().__init__(client)
        self._stand_in = stand_in
        self.used_stand_in = False

    def render(self, inputs: list[Any]) -> Rendering:
        composite, revision, observed = self._with_stand_ins(inputs)
        children = {name: Resource(obj) for name, obj in observed.items()}
        return render(Resource(composite), revision, children, self)

    def required(self, wanted: Requirement) -> list[Object]:
        if (wanted.api_version, wanted.kind) == (SECRET.api_version, SECRET.kind):
            raise FunctionError("it requires a Secret, and a preview never reads one")
        return [self._with_stand_ins(redact(obj)) for obj in super().required(wanted)]

    def credentials(self, key: Key) -> Object | None:
        raise FunctionError("it takes credentials, and a preview never reads a Secret")

    def _with_stand_ins(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {name: self._with_stand_ins(item) for name, item in value.items()}
        if isinstance(value, list):
            return [self._with_stand_ins(item) for item in value]
        if isinstance(value, str) and MASK in value:
            self.used_stand_in = True
            return value.replace(MASK, self._stand_in)
        return value


def _runnable(client: Client, revision: Object, redacted: Object) -> Object:
    """The redacted revision, with the templates and scripts of its outside steps restored."""
    safe = copy.deepcopy(redacted)
    steps = zip(*(fields.mappings(one, "spec.pipeline") for one in (revision, safe)), strict=True)
    outside = list(outside_steps(client, revision))
    for step, safe_step in steps:
        if step in outside and step.get("input"):
            safe_step["input"] = _with_programs(step["input"], safe_step["input"])
    return safe


def _with_programs(real: Any, safe: Any) -> Any:
    """Restores multi-line strings, as a mask would break a script. The output is redacted."""
    if isinstance(safe, dict):
        return {name: _with_programs(real.get(name), item) for name, item in safe.items()}
    if isinstance(safe, list):
        return [_with_programs(*pair) for pair in zip(real, safe, strict=True)]
    return real if safe != MASK and isinstance(real, str) and "\n" in real else safe


def _mask_differences(one: Any, other: Any) -> Any:
    """`one`, with a mask wherever `other` differs."""
    if isinstance(one, dict) and isinstance(other, dict):
        return {name: _mask_differences(item, other.get(name)) for name, item in one.items()}
    if isinstance(one, list) and isinstance(other, list) and len(one) == len(other):
        return [_mask_differences(*pair) for pair in zip(one, other, strict=True)]
    return one if masks.same(one, other) else MASK
