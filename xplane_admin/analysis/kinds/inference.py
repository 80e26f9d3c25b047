"""Which kind a reference field points to. Most CRDs do not say, so it is inferred."""

import re
from collections.abc import Iterable, Sequence

from reconcilers.resource.keys import Kind
from xplane_admin.analysis.choices import Inference
from xplane_admin.analysis.kinds.reference_fields import ReferenceField

_IDENTIFIER = re.compile(r"(?<=.)(?:Id|ID|Arn|ARN|Name)s?$")
_WORD_START = re.compile(r"^|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


def family_of(kind: Kind, provider_configs: Sequence[Kind]) -> str:
    """The API group that all of a provider's groups end in, such as `aws.upbound.io`."""
    if provider_configs:
        return provider_configs[0].group
    labels = kind.group.split(".")
    # The label `m` only marks the namespaced twin of a group.
    return ".".join(labels[1:]) if len(labels) - labels.count("m") > 3 else kind.group


class ProviderKinds:
    """The managed kinds of one provider and scope."""

    def __init__(self, group: str, kinds: Iterable[Kind]) -> None:
        self._group = group
        self._named: dict[str, list[Kind]] = {}
        self._ending: dict[str, list[Kind]] = {}
        for kind in kinds:
            if f".{kind.group}".endswith(f".{group}"):
                self._named.setdefault(kind.kind.lower(), []).append(kind)
                for ending in _endings(kind.kind):
                    self._ending.setdefault(ending, []).append(kind)

    def infer(self, field: ReferenceField, source: Kind) -> ReferenceField:
        """Fills in the kinds that a field may refer to. If there are none or several, a lookup
        among the objects decides later."""
        if field.kinds:  # the CRD states it
            return field
        if field.described:
            kinds, method = self._described(*field.described, source), Inference.DESCRIPTION
        elif kinds := _nearest(self._mentioned(field.mentions), source):
            method = Inference.PROSE
        elif kinds := _nearest(self._like(field.stem), source):
            method = Inference.STEM
        else:
            method = Inference.NAME
        return field._replace(kinds=kinds, inferred=method, namespaced=source.namespaced)

    def _described(self, service: str, kind: str, source: Kind) -> tuple[tuple[str, str], ...]:
        """The kind that a generated description names. The kind need not be served, because a
        provider's services are installed one by one."""
        named = self._named.get(kind.lower(), [])
        if served := [one for one in named if service in ("", one.group.partition(".")[0])]:
            return _nearest(served, source)
        for group in (source.group, self._group):
            if service in ("", group.partition(".")[0]):
                return ((group, kind),)
        return ((f"{service}.{self._group}", kind),)

    def _mentioned(self, mentions: Iterable[str]) -> list[Kind]:
        return _first(self._named, (form for name in mentions for form in _singulars(name)))

    def _like(self, stem: str) -> list[Kind]:
        """The kinds that a field's name suggests: Role or IAMRole for `role`, and SecurityGroup for
        `vpcSecurityGroupId`."""
        stem = _IDENTIFIER.sub("", stem)
        return (
            _first(self._named, _singulars(stem))
            or _first(self._ending, _singulars(stem))
            or _first(self._named, (form for end in _endings(stem) for form in _singulars(end)))
        )


def _first(index: dict[str, list[Kind]], names: Iterable[str]) -> list[Kind]:
    return next((index[name] for name in names if name in index), [])


def _nearest(kinds: list[Kind], source: Kind) -> tuple[tuple[str, str], ...]:
    own = [kind for kind in kinds if kind.group == source.group]
    return tuple(sorted((kind.group, kind.kind) for kind in own or kinds))


def _singulars(name: str) -> tuple[str, ...]:
    name = name.lower()
    return name, name.removesuffix("s"), name.removesuffix("es"), re.sub("ies$", "y", name)


def _endings(name: str) -> list[str]:
    """`DBSubnetGroup`, `SubnetGroup` and `Group`, in lower case."""
    return [name[start.start() :].lower() for start in _WORD_START.finditer(name)]
