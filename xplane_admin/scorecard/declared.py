"""What a bundle's install strategy says about its operator."""

from collections.abc import Iterator

from reconcilers.resource.keys import Object
from reconcilers.resource.paths import dig
from xplane_admin.bundle.reading import Bundle

_RBAC = "rbac.authorization.k8s.io"


def controllers(bundle: Bundle) -> str:
    """The plug-ins that the bundle runs, or "" if its operator is not xplane-admin."""
    return variable(bundle, "XPLANE_CONTROLLERS")


def variable(bundle: Bundle, name: str) -> str:
    variables = [v for c in _pod(bundle).get("containers") or [] for v in c.get("env") or []]
    return next((str(v.get("value", "")) for v in variables if v.get("name") == name), "")


def account(bundle: Bundle) -> str:
    return str(_pod(bundle).get("serviceAccountName") or "default")


def is_cluster_wide(bundle: Bundle) -> bool:
    modes = dig(bundle.csv, "spec", "installModes") or []
    return any(mode.get("type") == "AllNamespaces" and mode.get("supported") for mode in modes)


def rbac(bundle: Bundle, namespace: str) -> Iterator[Object]:
    """The operator's ServiceAccount, with the roles that OLM would give it."""
    name = account(bundle)
    yield {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": name}}
    scopes = {
        "permissions": "ClusterRole" if is_cluster_wide(bundle) else "Role",
        "clusterPermissions": "ClusterRole",
    }
    for field, kind in scopes.items():
        grants = [each for each in _strategy(bundle, field) if each["serviceAccountName"] == name]
        role = f"{namespace}-{field.lower()}"
        head = {"apiVersion": f"{_RBAC}/v1", "metadata": {"name": role}}
        yield head | {"kind": kind, "rules": [r for g in grants for r in g.get("rules") or []]}
        yield head | {
            "kind": f"{kind}Binding",
            "roleRef": {"apiGroup": _RBAC, "kind": kind, "name": role},
            "subjects": [{"kind": "ServiceAccount", "name": name, "namespace": namespace}],
        }


def _pod(bundle: Bundle) -> Object:
    pods = (dig(each, "spec", "template", "spec") for each in _strategy(bundle, "deployments"))
    return next(filter(None, pods), {})


def _strategy(bundle: Bundle, field: str) -> list[Object]:
    return dig(bundle.csv, "spec", "install", "spec", field) or []
