"""How much of the clusters somebody's rows are drawn from."""

from dataclasses import dataclass


@dataclass(frozen=True)
class AccessScope:
    """Only within it does having no row prove that there is no such object."""

    places: tuple[tuple[str, str], ...] = (("", ""),)
    """Clusters and namespaces. An empty name stands for all."""

    def covers(self, cluster: str = "", namespace: str = "") -> bool:
        """An empty namespace asks about the whole cluster, and an empty cluster about them all."""
        return any(c in ("", cluster) and n in ("", namespace) for c, n in self.places)

    def enters(self, cluster: str) -> bool:
        return any(name in ("", cluster) for name, _ in self.places)


def reach_of(rows: object) -> AccessScope:
    """What a queryset was given by `within`, and otherwise everything."""
    return getattr(rows, "reach", AccessScope())
