"""The clusters and namespaces that a user may see."""

from dataclasses import dataclass


class UnscopedError(RuntimeError):
    """A query needed the access scope of a queryset that was never scoped to a user."""


@dataclass(frozen=True)
class AccessScope:
    """Where a user sees every object. Outside the scope, an object with no row may be hidden."""

    places: tuple[tuple[str, str], ...]
    """Pairs of cluster and namespace. An empty name stands for all."""

    def covers(self, cluster: str = "", namespace: str = "") -> bool:
        """Whether the user sees all of a namespace, a cluster or, given neither, every cluster."""
        return any(c in ("", cluster) and n in ("", namespace) for c, n in self.places)

    def enters(self, cluster: str) -> bool:
        """Whether the user sees any part of the cluster."""
        return any(name in ("", cluster) for name, _ in self.places)


EVERYWHERE = AccessScope((("", ""),))
"""For code that reads the mirror on behalf of no user: `Resource.objects.within(EVERYWHERE)`."""


def access_scope_of(rows: object) -> AccessScope:
    """The scope that `within` gave a queryset. Raises `UnscopedError` if the queryset has none."""
    scope = getattr(rows, "_access_scope", None)
    if not isinstance(scope, AccessScope):
        raise UnscopedError(
            "these resources were never scoped to a user: start from visibility.resources(user)"
        )
    return scope
