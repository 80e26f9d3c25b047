"""References to and among Crossplane's own kinds."""

import pytest

from tests.analysis.schemas import CORE, EXTENSIONS, OPERATIONS, PACKAGES, managed, owned
from tests.mirror import rows
from xplane_admin.analysis.kinds import kind_info
from xplane_admin.analysis.kinds.classify import classify
from xplane_admin.analysis.references import edges

XRD = EXTENSIONS, "CompositeResourceDefinition", "sites.example.org"


def read(obj, crd=None):
    """Each edge as `[source] type target`."""
    catalog = kind_info.catalog(map(classify, [crd] if crd else CORE))
    [info] = [info for info in catalog.values() if info.kind.kind == obj["kind"]]
    return {f"{r.source or ''} {r.type} {r.target}".strip() for r in edges.references(obj, info)}


def make(kind, name="it", namespace="", labels=None, status=None, **spec):
    obj = rows.make(kind, name, namespace, **spec)
    obj["metadata"]["labels"] = labels or {}
    return obj | {"status": status or {}}


@pytest.mark.parametrize("modern", [False, True])
def test_a_composite_needs_its_definition_composition_and_revision(modern):
    spec = {
        "compositionRef": {"name": "small"},
        "compositionSelector": {"matchLabels": {"size": "small"}},
        "compositionRevisionRef": {"name": "small-1"},
        "environmentConfigRefs": [{"name": "prod"}],
    }
    path = "spec.crossplane" if modern else "spec.resourceRefs"
    crd = owned(rows.crd("Site", path, categories=["composite"]), XRD)
    assert read(make("Site", **({"crossplane": spec} if modern else spec)), crd) == {
        "definition CompositeResourceDefinition sites.example.org",
        "composition Composition small",
        "revision CompositionRevision small-1",
        "environment EnvironmentConfig prod",
    }


def test_a_managed_resource_needs_the_package_behind_its_crd_or_else_the_revision():
    active, old = ((PACKAGES, "ProviderRevision", name) for name in ("aws-2", "aws-1"))
    crd = owned(managed("Disk"), active, old)
    crd["metadata"]["ownerReferences"].reverse()
    assert "provider ProviderRevision aws-2" in read(make("Disk"), crd)
    crd = owned(managed("Disk"), active, (PACKAGES, "Provider", "aws"))
    assert "provider Provider aws" in read(make("Disk"), crd)


def test_a_pipeline_needs_its_functions_and_what_they_are_given():
    by_label = {"matchLabels": [{"key": "env", "value": "prod"}, {"key": "zone"}]}
    sources = [{"ref": {"name": "base"}}, {"type": "Selector", "selector": by_label}]
    map_ = {"apiVersion": "v1", "kind": "ConfigMap", "namespace": "a"}
    step = {
        "functionRef": {"name": "env"},
        "credentials": [{"secretRef": {"namespace": "a", "name": "key"}}],
        "requirements": {
            "requiredResources": [map_ | {"name": "one"}, map_ | {"matchLabels": {"k": "v"}}]
        },
        "input": {
            "apiVersion": "environmentconfigs.fn.crossplane.io/v1beta1",
            "spec": {"environmentConfigs": sources},
        },
    }
    needs = {
        "function Function env",
        "secret Secret a/key",
        "requires ConfigMap a/one",
        "selects ConfigMap a/k=v",
        "environment EnvironmentConfig base",
        "selects EnvironmentConfig env=prod",
    }
    labels = {"crossplane.io/composition-name": "small"}
    assert read(make("Composition", pipeline=[step])) == needs
    assert read(make("CronOperation", operationTemplate={"spec": {"pipeline": [step]}})) == needs
    assert read(make("CompositionRevision", labels=labels, pipeline=[step])) == needs | {
        "revision_of Composition small"
    }


def test_a_usage_makes_the_user_depend_on_what_it_uses():
    def end(kind, **ref):
        return {"apiVersion": "example.org/v1", "kind": kind, "resourceRef": ref}

    of, by = end("Disk", name="d", namespace="b"), end("App", name="a", namespace="ignored")
    assert read(make("Usage", "u", "home", of=of, by=by)) == {
        "usage_of Disk b/d",
        "usage_by App home/a",
        "App home/a uses Disk b/d",
        "Disk b/d held_by Usage home/u",
    }
    selected = end("Disk") | {"resourceSelector": {"matchLabels": {"k": "v"}}}
    assert read(make("ClusterUsage", of=selected)) == {"selects Disk k=v"}


def test_a_package_leads_to_its_revision_runtime_and_contents():
    package = make(
        "Provider",
        status={"currentRevision": "aws-1"},
        runtimeConfigRef={"name": "irsa"},
        controllerConfigRef={"name": "old"},
    )
    assert read(package) == {
        "revision ProviderRevision aws-1",
        "runtime_config DeploymentRuntimeConfig irsa",
        "runtime_config ControllerConfig old",
    }
    contents = [{"apiVersion": f"{EXTENSIONS}/v1", "kind": "Composition", "name": "small"}]
    revision = make(
        "ConfigurationRevision",
        labels={"pkg.crossplane.io/package": "platform"},
        status={"objectRefs": contents},
    )
    assert read(revision) == {"revision_of Configuration platform", "installs Composition small"}


def test_the_lock_says_which_revision_depends_on_which():
    needs = [{"package": "acme/aws"}, {"package": "acme/patch", "type": "Function"}]
    packages = [
        {"name": "platform-1", "type": "Configuration", "dependencies": needs},
        {"name": "aws-1", "kind": "Provider", "source": "acme/aws"},
    ]
    assert read(make("Lock") | {"packages": packages}) == {
        "ConfigurationRevision platform-1 depends_on ProviderRevision aws-1",
        "ConfigurationRevision platform-1 depends_on Function acme/patch",
    }


def test_an_operation_leads_to_its_schedule_and_what_it_applied():
    applied = [{"apiVersion": "apps/v1", "kind": "Deployment", "namespace": "a", "name": "web"}]
    operation = make(
        "Operation",
        labels={f"{OPERATIONS}/cronoperation": "nightly"},
        status={"appliedResourceRefs": applied},
    )
    assert read(operation) == {"created_by CronOperation nightly", "applies Deployment a/web"}
