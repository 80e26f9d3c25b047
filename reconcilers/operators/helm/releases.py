"""Installs, upgrades and rolls back one release.

The deployed revision's Secret is annotated with a digest of the chart and values that it is known
to match. While the digest holds, no helm process is needed to know that nothing has changed.
"""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from reconcilers.operators.helm import history, values
from reconcilers.operators.helm.charts import Chart
from reconcilers.operators.helm.commands import Helm
from reconcilers.operators.helm.history import DEPLOYED, FAILED, History, ReleaseError, Revision
from reconcilers.operators.helm.resources import Resources, is_namesake
from reconcilers.resource import meta, names
from reconcilers.resource.keys import Object

INPUTS = "xplane-admin.dev/inputs"
OTHERS_TIME = 600.0
"""Seconds for which somebody else's unfinished revision counts as under way."""
_ROLLBACK = "Rollback to "


def why_foreign(revision: Revision, chart: Chart, owner: Object) -> str:
    """Why the owner may not touch the release, or nothing if it may."""
    name = owner["metadata"]["name"]
    if revision.chart["name"] != chart.name:
        return f"a release named {name} exists already, of the chart {revision.chart['name']}"
    if (other := meta.controller_of(revision.secret)) and not is_namesake(other, owner):
        return f"a release named {name} exists already, for {other['kind']} {other['name']}"
    return ""


