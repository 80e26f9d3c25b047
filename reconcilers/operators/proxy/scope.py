"""Which namespaces a program may reach."""

import re

from reconcilers.kube.client import Client
from reconcilers.kube.errors import NotFoundError
from reconcilers.operators.proxy.messages import RefusedError, Request, Target

_DISCOVERY = re.compile(r"/(version|healthz|livez|readyz|(api|apis|openapi)(/.*)?)")


def out_of_reach(what: str, namespace: str) -> RefusedError:
    return RefusedError(
        f"{what}, and a resource in {namespace} is kept to its own namespace"
        " unless its entry in the watches file has allowOtherNamespaces: true"
    )


class Scope:
    """Keeps requests to the client's namespaces, and to `namespace` unless that is empty."""

    def __init__(self, client: Client, namespace: str) -> None:
        self._client = client
        self._namespace = namespace
        self._namespaced: dict[tuple[str, str], bool] = {}

    def check(self, request: Request) -> None:
        if not (target := request.target):
            if request.method != "GET" or not _DISCOVERY.fullmatch(request.path):
                raise RefusedError(f"the operator's proxy does not serve {request.path}")
            return
        if self._namespace:
            self._keep_to_owner(target)
        if (watched := self._client.namespaces) and (
            not self._client.covers(target.namespace) or self._spans_namespaces(target)
        ):
            raise RefusedError(
                f"{target} in {target.namespace or 'all namespaces'} is outside WATCH_NAMESPACE"
                f" ({', '.join(watched)}), which allowOtherNamespaces does not widen"
            )

    def _keep_to_owner(self, target: Target) -> None:
        if target.namespace not in ("", self._namespace):
            what = f"{target} is in the namespace {target.namespace}"
        elif self._spans_namespaces(target):
            what = f"the request is for {target} in all namespaces"
        elif target.subresource == "proxy" or (
            not target.namespace and target.subresource not in ("", "status")
        ):
            what = f"the subresource {target.subresource} of {target} can lead to any namespace"
        else:
            return
        raise out_of_reach(what, self._namespace)

    def _spans_namespaces(self, target: Target) -> bool:
        if target.namespace:
            return False
        key = target.api_version, target.plural
        if key not in self._namespaced:
            path = f"/{'apis' if target.group else 'api'}/{target.api_version}"
            for resource in self._client.request("GET", path).get("resources") or []:
                self._namespaced[target.api_version, resource["name"]] = resource["namespaced"]
        if key not in self._namespaced:
            raise NotFoundError(404, "NotFound", f"the cluster does not serve {target.resource}")
        return self._namespaced[key]
