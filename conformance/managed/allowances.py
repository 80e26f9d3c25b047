"""The differences that the comparison tolerates: one for each row of the table in the docs.

Each is named by the first cell of its row in docs/reference/differences.md, and accepts only the
values that the row describes.
"""

import re
from dataclasses import dataclass

from conformance.managed.sides import OWN
from reconcilers.managed.reconciler import FINALIZER
from reconcilers.resource import meta

PHRASES = (
    *(f"^{verb} failed: " for verb in ("connect", "observe", "create", "update", "delete")),
    "^cannot determine creation result",
    "^cannot resolve references: ",
    "cannot get referenced resource",
    "no resources matched selector",
    "referenced field was empty",
    "external resource does not exist",
    "^cannot create or update connection secret: ",
    "existing secret is not controlled by UID",
    "refusing to modify uncontrolled secret of type",
    r"^`spec.managementPolicies` is set to a value\(",
    "which is not supported",
)
"""The parts of messages that alerts and consoles, ours included, match on."""

_EXTERNAL_ERROR = re.compile("(scripted failure|InvalidToken|AlreadyExists|NotFound).*")
_FAILED_TO_OBSERVE = "event CannotObserveExternalResource"
_HANDLED = "status lastHandledReconcileAt"
_AT_PROVIDER = "status atProvider"
_OBSERVED = ("Ready", "Ready.message", _AT_PROVIDER)

ALLOWANCES = {}
"""Each takes a reconcile, a field's name and its value on each side, and accepts the difference."""

DIVERGENCES = {}
"""Each recognises a reconcile after which the sides cannot be compared any more."""


@dataclass(frozen=True)
class Reconcile:
    """One reconcile on both sides. Each dict has the fields that `snapshots` names."""

    role: str
    before: dict
    """Go's object, just before the reconcile."""
    found: dict | None
    """The external resource, just before the reconcile."""
    earlier_go: dict
    earlier_ours: dict
    """What the previous reconcile of this object left."""
    go: dict
    ours: dict

    @property
    def has_observed(self):
        error = self.go.get(f"{_FAILED_TO_OBSERVE}.message", "external resource does not exist")
        return "disconnect" in verbs(self.go) and error == "external resource does not exist"

    @property
    def has_found_it(self):
        return self.has_observed and bool(self.found)

    @property
    def has_missed_it(self):
        return self.has_observed and not self.found

    def go_kept(self, field):
        return self.go.get(field) == self.before.get(field)

    def ours_kept(self, field):
        return self.ours.get(field) == self.earlier_ours.get(field)

    def is_as_found(self, field):
        """Whether our Ready or atProvider describes the external resource that was found."""
        state = self.found["state"]
        if field == _AT_PROVIDER:
            seen = self.ours.get(field, {})
            return all(seen.get(name) == self.found[name] for name in ("size", "tier", "state"))
        if state == "available":
            return self.ours.get("Ready") == "True Available" and not self.ours["Ready.message"]
        return self.ours.get("Ready") in ("False Creating", "False Unavailable")


def verbs(fields):
    return [verb for verb, *_ in fields.get("calls", [])]


def phrases(message):
    return {phrase for phrase in PHRASES if re.search(phrase, message or "")}


def judge(reconcile, differing):
    """Returns the allowances that the differing fields need, and the fields that none accepts."""
    for name, has_diverged in DIVERGENCES.items():
        if differing and has_diverged(reconcile):
            return {name}, []
    used, unlisted = set(), []
    for field in differing:
        values = reconcile.go.get(field), reconcile.ours.get(field)
        accepting = (name for name, test in ALLOWANCES.items() if test(reconcile, field, *values))
        if name := next(accepting, None):
            used.add(name)
        elif not _is_left_over(reconcile, field):
            unlisted.append(field)
    return used, unlisted


def _is_left_over(r, field):
    """Whether an earlier, accepted difference in the status stays because nothing replaced it."""
    is_in_status = field.startswith(("Ready", "Synced", "status "))
    return is_in_status and not r.has_found_it and r.go_kept(field) and r.ours_kept(field)