@dataclass
class Release:
    helm: Helm
    chart: Chart
    history: History
    resources: Resources
    force_upgrade: bool
    force_rollback: bool

    def recover(self) -> None:
        """Ends a revision that a killed process left pending.

        An object has one reconcile at a time, whose programs end with it. So only a revision that
        no operator made can still be under way.
        """
        last = self.history.last
        if not (last and last.is_unfinished):
            return
        if last.age < OTHERS_TIME and not last.is_by_operator:
            raise ReleaseError(f"revision {last.number} is {last.status}: somebody is running helm")
        self.history.mark_failed(last)
        self.history = self.history.reread()

    def is_settled(self) -> bool:
        last = self.history.last
        return bool(last and last.status == DEPLOYED and self._known(last) == self._inputs(last))

    def converge(self) -> bool:
        """Makes the release match the chart and values. Returns whether that took a revision."""
        good, last = self.history.good, self.history.last
        is_changed = True
        if not (good and last):
            self._install()
        elif last.status != DEPLOYED or self._renders_differently(last):
            self._upgrade(good, last)
        else:
            is_changed = False
        if (last := self.history.last) and not self.is_settled():
            self.history.annotate(last, {INPUTS: self._inputs(last)})
        return is_changed

    def _install(self) -> None:
        """A failed install is not uninstalled: its volumes may hold data from an earlier one."""
        before = self.history
        failed = [each for each in before.revisions if each.status == FAILED]
        try:
            self.helm.install()
        finally:
            # Unlike an upgrade, an install does not delete what the last attempt had and it lacks.
            if failed and (last := before.reread().last) and last.number > _last_number(before):
                for each in failed:
                    self.resources.prune(self.helm.ctx, before.key, _dropped(each, last))
            self._drop(failed, before)

    def _upgrade(self, good: Revision, last: Revision) -> None:
        before = self.history
        stale = [each for each in before.revisions if each.number > good.number]
        if stale and last.values not in (self.helm.values, good.values):
            # Only a rollback removes what the unfinished revision added. If it fails, the new
            # values may be what mends the release.
            with suppress(ReleaseError):
                self._roll_back(good)
            before = self.history
            good = before.good or good
        try:
            self.helm.upgrade(force=self.force_upgrade)
        except ReleaseError as error:
            self.history = before.reread()
            if _last_number(self.history) == _last_number(before):
                raise  # Helm stopped before it changed anything
            stale = [each for each in before.revisions if each.number > good.number]
            try:
                target, replaced = self._origin(good)
                self._roll_back(target)
                stale += replaced
            except ReleaseError as second:
                raise ReleaseError(f"{error}; the rollback failed too: {second}") from None
            finally:
                self._drop(stale, before)
            raise ReleaseError(f"{error}; rolled back to revision {target.number}") from None
        self.history = before.reread()

    def _roll_back(self, target: Revision) -> None:
        # A failed upgrade has not yet deleted the objects that it drops, and Helm cannot roll back
        # an existing object that the last revision does not list.
        if (last := self.history.last) and (dropped := _dropped(target, last)):
            self.history.set_objects(last, [*last.objects, *dropped])
        try:
            self.helm.roll_back(target.number, force=self.force_rollback)
        finally:
            self.history = self.history.reread()

    def _origin(self, good: Revision) -> tuple[Revision, list[Revision]]:
        """The revision to go back to, and the records of an earlier failure and its rollback."""
        number = good.description.removeprefix(_ROLLBACK)
        origin = self.history.numbered(int(number)) if number.isdecimal() else None
        if not (origin and good.is_by_operator):
            return good, []
        between = (e for e in self.history.revisions if origin.number < e.number < good.number)
        return origin, [*(each for each in between if each.has_failed), good]

    def _drop(self, stale: list[Revision], before: History) -> None:
        """Deletes the records of earlier attempts, if a new one has taken their place."""
        self.history = before.reread()
        if stale and _last_number(self.history) > _last_number(before):
            self.history.delete(stale)
            self.history = before.reread()

    def _renders_differently(self, deployed: Revision) -> bool:
        candidate = self.helm.render()
        has_same_inputs = (
            self._known(deployed) in (None, self._inputs(deployed))
            and deployed.values == (candidate.get("config") or {})
            and _source(deployed.release) == _source(candidate)
        )
        if has_same_inputs and not (self._known(deployed) or self.chart.subcharts()):
            return False  # a release records all of its chart but the subcharts
        # With the same inputs, hooks differ only where they tell an upgrade from an install.
        old, new = (_by_name(e, hooks=not has_same_inputs) for e in (deployed.release, candidate))
        if old == new:
            return False
        if not has_same_inputs or old.keys() != new.keys():
            return True
        # What also differs between two renderings is random, and no reason for an upgrade.
        again = _by_name(self.helm.render(), hooks=False)
        return any(old[name] != new[name] == again.get(name) for name in new)

    def _known(self, revision: Revision) -> str | None:
        return meta.annotations(revision.secret).get(INPUTS)

    def _inputs(self, revision: Revision) -> str:
        # With the Secret's data in it, the digest lets nobody test a guess at a value.
        given = values.encode(self.helm.values).decode()
        return names.digest(self.chart.digest, given, revision.secret["data"]["release"], length=32)


def _last_number(revisions: History) -> int:
    return revisions.last.number if revisions.last else 0


def _dropped(old: Revision, new: Revision) -> list[Object]:
    """The objects of `old` that `new` lacks. A manifest may or may not name its own namespace."""

    def place(obj: Object) -> tuple[str, str, str]:
        kind, namespace, name = _name(obj)
        return kind, namespace or new.release["namespace"], name

    listed = set(map(place, new.objects))
    return [obj for obj in old.objects if place(obj) not in listed]


def _name(obj: Object) -> tuple[str, str | None, str]:
    return obj["kind"], obj["metadata"].get("namespace"), obj["metadata"]["name"]


def _by_name(release: Object, *, hooks: bool) -> dict[tuple[str, str | None, str], Object]:
    return {
        _name(obj): obj
        for obj in history.everything(release if hooks else release | {"hooks": []})
        if not str(meta.annotations(obj).get("helm.sh/hook")).startswith("test")
    }


def _source(release: Object) -> list[Any]:
    """What a release records of its chart, in the same form for Helm 3 and 4."""
    chart = release["chart"]
    files = [*(chart.get("templates") or []), *(chart.get("files") or [])]
    versions = [chart["metadata"].get(name) for name in ("version", "appVersion")]
    return [versions, chart["values"], {f["name"]: f["data"] for f in files}]
