"""ServiceAccounts, with their roles and bindings."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from reconcilers.resource import rbac
from reconcilers.resource.keys import Object
from reconcilers.resource.rbac import Rule
from reconcilers.runtime.plugins import Loaded
from xplane_admin.deploy import needs

RBAC = "rbac.authorization.k8s.io"
EVERYWHERE = ""

# With no cluster to ask, these are the built-in resources that are known to have no namespace.
_CLUSTER_SCOPED = {
    "": ["namespaces", "nodes", "persistentvolumes"],
    "admissionregistration.k8s.io": ["*"],
    "apiextensions.k8s.io": ["*"],
    "apiregistration.k8s.io": ["*"],
    "authentication.k8s.io": ["*"],
    "authorization.k8s.io": ["subjectaccessreviews"],
    "certificates.k8s.io": ["certificatesigningrequests", "clustertrustbundles"],
    "flowcontrol.apiserver.k8s.io": ["*"],
    "networking.k8s.io": ["ingressclasses", "ipaddresses", "servicecidrs"],
    "node.k8s.io": ["*"],
    "pkg.crossplane.io": ["*"],
    RBAC: ["clusterrolebindings", "clusterroles"],
    "resource.k8s.io": ["deviceclasses", "resourceslices"],
    "scheduling.k8s.io": ["priorityclasses"],
    "storage.k8s.io": ["csidrivers", "csinodes", "storageclasses", "volumeattachments"],
}


class RbacScope:
    """Where permissions are granted: in the given namespaces or, with none given, everywhere."""

    def __init__(self, namespaces: Sequence[str], loaded: Loaded) -> None:
        self.namespaces = sorted(set(namespaces)) or [EVERYWHERE]
        specs = [crd["spec"] for crd in loaded.crds]
        kinds = [query.kind for c in loaded.controllers for query in needs.queries(c)]
        self.cluster_scoped = {
            *((group, name) for group, names in _CLUSTER_SCOPED.items() for name in names),
            *((s["group"], s["names"]["plural"]) for s in specs if s["scope"] == "Cluster"),
            *((kind.group, kind.plural) for kind in kinds if not kind.namespaced),
        }

    def of(self, group: str, resource: str) -> list[str]:
        """The namespaces in which to grant access to a resource, or `[EVERYWHERE]`."""
        is_global = {(group, "*"), (group, resource.partition("/")[0])} & self.cluster_scoped
        return [EVERYWHERE] if is_global else self.namespaces


class ServiceAccount:
    """Collects permissions, and yields a Role for each namespace and a ClusterRole for the rest."""

    def __init__(self, name: str, namespace: str, scope: RbacScope) -> None:
        self.name = name
        self.namespace = namespace
        self._scope = scope
        self._rules: defaultdict[str, list[Rule]] = defaultdict(list)

    def allow(self, rules: Iterable[Rule]) -> None:
        for merged in rbac.merge(rules):
            [rule] = rbac.parse(merged)
            scope = [EVERYWHERE] if rule.urls else self._scope.of(rule.group, *rule.resources)
            for namespace in scope:
                self.allow_in(namespace, [rule])

    def allow_in(self, namespace: str, rules: Iterable[Rule]) -> None:
        self._rules[namespace].extend(rules)

    def objects(self) -> Iterator[Object]:
        metadata = {"name": self.name, "namespace": self.namespace}
        yield {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata}
        for namespace, rules in sorted(self._rules.items()):
            role = _rbac("Role", self._role_name, namespace, rules=rbac.merge(rules))
            yield role
            yield self._binding(role, namespace)

    def aggregating(self, suffix: str, label: str) -> Iterator[Object]:
        """A role and bindings that grant, within the scope, all ClusterRoles with `label`."""
        rule = {"clusterRoleSelectors": [{"matchLabels": {label: "true"}}]}
        role = _rbac("Role", f"{self._role_name}:{suffix}", EVERYWHERE, aggregationRule=rule)
        yield role
        yield from (self._binding(role, namespace) for namespace in self._scope.namespaces)

    @property
    def _role_name(self) -> str:
        # Installations in two namespaces must not overwrite each other's roles, and a plug-in
        # that is called `admin` or `view` must not overwrite Kubernetes' own.
        return f"{self.namespace}:{self.name}"

    def _binding(self, role: Object, namespace: str) -> Object:
        name = role["metadata"]["name"]
        return _rbac(
            "RoleBinding",
            name,
            namespace,
            roleRef={"apiGroup": RBAC, "kind": role["kind"], "name": name},
            subjects=[{"kind": "ServiceAccount", "name": self.name, "namespace": self.namespace}],
        )


def _rbac(kind: str, name: str, namespace: str, **fields: object) -> Object:
    return {
        "apiVersion": f"{RBAC}/v1",
        "kind": kind if namespace else f"Cluster{kind}",
        "metadata": {"name": name} | ({"namespace": namespace} if namespace else {}),
        **fields,
    }