def _row(table, name):
    return lambda test: table.setdefault(name, test)


@_row(DIVERGENCES, "A create times out")
def _(r):
    return (
        "deadline exceeded" in r.go.get("event CannotCreateExternalResource.message", "")
        and r.ours["Synced.message"].startswith("create failed: the provider gave no answer")
        and r.go["calls"] == r.ours["calls"]
        and (r.go["create is unfinished"], r.ours["create is unfinished"]) == (False, True)
    )


@_row(DIVERGENCES, "A create that is safe to repeat took effect, but was not recorded")
def _(r):
    stamp = f"annotation {meta.CREATE_SUCCEEDED}"
    return (
        r.has_found_it
        and r.go["calls"] == r.ours["calls"]
        and r.go_kept(stamp)
        and r.go.get(stamp) != r.ours.get(stamp)
        and r.ours.get(stamp) == r.ours.get(f"annotation {meta.CREATE_PENDING}")
    )


@_row(DIVERGENCES, "A person names an external resource that does not exist")
def _(r):
    return (
        r.ours.get("Synced") == "False NothingToAdopt"
        and r.has_missed_it
        and f"annotation {meta.EXTERNAL_NAME}" in r.before
        and f"annotation {meta.CREATE_SUCCEEDED}" not in r.before
        and "create" not in verbs(r.ours)
    )


@_row(DIVERGENCES, "A resource is deleted before it has the provider's finalizer")
def _(r):
    return (
        r.role == "network"
        and r.before.get("is deleting")
        and FINALIZER not in r.before["finalizers"]
        and (r.go["result"] == "retry" or verbs(r.go))
        and (r.ours["result"], verbs(r.ours)) == ("done", [])
    )


@_row(DIVERGENCES, "A reference names another namespace")
def _(r):
    asked = r.before.get("spec", {}).get("forProvider", {}).get("parentIdRef", {})
    return (
        asked.get("namespace", OWN) != OWN
        and "is out of reach" in (r.ours.get("Synced.message") or "")
        and not verbs(r.ours)
    )


@_row(DIVERGENCES, "A selector matches the resource itself")
def _(r):
    own_name = r.go.get(f"annotation {meta.EXTERNAL_NAME}")
    return (
        own_name
        and r.go["spec"]["forProvider"].get("parentId") == own_name
        and "no resources matched selector" in phrases(r.ours["Synced.message"])
    )


@_row(DIVERGENCES, "The target of an optional reference is missing")
def _(r):
    asked = r.before.get("spec", {}).get("forProvider", {}).get("parentIdRef", {})
    return (
        asked.get("policy", {}).get("resolution") == "Optional"
        and re.match("cannot patch the managed resource.*null", r.go["Synced.message"] or "")
        and r.ours["spec"] == r.before["spec"]
        and r.ours["Synced"] == "True ReconcileSuccess"
    )


@_row(DIVERGENCES, "The credentials Secret lacks the key")
def _(r):
    message = r.ours.get("Synced.message") or ""
    return re.match("connect failed: .* has no key token", message) and "connect" in verbs(r.go)


@_row(ALLOWANCES, "The wording of messages")
def _(r, field, go, ours):
    if not (field.endswith(".message") and field.startswith(("Synced", "Terminating", "event "))):
        return False
    quoted = _EXTERNAL_ERROR.search(go or "")
    if field.startswith("event "):
        unprefixed = re.sub(r"^\w+ failed: ", "", ours)
        return unprefixed == go if quoted else phrases(unprefixed) == phrases(go)
    return not quoted and phrases(go) == phrases(ours)


@_row(ALLOWANCES, "The `UpToDate` condition")
def _(r, field, go, ours):
    return field == "UpToDate" and go is None


@_row(ALLOWANCES, "`observedGeneration`")
def _(r, field, go, ours):
    is_one = field in (
        "Ready.observedGeneration",
        "Terminating.observedGeneration",
        "status observedGeneration",
    )
    return is_one and (go or 0) < (ours or 0) <= r.ours["generation"]


