"""Checks on a parsed package, and ways to combine them. A check raises `ReadError`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from reconcilers.packages.parser import Parsed
from reconcilers.resource.manifests import Document
from reconcilers.resource.parsing import ReadError

Check: TypeAlias = Callable[[Document], None]


@dataclass(frozen=True)
class Linter:
    package: Sequence[Callable[[Parsed], None]] = ()
    meta: Sequence[Check] = ()
    objects: Sequence[Check] = ()

    def lint(self, parsed: Parsed) -> None:
        """Stops at the first failure."""
        for check_whole in self.package:
            check_whole(parsed)
        for documents, checks in ((parsed.meta, self.meta), (parsed.objects, self.objects)):
            for document in documents:
                for check in checks:
                    check(document)


def any_of(*checks: Check, saying: str = "") -> Check:
    """A check that passes if any of `checks` does, and otherwise reports all their failures."""

    def check_any(document: Document) -> None:
        causes = []
        for check in checks:
            try:
                return check(document)
            except ReadError as error:
                causes.append(error.cause.removesuffix("."))
        raise document.error(f"{saying}{'; '.join(causes)}.", "kind")

    return check_any


def is_kind(kind: str) -> Check:
    def check(document: Document) -> None:
        if document.object["kind"] != kind:
            raise document.error(f"it is no {kind}.", "kind")

    return check
