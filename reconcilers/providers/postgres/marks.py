"""Marks: SQL comments that say which resource and namespace a role or database was made for."""

import re
from dataclasses import dataclass
from typing import Self

INSTANCE = "xplane-admin:"
"""Followed by a DatabaseInstance's uid."""
SQL = "xplane-admin/sql:"
"""Followed by a Role's or Database's NAMESPACE/NAME."""

_MARK = re.compile(rf"((?:{INSTANCE}|{SQL})\S*)(?: for (?:namespace (\S+)|(the cluster)))?\s*")


@dataclass(frozen=True)
class Mark:
    resource: str
    namespace: str | None
    """Empty if the role or database belongs to no namespace. None if the mark does not say: the
    first release left that out for cluster-scoped resources, and so does a person who hands a role
    over."""

    @classmethod
    def parse(cls, comment: str | None) -> Self | None:
        found = _MARK.match(comment or "")
        if found is None:
            return None
        resource, namespace, is_cluster_wide = found.groups()
        return cls(
            resource, _namespace_in(resource) or namespace or ("" if is_cluster_wide else None)
        )

    @property
    def is_instance(self) -> bool:
        return self.resource.startswith(INSTANCE)

    @property
    def is_namespaced(self) -> bool:
        """Whether the resource itself is in the namespace, as opposed to its claim."""
        return bool(_namespace_in(self.resource))

    def comment(self, current: str | None = None) -> str:
        """The mark, above whatever people wrote in the current comment."""
        whose = f" for namespace {self.namespace}" if self.namespace else " for the cluster"
        line = self.resource + ("" if self.is_namespaced else whose)
        old = _MARK.match(current or "")
        rest = (current or "")[old.end() if old else 0 :]
        return f"{line}\n{rest}" if rest else line


def _namespace_in(resource: str) -> str:
    return resource.removeprefix(SQL).partition("/")[0] if resource.startswith(SQL) else ""
