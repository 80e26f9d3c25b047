"""Finds the values that must stay out of a run's log, artifact and conditions."""

from collections.abc import Iterator
from typing import Any

from reconcilers.operators.helm import redaction
from reconcilers.resource.keys import SECRET, Object


def among(*, variables: list[Object], seen: Any) -> set[str]:
    """The variables whose names suggest a secret, and the data of each Secret within `seen`."""
    found = [*redaction.in_values(variables), *redaction.in_secrets(_secrets(seen))]
    return {text for text in found if len(text) >= redaction.MIN_LENGTH}


def _secrets(value: Any) -> Iterator[Object]:
    if isinstance(value, dict):
        # Neither a list's items nor a task's arguments need to name their type in full.
        typed = {"apiVersion": SECRET.api_version, "kind": SECRET.kind}
        if value.get("kind") == "Secret":
            yield value | typed
        elif value.get("kind") == "SecretList" and isinstance(value.get("items"), list):
            yield from (item | typed for item in value["items"] if isinstance(item, dict))
        value = list(value.values())
    for each in value if isinstance(value, list) else ():
        yield from _secrets(each)
