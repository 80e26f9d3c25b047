"""Whether the object in the cluster counts as ready."""

from reconcilers.providers.kubernetes import cel
from reconcilers.providers.kubernetes.manifests import Manifest, ObjectError
from reconcilers.providers.kubernetes.types import Readiness
from reconcilers.resource.paths import dig


def check(readiness: Readiness) -> None:
    if (readiness.policy == "DeriveFromCelQuery") != bool(readiness.cel_query):
        raise ObjectError("readiness.celQuery and the policy DeriveFromCelQuery need each other")


def why_not_ready(readiness: Readiness, live: Manifest, *, redact: bool) -> str:
    """Why the object is not ready, or "". `redact` leaves out the object's own messages."""
    if readiness.policy == "SuccessfulCreate":
        return ""
    if readiness.policy == "DeriveFromCelQuery":
        answer = cel.evaluate(readiness.cel_query, live)
        if isinstance(answer, bool):
            return "" if answer else "readiness.celQuery is false"
        return "readiness.celQuery has no answer" + ("" if redact else f": {answer}")
    conditions = _conditions(live)
    if readiness.policy == "DeriveFromObject":
        conditions = [condition for condition in conditions if condition.get("type") == "Ready"]
        if not conditions:
            return "The object has no Ready condition"
    if not conditions:
        return "The object has no conditions"
    return "; ".join(_describe(c, redact) for c in conditions if c.get("status") != "True")


def _conditions(live: Manifest) -> list[Manifest]:
    listed = dig(live, "status", "conditions")
    return [item for item in listed if isinstance(item, dict)] if isinstance(listed, list) else []


def _describe(condition: Manifest, redact: bool) -> str:
    why = None if redact else condition.get("message") or condition.get("reason")
    state = f"{condition.get('type')} is {condition.get('status')}"
    return f"{state}: {why}" if why else state
