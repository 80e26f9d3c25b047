"""The two ways to run in a cluster: a plug-in on its own, and xplane-admin with its four roles."""

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property

from reconcilers.composition.kinds import AGGREGATE
from reconcilers.operators.watches import setting as watches_setting
from reconcilers.resource.keys import Object
from reconcilers.resource.rbac import Rule
from reconcilers.runtime.plugins import Loaded
from xplane_admin.deploy import composing, needs, workloads
from xplane_admin.deploy.accounts import EVERYWHERE, RbacScope, ServiceAccount

# Crossplane puts this on a ClusterRole for each provider and XRD, which reads just their kinds.
_CROSSPLANE_VIEW = "rbac.crossplane.io/aggregate-to-view"


@dataclass(frozen=True)
class BaseInstallation:
    name: str
    loaded: Loaded
    _: KW_ONLY
    controllers: Sequence[str]
    """The names of the plug-ins that `loaded` came from."""
    namespace: str
    watched: Sequence[str] = ()
    image: str = ""

    @property
    def lease(self) -> str:
        return f"{self.name}-dispatch"

    def objects(self) -> Iterator[Object]:
        """Every object to install, in an order in which the objects can be applied."""
        yield from sorted(self.loaded.crds, key=lambda crd: crd["metadata"]["name"])
        yield from self._rbac_objects()
        if self.image:
            yield from self._workloads()

    def _rbac_objects(self) -> Iterator[Object]:
        raise NotImplementedError

    def _workloads(self) -> Iterator[Object]:
        raise NotImplementedError

    @cached_property
    def _scope(self) -> RbacScope:
        return RbacScope(self.watched, self.loaded)

    def _account(self, name: str) -> ServiceAccount:
        return ServiceAccount(name, self.namespace, self._scope)

    def _grant_controller_rules(self, dispatch: ServiceAccount, worker: ServiceAccount) -> None:
        if not (controllers := self.loaded.controllers):
            return
        dispatch.allow(needs.dispatch(controllers))
        dispatch.allow_in(self.namespace, needs.lease(self.lease))
        worker.allow(needs.worker_rules(controllers))
        if composing.is_on(self.loaded):
            dispatch.allow(composing.dispatch(self.loaded))
            worker.allow(composing.worker_rules(self.loaded))
        is_global = any(c.query and not c.query.kind.namespaced for c in controllers)
        if is_global and self._scope.namespaces != [EVERYWHERE]:
            worker.allow_in("default", [needs.EVENTS])  # where cluster-scoped objects' events go

    def _composition_roles(self, *accounts: ServiceAccount) -> Iterator[Object]:
        if composing.is_on(self.loaded):
            for account in accounts:
                yield from account.aggregating("composed", AGGREGATE)

    def _container(self, role: str, **settings: str | Object) -> Object:
        settings |= {
            "XPLANE_CONTROLLERS": ",".join(sorted(self.controllers)) or "none",
            "XPLANE_LEASE_NAME": self.lease,
            "XPLANE_LEASE_NAMESPACE": workloads.OWN_NAMESPACE,
            "XPLANE_LOG_FORMAT": "json",
            "WATCH_NAMESPACE": ",".join(self._scope.namespaces),
        }
        file = watches_setting.file() if watches_setting.CONTROLLER in self.controllers else None
        if file:
            settings[watches_setting.VARIABLE] = f"{watches_setting.IMAGE_FOLDER}/{file.name}"
        container = workloads.role(role, self.image, settings, f"{self.name}-settings")
        if file and role == "dispatch":
            container["resources"]["limits"] = workloads.CHECKS_WATCHES
        return container


@dataclass(frozen=True, kw_only=True)
class Standalone(BaseInstallation):
    """A plug-in in one self-contained pod: a dispatcher, a worker and Redis."""

    redis_image: str = "redis:8"

    def _rbac_objects(self) -> Iterator[Object]:
        account = self._account(self.name)
        self._grant_controller_rules(account, account)
        yield from account.objects()
        yield from self._composition_roles(account)

    def _workloads(self) -> Iterator[Object]:
        roles = [
            self._container(role, REDIS_URL=workloads.LOCAL_REDIS)
            for role in ("dispatch", "worker")
        ]
        redis = workloads.redis(self.redis_image)
        deployment = workloads.deployment(self.name, self.namespace, roles, [redis])
        # A second pod would have its own queue, so two reconciles of one object could overlap.
        deployment["spec"]["strategy"] = {"type": "Recreate"}
        yield deployment


@dataclass(frozen=True, kw_only=True)
class ConsoleInstallation(BaseInstallation):
    """A Deployment and a ServiceAccount for each role. The user supplies PostgreSQL and Redis."""

    groups: Sequence[str] = ()
    """API groups to show and, with `allow_actions`, to change."""
    read_only: Sequence[str] = ()
    """Resources to show and never to change, as `plural.group`."""
    allow_actions: bool = False
    crossplane_namespace: str = ""
    """Where Crossplane runs its packages. A Role cannot be applied to a guessed namespace."""
    allow_logs: bool = False
    notifications: str = ""
    """The Secret whose key `notifications.yaml` declares the channels."""

    def _rbac_objects(self) -> Iterator[Object]:
        accounts = [self._account(f"{self.name}-{role}") for role in _ROLES]
        web, mirror, dispatch, worker = accounts
        specs = [crd["spec"] for crd in self.loaded.crds]
        shown = [Rule(spec["group"], [spec["names"]["plural"]], ()) for spec in specs]
        shown += [Rule(group, ["*"], ()) for group in self.groups]
        parts = (resource.partition(".") for resource in self.read_only)
        mirror.allow(needs.mirror([*shown, *(Rule(group, [name], ()) for name, _, group in parts)]))
        self._grant_controller_rules(dispatch, worker)
        if self.allow_actions:
            web.allow([*needs.changes(shown), *composing.previews()])
            worker.allow(needs.actions(shown))
        if self.crossplane_namespace:
            mirror.allow_in(self.crossplane_namespace, needs.package_pods())
        if self.allow_logs:
            web.allow_in(self.crossplane_namespace, needs.logs())
        for account in accounts:
            yield from account.objects()
        yield from mirror.aggregating("crossplane", _CROSSPLANE_VIEW)
        yield from self._composition_roles(dispatch, worker)

    def _workloads(self) -> Iterator[Object]:
        for role in _ROLES:
            # One replica of web starts at a time, so migrations never race each other.
            first = [self._role("migrate")] if role == "web" else []
            name = f"{self.name}-{role}"
            deployment = workloads.deployment(name, self.namespace, [self._role(role)], first)
            if self.notifications and role in ("web", "worker"):
                workloads.mount_notifications(deployment, self.notifications)
            yield deployment
        yield workloads.service(self.name, self.namespace, f"{self.name}-web")

    def _role(self, role: str) -> Object:
        stores = ["REDIS_URL"] if role == "dispatch" else ["DATABASE_URL", "REDIS_URL"]
        return self._container(
            role,
            XPLANE_ALLOW_ACTIONS=str(self.allow_actions).lower(),
            XPLANE_NAMESPACES=",".join(self._scope.namespaces),
            XPLANE_CROSSPLANE_NAMESPACES=self.crossplane_namespace,
            **{variable: workloads.from_secret(self.name, variable) for variable in stores},
        )


_ROLES = ("web", "mirror", "dispatch", "worker")
