"""Says why OLM, or the tools that build its catalogues, would refuse a bundle."""

import gzip
import json
import re
from collections import Counter
from collections.abc import Iterator

from reconcilers.resource import versions
from reconcilers.resource.keys import Object
from reconcilers.resource.paths import dig
from xplane_admin.bundle import apis, strategy
from xplane_admin.bundle.reading import ANNOTATIONS, PREFIX, Bundle

API_VERSION = "operators.coreos.com/v1alpha1"
LAYOUT = {
    f"{PREFIX}mediatype.v1": "registry+v1",
    f"{PREFIX}manifests.v1": "manifests/",
    f"{PREFIX}metadata.v1": "metadata/",
}
PACKAGE = f"{PREFIX}package.v1"
CHANNELS = f"{PREFIX}channels.v1"
DEFAULT_CHANNEL = f"{PREFIX}channel.default.v1"

_NUMBER = "(?:0|[1-9][0-9]{0,18})"
_WORD = f"(?:{_NUMBER}|[0-9]*[A-Za-z-][0-9A-Za-z-]*)"
SEMANTIC_VERSION = re.compile(
    rf"{_NUMBER}(?:\.{_NUMBER}){{2}}(?:-{_WORD}(?:\.{_WORD})*)?"
    r"(?:\+[0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)*)?"
)
# OLM uses the name as a label's value too, hence the length.
_NAME = re.compile(r"(?=.{1,63}$)[a-z0-9]+(?:(?:-+|\.)[a-z0-9]+)*")
_MAX_COMPRESSED = 1024 * 1024  # OLM unpacks a bundle into one ConfigMap
_OTHER_KINDS = {
    *("ConfigMap", "Secret", "Service", "ServiceAccount", "NetworkPolicy", "PriorityClass"),
    *("ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding"),
    *("PodDisruptionBudget", "VerticalPodAutoscaler"),
    *("PodMonitor", "PrometheusRule", "ServiceMonitor"),
    *("ConsoleCLIDownload", "ConsoleLink", "ConsolePlugin", "ConsoleQuickStart"),
    "ConsoleYAMLSample",
}
_LISTING = ("displayName", "description", "keywords", "maintainers", "provider")


def errors(bundle: Bundle) -> list[str]:
    checks = (_annotations, _identity, _install_modes, _strategy, _crds, _examples, _others, _size)
    return [error for check in checks for error in check(bundle)]


def empty_fields(csv: Object) -> list[str]:
    """The fields that a catalogue shows, and that nobody has filled in."""
    return [f"spec.{name}" for name in _LISTING if _is_blank(csv["spec"].get(name))]


def _is_blank(value: object) -> bool:
    if isinstance(value, dict | list):
        return all(map(_is_blank, value.values() if isinstance(value, dict) else value))
    return not str(value or "").strip()


def _annotations(bundle: Bundle) -> Iterator[str]:
    given = bundle.annotations
    if not given:
        yield f"{ANNOTATIONS} is missing or empty"
        return
    for key, value in LAYOUT.items():
        if given.get(key) != value:
            yield f"{ANNOTATIONS}: {key} must be {value}"
    for key in (PACKAGE, CHANNELS, *({DEFAULT_CHANNEL} & given.keys())):
        if not given.get(key):
            yield f"{ANNOTATIONS}: {key} is missing or empty"


def _identity(bundle: Bundle) -> Iterator[str]:
    spec, name = bundle.csv["spec"], bundle.csv["metadata"]["name"]
    if bundle.csv["apiVersion"] != API_VERSION:
        yield f"the ClusterServiceVersion's apiVersion must be {API_VERSION}"
    for path, value in (("metadata.name", name), ("spec.replaces", spec.get("replaces"))):
        if value and not _NAME.fullmatch(value):
            yield f"{path} must be at most 63 of a-z, 0-9 and inner - and ., and {value!r} is not"
    if spec.get("replaces") == name:
        yield "spec.replaces names this same version"
    if not versions.is_version(spec.get("version") or ""):  # here, OLM also takes v1.2
        yield "spec.version must be a semantic version, such as 1.2.3"
    if (least := spec.get("minKubeVersion")) and not SEMANTIC_VERSION.fullmatch(least):
        yield "spec.minKubeVersion must be a semantic version, such as 1.29.0"
    if _is_blank(spec.get("displayName")):
        yield "spec.displayName is empty"


def _install_modes(bundle: Bundle) -> Iterator[str]:
    modes = bundle.csv["spec"].get("installModes") or []
    for name, count in Counter(mode["type"] for mode in modes).items():
        if name not in strategy.MODES:
            yield f"spec.installModes: {name} is not one of {', '.join(strategy.MODES)}"
        elif count > 1:
            yield f"spec.installModes has {name} twice"
    if not any(mode["supported"] for mode in modes):
        yield "spec.installModes supports no mode"


def _strategy(bundle: Bundle) -> Iterator[str]:
    if dig(bundle.csv, "spec", "install", "strategy") != "deployment":
        yield "spec.install.strategy must be deployment"
    deployments = dig(bundle.csv, "spec", "install", "spec", "deployments") or []
    accounts = [dig(each, "spec", "template", "spec", "serviceAccountName") for each in deployments]
    for obj in bundle.others:
        if obj["kind"] == "ServiceAccount" and (name := obj["metadata"]["name"]) in accounts:
            yield f"OLM creates the ServiceAccount {name} itself: remove its manifest"


def _crds(bundle: Bundle) -> Iterator[str]:
    described = {entry["name"] for entry in bundle.owned}
    for name, count in Counter(crd["metadata"]["name"] for crd in bundle.crds).items():
        if count > 1:
            yield f"the CRD {name} is in the bundle twice"
        if name not in described:
            yield f"the CRD {name} is not in spec.customresourcedefinitions.owned"
    shipped = set()
    for crd in bundle.crds:
        name, spec = crd["metadata"]["name"], crd["spec"]
        shipped |= {(name, spec["names"]["kind"], version) for version in apis.versions(crd)}
        if name != (expected := f"{spec['names']['plural']}.{spec['group']}"):
            yield f"the CRD {name} must be named {expected}"
        if (listed := spec.get("versions")) and sum(bool(v.get("storage")) for v in listed) != 1:
            yield f"the CRD {name} must have exactly one storage version"
    for entry in bundle.owned:
        if (entry["name"], entry["kind"], entry["version"]) not in shipped:
            yield f"no CRD {entry['name']} defines the owned {entry['kind']} {entry['version']}"


def _examples(bundle: Bundle) -> Iterator[str]:
    services = dig(bundle.csv, "spec", "apiservicedefinitions", "owned")
    served = [
        (f"{dig(each, 'group')}/{dig(each, 'version')}", dig(each, "kind"))
        for each in (services if isinstance(services, list) else [])
    ]
    for example in bundle.examples:
        if not bundle.entry_of(example) and (example["apiVersion"], example["kind"]) not in served:
            yield f"alm-examples has {example['kind']} {example['apiVersion']}, which is not owned"


def _others(bundle: Bundle) -> Iterator[str]:
    for obj in bundle.others:
        if obj["kind"] not in _OTHER_KINDS:
            yield f"OLM installs no {obj['kind']} from a bundle: remove {obj['metadata']['name']}"


def _size(bundle: Bundle) -> Iterator[str]:
    objects = (bundle.csv, *bundle.crds, *bundle.others)
    size = sum(len(gzip.compress(json.dumps(obj).encode(), 6)) for obj in objects)
    if size > _MAX_COMPRESSED:
        yield f"the manifests compress to {size:,} bytes, and OLM takes {_MAX_COMPRESSED:,}"
