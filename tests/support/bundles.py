"""A small bundle that passes every static check, and ways to break it."""

import json
from dataclasses import dataclass

import yaml

PREFIX = "operators.operatorframework.io.bundle."

_CSV = """
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata: {name: kilns.v1.4.0, annotations: {capabilities: Basic Install}}
spec:
  version: 1.4.0
  minKubeVersion: 1.29.0
  displayName: Kilns
  description: Fires pottery.
  keywords: [pottery]
  maintainers: [{name: Pottery team, email: pottery@example.org}]
  provider: {name: Example}
  installModes:
  - {type: OwnNamespace, supported: true}
  - {type: AllNamespaces, supported: false}
  customresourcedefinitions:
    owned:
    - name: kilns.pottery.example.org
      kind: Kiln
      version: v1
      resources: [{kind: ConfigMap, name: "", version: v1}]
      specDescriptors: [{path: degrees}]
      statusDescriptors: [{path: hot}]
  install:
    strategy: deployment
    spec:
      deployments:
      - name: kilns
        spec:
          selector: {matchLabels: {app: kilns}}
          template:
            metadata: {labels: {app: kilns}}
            spec:
              serviceAccountName: kilns
              containers: [{name: kilns, image: example.org/kilns:1.4.0}]
"""
_CRD = """
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: kilns.pottery.example.org}
spec:
  group: pottery.example.org
  scope: Namespaced
  names: {kind: Kiln, plural: kilns}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec: {type: object, properties: {degrees: {type: integer}}}
          status: {type: object, properties: {hot: {type: boolean}}}
"""


@dataclass
class Parts:
    csv: dict
    crds: list
    others: list
    annotations: dict
    examples: list

    @property
    def spec(self):
        return self.csv["spec"]

    @property
    def entry(self):
        return self.spec["customresourcedefinitions"]["owned"][0]


def manifest(kind, name, api_version="v1", **fields):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, **fields}


def write(folder, edit=lambda parts: None):
    """Writes the bundle, after `edit` has changed its `Parts`."""
    values = {"mediatype": "registry+v1", "manifests": "manifests/", "metadata": "metadata/"}
    values |= {"package": "kilns", "channels": "stable"}
    annotations = {f"{PREFIX}{name}.v1": value for name, value in values.items()}
    example = manifest("Kiln", "small", "pottery.example.org/v1")
    example |= {"spec": {"degrees": 900}, "status": {"hot": True}}
    parts = Parts(yaml.safe_load(_CSV), [yaml.safe_load(_CRD)], [], annotations, [example])
    edit(parts)
    parts.csv["metadata"]["annotations"].setdefault("alm-examples", json.dumps(parts.examples))
    files = {"manifests/csv.yaml": parts.csv}
    files |= {f"manifests/{n}.yaml": obj for n, obj in enumerate(parts.crds + parts.others)}
    files["metadata/annotations.yaml"] = {"annotations": parts.annotations}
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(yaml.safe_dump(content))
    return folder


# Each fault, with words from our error. Operator Framework's validators refuse these too.
INVALID = {
    "name": (lambda p: p.csv["metadata"].update(name="Kilns.v1.4.0"), "metadata.name must be"),
    "long-name": (lambda p: p.csv["metadata"].update(name="k" * 64), "at most 63"),
    "replaces": (lambda p: p.spec.update(replaces="kilns.v1.0.0+a"), "spec.replaces must be"),
    "version": (lambda p: p.spec.update(version="latest"), "spec.version must be a semantic"),
    "kubernetes": (lambda p: p.spec.update(minKubeVersion="1.29"), "minKubeVersion must be"),
    "display-name": (lambda p: p.spec.pop("displayName"), "spec.displayName is empty"),
    "no-mode": (lambda p: p.spec["installModes"].pop(0), "supports no mode"),
    "no-strategy": (lambda p: p.spec.pop("install"), "strategy must be deployment"),
    "missing-crd": (lambda p: p.crds.clear(), "no CRD kilns.pottery.example.org defines"),
    "crd-twice": (lambda p: p.crds.append(p.crds[0]), "in the bundle twice"),
    "crd-name": (lambda p: p.crds[0]["spec"]["names"].update(plural="ovens"), "must be named"),
    "no-storage": (
        lambda p: p.crds[0]["spec"]["versions"][0].update(storage=False),
        "exactly one storage version",
    ),
    "not-owned": (lambda p: p.spec.pop("customresourcedefinitions"), "is not in spec.custom"),
    "owned-version": (lambda p: p.entry.update(version="v2"), "the owned Kiln v2"),
    "foreign-example": (lambda p: p.examples[0].update(kind="Oven"), "Oven pottery.example.org/v1"),
    "account": (
        lambda p: p.others.append(manifest("ServiceAccount", "kilns")),
        "creates the ServiceAccount kilns itself",
    ),
}
