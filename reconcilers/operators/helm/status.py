"""The status that Operator SDK gives a Helm release, and the wait between failed attempts."""

import time

import orjson

from reconcilers.operators.context import Context
from reconcilers.operators.helm import redaction
from reconcilers.operators.helm.history import Revision
from reconcilers.resource import meta, names
from reconcilers.resource.keys import Object

RELEASE_FAILED = "ReleaseFailed"
FIRST_WAIT, MAX_WAIT = 5.0, 600.0

_ATTEMPTS = "failedAttempts"


class Status:
    """What is set here is sent even if the reconcile fails."""

    def __init__(self, ctx: Context[Object]) -> None:
        self.ctx = ctx
        ctx.keep_status()
        ctx.set_condition("Initialized", True, "Initialized")

    def deployed(self, revision: Revision, overrides: Object) -> None:
        is_first = revision.number == 1 or revision.description == "Install complete"
        reason = "InstallSuccessful" if is_first else "UpgradeSuccessful"
        message = (
            f"Revision {revision.number} of {revision.chart['name']} {revision.chart['version']}"
        )
        if revision.description.startswith("Rollback"):
            message += f": {revision.description}"
        self.ctx.set_condition("Deployed", True, reason, message)
        manifest = redaction.manifest(revision.objects, overrides)
        release = {"name": self.ctx.name} | ({"manifest": manifest} if manifest else {})
        self.ctx.set_status({"deployedRelease": release})

    def uninstalled(self, message: str) -> None:
        self.ctx.set_condition("Deployed", False, "UninstallSuccessful", message)
        self.ctx.set_status({"deployedRelease": None})
        self.released()

    def released(self) -> None:
        self.ctx.remove_condition(RELEASE_FAILED)
        self.ctx.set_status({_ATTEMPTS: None})

    def failed(self, reason: str, message: str, chart: str) -> None:
        count = self._attempts(chart).get("count", 0) + 1
        attempts = {"count": count, "last": meta.timestamp(), "of": self._inputs(chart)}
        self.ctx.set_condition(RELEASE_FAILED, True, reason, message)
        self.ctx.set_status({_ATTEMPTS: attempts})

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

    def _attempts(self, chart: str) -> Object:
        attempts = self.ctx.status.get(_ATTEMPTS) or {}
        return attempts if attempts.get("of") == self._inputs(chart) else {}

    def _inputs(self, chart: str) -> str:
        """Changes with the chart, the spec, and annotations such as a request to reconcile."""
        obj = self.ctx.object
        annotations = {
            k: v for k, v in meta.annotations(obj).items() if not k.startswith("kubectl")
        }
        given = [obj["metadata"].get("generation"), annotations]
        return names.digest(chart, orjson.dumps(given, option=orjson.OPT_SORT_KEYS).decode())
