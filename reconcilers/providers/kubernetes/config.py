"""Which cluster an Object's manifest goes to."""

from collections.abc import Mapping
from typing import Any

from reconcilers import Client, Credentials, ProviderConfig, Sources

KUBECONFIG = "kubeconfig"


class Config(ProviderConfig):
    """How to reach a Kubernetes cluster."""

    credentials: Credentials
    """A kubeconfig that runs no command and names no file, or the worker's own identity."""
    identity: dict[str, Any] | None = None
    """Cloud identities are not supported. A configuration that has one is not Ready."""
    trusted_namespaces: list[str] | None = None
    """Objects in these namespaces have all of its rights, and others are confined to their own.
    "*" means all. Unset means none for InjectedIdentity in a ClusterProviderConfig, else all."""
    shared_namespaces: list[str] | None = None
    """Confined Objects may also read and write in these. Setting it confines the untrusted."""

    def read_credentials(self, sources: Sources) -> Mapping[str, str]:
        if self.identity is not None:
            raise ValueError(
                "spec.identity is not supported: put a token or a certificate in the kubeconfig"
            )
        if self.credentials.source == "None":
            raise ValueError("source None names no cluster: use Secret or InjectedIdentity")
        text = self.credentials.read(sources)
        if text is None:
            return {}
        Client.from_kubeconfig(text).close()  # so that the ProviderConfig itself shows a refusal
        return {KUBECONFIG: text}
