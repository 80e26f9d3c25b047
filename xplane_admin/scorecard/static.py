"""The checks that read a bundle and need no cluster."""

from collections.abc import Iterator
from functools import partial

from reconcilers.resource.keys import Object
from xplane_admin.bundle import apis, validation
from xplane_admin.bundle.reading import Bundle
from xplane_admin.scorecard.checks import Check, Finding


def _has_specs(bundle: Bundle) -> Iterator[Finding]:
    for number, example in enumerate(bundle.examples, 1):
        if not isinstance(example.get("spec"), dict):
            yield Finding(
                f"sample {number} in alm-examples, a {example['kind']}, has no spec",
                "Give each sample a spec that shows what users can set",
            )


def _is_valid(bundle: Bundle) -> Iterator[Finding]:
    yield from map(Finding, validation.errors(bundle))
    for path in validation.empty_fields(bundle.csv):
        yield Finding(suggestion=f"Fill in {path}, which catalogues show")
    if not bundle.csv["spec"].get("minKubeVersion"):
        yield Finding(suggestion="Set spec.minKubeVersion, or OLM installs this on any Kubernetes")


def _has_examples(bundle: Bundle) -> Iterator[Finding]:
    if not bundle.examples:
        yield Finding("alm-examples has no example", "Add a sample of each kind to alm-examples")
        return
    shown = [bundle.entry_of(example) for example in bundle.examples]
    for entry in (entry for entry in bundle.owned if entry not in shown):
        yield Finding(suggestion=f"Add a sample of {_title(entry)} to alm-examples")


def _has_schemas(bundle: Bundle) -> Iterator[Finding]:
    for example in bundle.examples:
        crd, version = bundle.crd_of(example), example["apiVersion"].rpartition("/")[2]
        if crd is None or (schema := apis.versions(crd).get(version)) is None:
            continue  # the bundle is invalid, or an API service has this kind
        kind = f"{example['kind']} {version}"
        for part in ("spec", "status"):
            for name in _unlisted(example, part, set(apis.fields(schema, part))):
                yield Finding(
                    f"{kind}: {part}.{name} has no entry in the CRD's schema",
                    f"List each field under {part}.properties in the CRD {crd['metadata']['name']}",
                )
        if apis.has_untyped_fields(schema):
            yield Finding(suggestion=f"Give the spec's fields types in the CRD of {kind}")


def _has_resources(bundle: Bundle) -> Iterator[Finding]:
    for entry in bundle.owned:
        if not entry.get("resources"):
            yield Finding(
                f"{_title(entry)} lists no resources",
                f"Under `resources` of the owned {entry['name']}, list the kinds that it creates",
            )


def _has_descriptors(part: str, bundle: Bundle) -> Iterator[Finding]:
    field = f"{part}Descriptors"
    for example in bundle.examples:
        if not (entry := bundle.entry_of(example)):
            yield Finding(f"no owned CRD describes {example['kind']} {example['apiVersion']}")
            continue
        for name in _unlisted(example, part, {each["path"] for each in entry.get(field) or []}):
            yield Finding(
                f"{_title(entry)}: {part}.{name} has no descriptor",
                f"Add each field's path to `{field}` of the owned {entry['name']}",
            )


def _unlisted(example: Object, part: str, listed: set[str]) -> list[str]:
    return [name for name in example.get(part) or {} if name not in listed]


def _title(entry: Object) -> str:
    return f"{entry['kind']} {entry['version']}"


CHECKS: list[Check[Bundle]] = [
    Check("basic-check-spec", "basic", "Each sample has a spec", _has_specs),
    Check("olm-bundle-validation", "olm", "OLM would accept the bundle", _is_valid),
    Check("olm-has-examples", "olm", "alm-examples has an example", _has_examples),
    Check("olm-crds-have-validation", "olm", "The examples' fields have schemas", _has_schemas),
    Check("olm-crds-have-resources", "olm", "Each owned CRD lists its resources", _has_resources),
    Check(
        "olm-spec-descriptors",
        "olm",
        "The examples' spec fields have descriptors",
        partial(_has_descriptors, "spec"),
    ),
    Check(
        "olm-status-descriptors",
        "olm",
        "The examples' status fields have descriptors",
        partial(_has_descriptors, "status"),
    ),
]
