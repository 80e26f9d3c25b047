"""The status that Operator SDK gives a Helm release, and the wait between failed attempts."""

import time
from dataclasses import dataclass, field

import orjson

from reconcilers.operators.context import Context
from reconcilers.operators.helm import redaction
from reconcilers.operators.helm.history import Revision
from reconcilers.resource import conditions, meta, names
from reconcilers.resource.conditions import Condition
from reconcilers.resource.keys import Object

RELEASE_FAILED, IRRECONCILABLE = "ReleaseFailed", "Irreconcilable"
FIRST_WAIT, MAX_WAIT = 5.0, 600.0

_ATTEMPTS = "failedAttempts"


@dataclass
class Status:
    """Writes as the status is sent, so that a failed reconcile also reports what it found."""

    ctx: Context[Object]
    _conditions: dict[str, Condition | None] = field(default_factory=dict)
    _fields: dict[str, Object | None] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.ctx.before_status(self._write)
        self._set(Condition("Initialized", True, "Initialized"))

    def deployed(self, revision: Revision) -> None:
        is_first = revision.number == 1 or revision.description == "Install complete"
        reason = "InstallSuccessful" if is_first else "UpgradeSuccessful"
        message = f"Revision {revision.number} of {revision.chart['name']} {revision.chart['version']}"
        self._set(Condition("Deployed", True, reason, message))
        manifest = redaction.manifest(revision.objects)
        release = {"name": self.ctx.name} | ({"manifest": manifest} if manifest else {})
        self._fields["deployedRelease"] = release

    def uninstalled(self, message: str) -> None:
        self._set(Condition("Deployed", False, "UninstallSuccessful", message))
        self._fields["deployedRelease"] = None
        self.released()

    def released(self) -> None:
        self._conditions[RELEASE_FAILED] = self._fields[_ATTEMPTS] = None

    def failed(self, reason: str, message: str, chart: str) -> None:
        count = self._attempts(chart).get("count", 0) + 1
        self._set(Condition(RELEASE_FAILED, True, reason, message))
        self._fields[_ATTEMPTS] = {"count": count, "last": meta.timestamp(), "of": self._inputs(chart)}

    def recent_failure(self, chart: str) -> str:
        """The last attempt's error, while it is too early for another.

        The queue's backoff is not enough: an attempt changes descendants, which starts a reconcile.
        """
        attempts = self._attempts(chart)
        if not (last := meta.parse_time(attempts.get("last"))):
            return ""
        wait = min(FIRST_WAIT * 2 ** min(attempts["count"] - 1, 20), MAX_WAIT)
        is_recent = time.time() < last.timestamp() + wait
        return str(self.ctx.condition(RELEASE_FAILED).get("message", "")) if is_recent else ""

    def irreconcilable(self, message: str | None) -> None:
        found = Condition(IRRECONCILABLE, True, "ReconcileError", message) if message else None
        self._conditions[IRRECONCILABLE] = found

    def _attempts(self, chart: str) -> Object:
        attempts = self.ctx.status.get(_ATTEMPTS) or {}
        return attempts if attempts.get("of") == self._inputs(chart) else {}

    def _inputs(self, chart: str) -> str:
        """Changes with the chart, the spec, and annotations such as a request to reconcile."""
        obj = self.ctx.object
        annotations = {k: v for k, v in meta.annotations(obj).items() if not k.startswith("kubectl")}
        given = [obj["metadata"].get("generation"), annotations]
        return names.digest(chart, orjson.dumps(given, option=orjson.OPT_SORT_KEYS).decode())

    def _set(self, condition: Condition) -> None:
        self._conditions[condition.type] = condition

    def _write(self, status: Object) -> None:
        generation = self.ctx.object["metadata"].get("generation")
        for type, condition in self._conditions.items():
            if condition:
                conditions.put(status, condition, generation, like_kubernetes=True)
            else:
                conditions.remove(status, type)
        for name, value in self._fields.items():
            if value:
                status[name] = value
            else:
                status.pop(name, None)
