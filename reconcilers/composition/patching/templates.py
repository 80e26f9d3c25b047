"""Resource templates and patch sets, which both modes share."""

from collections.abc import Iterator
from typing import Self

from pydantic import model_validator

from reconcilers.composition.patching.observing import (
    ConnectionDetail,
    ReadinessCheck,
    WantedCondition,
)
from reconcilers.composition.patching.patches import Patch
from reconcilers.composition.patching.settings import Settings
from reconcilers.composition.patching.values import PatchError, within
from reconcilers.composition.rendering.messages import Resource
from reconcilers.resource.keys import Object
from reconcilers.resource.paths import FieldPath, dig

MAX_PATCHES = 20_000


class Template(Settings):
    name: str = ""
    base: Object | None = None
    patches: list[Patch] = []
    readiness_checks: list[ReadinessCheck] = []
    connection_details: list[ConnectionDetail] = []

    def is_ready(self, live: Resource) -> bool:
        for index, check in enumerate(self.readiness_checks):
            with within(f"readiness check {index} ({check.type})"):
                if not check.passes(live.object):
                    return False
        return bool(self.readiness_checks) or WantedCondition().holds(live.object)

    def connection(self, live: Resource) -> dict[str, bytes]:
        details = {}
        for detail in self.connection_details:
            with within(f'connection detail "{detail.key}"'):
                if (value := detail.read(live)) is not None:
                    details[detail.key] = value
        return details


class PatchSet(Settings):
    name: str
    patches: list[Patch] = []

    @model_validator(mode="after")
    def _flat(self) -> Self:
        for index, patch in enumerate(self.patches):
            if patch.type == "PatchSet":
                raise PatchError(f"patch {index}: a patch set cannot include another")
        return self


class Templates(Settings):
    resources: list[Template] = []
    patch_sets: list[PatchSet] = []

    def expanded(self) -> list[tuple[str, Template, list[tuple[str, Patch]]]]:
        """Each template's name, itself, and its patches with the sets inlined."""
        sets = {each.name: each.patches for each in self.patch_sets}
        expanded, count = [], 0
        for index, template in enumerate(self.resources):
            name = template.name or f"resource-{index}"
            patches = []
            for place, patch in _inlined(name, template.patches, sets):
                patches.append((place, patch))
                if (count := count + 1) > MAX_PATCHES:
                    raise PatchError(f"there can be at most {MAX_PATCHES} patches, counting sets")
            expanded.append((name, template, patches))
        return expanded


def placed(owner: str, patches: list[Patch]) -> list[tuple[str, Patch]]:
    """Pairs each patch with its location, such as `resource "db": patch 2 (PatchSet)`."""
    return [(f"{owner}: patch {index} ({each.type})", each) for index, each in enumerate(patches)]


def _inlined(
    name: str, patches: list[Patch], sets: dict[str, list[Patch]]
) -> Iterator[tuple[str, Patch]]:
    for place, patch in placed(f'resource "{name}"', patches):
        if patch.type != "PatchSet":
            yield place, patch
        elif patch.patch_set_name in sets:
            owner = f'resource "{name}": patch set "{patch.patch_set_name}"'
            yield from placed(owner, sets[patch.patch_set_name])
        else:
            raise PatchError(f'{place}: there is no patch set "{patch.patch_set_name}"')


def keep_identity(manifest: Object, live: Resource | None) -> None:
    for field in ("name", "namespace"):
        if live and (value := dig(live.object, "metadata", field)):
            FieldPath(("metadata", field)).set(manifest, value)
