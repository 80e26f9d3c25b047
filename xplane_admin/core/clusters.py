"""Clients for the clusters that the settings name. A cluster's name is its context's."""

from functools import cache

from django.conf import settings

from reconcilers.kube.client import Client
from reconcilers.kube.errors import ConfigError


@cache
def clients() -> dict[str, Client]:
    """Every configured cluster, by name. Raises `ConfigError` for a bad kubeconfig."""
    connected = [Client.connect(context=name) for name in settings.XPLANE_CONTEXTS or [""]]
    return {client.context: client for client in connected}


def client(name: str) -> Client:
    try:
        return clients()[name]
    except KeyError:
        known = ", ".join(clients())
        raise ConfigError(f"cluster {name} is not configured here (these are: {known})") from None


def controlled() -> Client:
    """The one cluster that controllers run on, confined to the namespaces that they work in."""
    return _controlled().confined(settings.XPLANE_WATCH_NAMESPACES)


def _controlled() -> Client:
    if settings.XPLANE_CONTROLLER_CONTEXT:
        return Client.connect(context=settings.XPLANE_CONTROLLER_CONTEXT)
    if len(clients()) > 1:
        raise ConfigError(
            "controllers run on one cluster: name it in XPLANE_CONTROLLER_CONTEXT"
            f" (one of: {', '.join(clients())})"
        )
    return next(iter(clients().values()))
