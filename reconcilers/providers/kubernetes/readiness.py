"""Whether the object in the cluster counts as ready."""

from reconcilers.providers.kubernetes import cel
from reconcilers.providers.kubernetes.manifests import Manifest, ObjectError
from reconcilers.providers.kubernetes.types import Readiness


def check(readiness: Readiness) -> None:
    if (readiness.policy == "DeriveFromCelQuery") != bool(readiness.cel_query):
        raise ObjectError("readiness.celQuery and the policy DeriveFromCelQuery need each other")


def obstacle(readiness: Readiness, live: Manifest, *, discreet: bool) -> str:
    """Why the object is not ready, or "". `discreet` leaves out the object's own messages."""
    if readiness.policy == "SuccessfulCreate":
        return ""
    if readiness.policy == "DeriveFromCelQuery":
        answer = cel.evaluate(readiness.cel_query, live)
        if isinstance(answer, bool):
            return "" if answer else "readiness.celQuery is false"
        return "readiness.celQuery has no answer" + ("" if discreet else f": {answer}")
    conditions = _conditions(live)
    if readiness.policy == "DeriveFromObject":
        conditions = [condition for condition in conditions if condition.get("type") == "Ready"]
        if not conditions:
            return "The object has no Ready condition"
    if not conditions:
        return "The object has no conditions"
    return "; ".join(_describe(c, discreet) for c in conditions if c.get("status") != "True")


def _conditions(live: Manifest) -> list[Manifest]:
    status = live.get("status")
    listed = status.get("conditions") if isinstance(status, dict) else None
    return [item for item in listed if isinstance(item, dict)] if isinstance(listed, list) else []


def _describe(condition: Manifest, discreet: bool) -> str:
    why = None if discreet else condition.get("message") or condition.get("reason")
    state = f"{condition.get('type')} is {condition.get('status')}"
    return f"{state}: {why}" if why else state