@_row(ALLOWANCES, "A reconcile adds the finalizer, or late-initialises")
def _(r, field, go, ours):
    has_saved = not (r.go_kept("finalizers") and r.go_kept("spec"))
    is_lost = field in _OBSERVED and has_saved and r.go_kept(field)
    return is_lost and r.has_found_it and r.is_as_found(field)


@_row(ALLOWANCES, "The external resource is not ready")
def _(r, field, go, ours):
    is_unready = r.has_found_it and r.found["state"] != "available" and not r.go.get("is deleting")
    return field == "Ready" and is_unready and r.is_as_found(field)


@_row(ALLOWANCES, "The external resource is not found")
def _(r, field, go, ours):
    return field == _AT_PROVIDER and r.has_missed_it and ours is None


@_row(ALLOWANCES, "It is not found, and the policies do not allow `Create`")
def _(r, field, go, ours):
    expected = {
        "Ready": "False Unavailable",
        "Ready.message": None,
        "Synced": "False ReconcileError",
        _FAILED_TO_OBSERVE: ["Warning"],
    }
    may_create = {"*", "Create"} & set(r.before.get("spec", {}).get("managementPolicies", []))
    return r.has_missed_it and not may_create and (field, ours) in expected.items()


@_row(ALLOWANCES, "A reconcile only waits")
def _(r, field, go, ours):
    others = [name for name in r.before.get("finalizers", []) if name != FINALIZER]
    is_held = r.has_observed and r.before["is deleting"] and others
    if not (is_held or "event PendingExternalResource" in r.go) or not r.go_kept(field):
        return False
    expected = {
        "Synced": "True ReconcileSuccess",
        "Synced.observedGeneration": r.ours.get("generation"),
        _HANDLED: r.ours.get(f"annotation {meta.RECONCILE_REQUESTED}"),
    }
    if is_held:
        expected |= {"Ready": "False Deleting", "Ready.message": f"Waiting for {', '.join(others)}"}
    is_observation = field == _AT_PROVIDER and r.has_found_it and r.is_as_found(field)
    return is_observation or (field, ours) in expected.items()


@_row(ALLOWANCES, "The connection Secret cannot be written")
def _(r, field, go, ours):
    has_failed = "event CannotPublishConnectionDetails" in r.go
    return field in ("Ready", "Ready.message") and has_failed and r.ours_kept(field)


@_row(ALLOWANCES, "The connection Secret's labels")
def _(r, field, go, ours):
    return field == "secret.labels" and ours == go | {meta.MANAGED_BY: meta.MANAGER}


@_row(ALLOWANCES, "The reconcile after an update, or during a slow create")
def _(r, field, go, ours):
    is_under_way = "update" in verbs(r.ours) or r.ours.get("Ready") == "False Creating"
    return (field, go, ours) == ("result", "poll", "retry") and r.has_found_it and is_under_way


@_row(ALLOWANCES, "The time of the next poll")
def _(r, field, go, ours):
    return field == "result.seconds" and r.role == "network" and 0.9 <= ours / max(go, 1) <= 1


@_row(ALLOWANCES, "Events that would repeat")
def _(r, field, go, ours):
    reported_in = {
        "event ReconciliationPaused": "Synced",
        "event ReconcileRequestHandled": _HANDLED,
        "event UsageAccounting": "Terminating",
    }
    if field not in reported_in or ours is not None:
        return False
    return r.ours_kept(reported_in[field]) or not r.ours.get("exists")


@_row(ALLOWANCES, "A `ProviderConfigUsage`")
def _(r, field, go, ours):
    if field == "usage":
        return ours is None and (r.before.get("is deleting") or not r.before)
    return field == "usage.finalizers" and ours == []


@_row(ALLOWANCES, "A ProviderConfig's status")
def _(r, field, go, ours):
    is_added = field in ("Ready", "Synced", "event CannotReadCredentials") and go is None
    is_checked_again = field.startswith("result") and r.ours["result"] != "done"
    return r.role == "config" and (is_added or is_checked_again)
