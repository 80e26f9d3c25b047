"""`xplane-admin bundle`, with no cluster. test_installed.py runs what it writes."""

import io
import json
import sys
from pathlib import Path

import pytest
import yaml
from django.core.management import CommandError, call_command

from reconcilers import CustomKind, Model, Operator, Task, builtin
from reconcilers.resource import dumping
from reconcilers.runtime import plugins
from tests.support import bundles
from tests.tooling.projects import manifests
from xplane_admin import cli
from xplane_admin.bundle import reading, validation
from xplane_admin.scorecard.static import CHECKS

CSV = Path("bundle/manifests/kilns.clusterserviceversion.yaml")
SAMPLE = bundles.manifest("Kiln", "small", "pottery.example.org/v1", spec={"maxDegrees": 900})


class Spec(Model):
    max_degrees: int
    """How hot it gets."""


class WiderSpec(Spec):
    fuel: str = "gas"


def operator(spec=Spec, kind="Kiln", version="v1", **options):
    kind = CustomKind(f"pottery.example.org/{version}", kind, spec, **options)
    return Operator(kind, lambda ctx: None, descendants=[builtin.CONFIG_MAP])


@pytest.fixture(autouse=True)
def plugin(tmp_path, monkeypatch):
    """The declarations of the plug-in `kilns`, in a project that has one sample."""
    declarations, real = [operator()], plugins.declared_by
    monkeypatch.setattr(
        plugins, "declared_by", lambda name, *a: declarations if name == "kilns" else real(name, *a)
    )
    monkeypatch.chdir(tmp_path)
    Path("samples").mkdir()
    Path("samples/kiln.yaml").write_text(yaml.safe_dump(SAMPLE))
    return declarations


def generate(*arguments, version="0.1.0", plugin="kilns"):
    """The bundle, and all that the command printed."""
    out = io.StringIO()
    given = [plugin, f"--version={version}", "--image=example.org/kilns:1", *arguments]
    call_command("bundle", *given, stdout=out, stderr=out)
    return reading.read(Path("bundle")), out.getvalue()


def files():
    return {file: file.read_bytes() for file in Path().rglob("*") if file.is_file()}


def edit(file, change):
    content = yaml.safe_load(file.read_text())
    change(content)
    file.write_text(dumping.dump(content))


def failures(bundle):
    return [error for check in CHECKS for error in check.result(bundle).errors]


def modes(bundle):
    return [mode["type"] for mode in bundle.csv["spec"]["installModes"] if mode["supported"]]


def test_a_first_bundle_passes_the_static_checks():
    bundle, said = generate()
    assert failures(bundle) == []
    assert bundle.csv["metadata"]["name"] == "kilns.v0.1.0"
    assert "replaces" not in bundle.csv["spec"]
    assert bundle.examples == [SAMPLE]
    assert len(modes(bundle)) == 4
    [entry] = bundle.owned
    assert entry["resources"] == [{"kind": "ConfigMap", "name": "", "version": "v1"}]
    assert entry["specDescriptors"] == [
        {"path": "maxDegrees", "displayName": "Max Degrees", "description": "How hot it gets."}
    ]
    assert "spec.description, spec.keywords, spec.maintainers, spec.provider" in said
    assert "spec.displayName was empty" in said
    assert Path("bundle.Dockerfile.dockerignore").read_text().splitlines()[1:] == ["*", "!bundle"]


def test_olm_gets_the_pod_and_the_crds_that_manifests_prints():
    bundle, _ = generate()
    crd, *_, printed = manifests("kilns", "--image=example.org/kilns:1")
    [deployment] = bundle.csv["spec"]["install"]["spec"]["deployments"]
    targets = {"fieldRef": {"fieldPath": "metadata.annotations['olm.targetNamespaces']"}}
    for container in printed["spec"]["template"]["spec"]["containers"]:
        at = container["env"].index({"name": "WATCH_NAMESPACE", "value": ""})
        container["env"][at] = {"name": "WATCH_NAMESPACE", "valueFrom": targets}
    assert (deployment["spec"], bundle.crds) == (printed["spec"], [crd])
    images = [each["image"] for each in bundle.csv["spec"]["relatedImages"]]
    assert images == ["redis:8", "example.org/kilns:1"]


def test_only_cluster_scoped_resources_are_granted_everywhere():
    [granted] = generate()[0].csv["spec"]["install"]["spec"]["clusterPermissions"]
    assert [rule["resources"] for rule in granted["rules"]] == [["customresourcedefinitions"]]


@pytest.mark.parametrize("more", [operator(kind="Yard", namespaced=False), Task("sweep", print)])
def test_work_outside_namespaces_needs_all_of_them(plugin, more):
    generate()
    plugin.append(more)
    bundle, said = generate()
    assert modes(bundle) == ["AllNamespaces"]
    assert "switched off the install mode OwnNamespace, because" in said


def test_the_same_input_gives_the_same_bytes():
    generate()
    first = files()
    assert "is up to date" in generate()[1]
    for file in first.keys() - {Path("samples/kiln.yaml")}:
        file.unlink()
    generate()
    assert files() == first


def test_what_was_written_by_hand_is_kept(plugin):
    written = {
        "displayName": "Öfen",
        "description": "Fires pottery.\n\n# yes\n",
        "keywords": ["on", "1e3"],
        "maintainers": [{"name": "Pottery team"}],
        "provider": {"name": "Example"},
        "icon": [{"base64data": "AAAA", "mediatype": "image/png"}],
    }
    descriptor = {"path": "maxDegrees", "displayName": "Heat", "x-descriptors": ["urn:number"]}
    proxy = {"name": "proxy", "image": "example.org/proxy:1"}

    def by_hand(csv):
        csv["metadata"]["annotations"]["capabilities"] = "Seamless Upgrades"
        csv["spec"] |= written
        csv["spec"]["installModes"][2]["supported"] = False
        csv["spec"]["relatedImages"].append(proxy)
        [entry] = csv["spec"]["customresourcedefinitions"]["owned"]
        entry |= {"description": "Mine", "specDescriptors": [descriptor, {"path": "gone"}]}

    generate("--channels=stable,1.10", "--default-channel=stable")
    edit(CSV, by_hand)
    edit(Path("bundle/metadata/annotations.yaml"), lambda a: a["annotations"].update(own='$a "b"'))
    Path("bundle/manifests/own.yaml").write_text(
        own := json.dumps(bundles.manifest("Service", "s"))
    )
    dockerfile = Path("bundle.Dockerfile")
    dockerfile.write_text(dockerfile.read_text() + "COPY LICENSE /\n")
    plugin[:] = [operator(WiderSpec)]

    bundle, said = generate(version="0.2.0")
    assert written.items() <= bundle.csv["spec"].items()
    assert bundle.csv["metadata"]["annotations"]["capabilities"] == "Seamless Upgrades"
    assert modes(bundle) == ["OwnNamespace", "SingleNamespace", "AllNamespaces"]
    assert bundle.csv["spec"]["relatedImages"][2:] == [proxy]
    [entry] = bundle.owned
    fuel = {"path": "fuel", "displayName": "Fuel"}
    assert entry["specDescriptors"] == [descriptor, {"path": "gone"}, fuel]
    assert entry["description"] == "Mine"
    assert "Kiln has a descriptor for gone, but no field" in said
    assert "empty" not in said
    assert Path("bundle/manifests/own.yaml").read_text() == own
    assert bundle.annotations[validation.DEFAULT_CHANNEL] == "stable"
    lines = dockerfile.read_text().splitlines()
    assert f"LABEL {validation.CHANNELS}=stable,1.10" in lines
    assert r'LABEL own="\$a \"b\""' in lines
    assert 'COPY ["bundle/manifests", "/manifests/"]' in lines
    assert lines[-1] == "COPY LICENSE /"


def test_a_new_api_version_inherits_the_text_of_the_old(plugin):
    generate()
    edit(CSV, lambda c: c["spec"]["customresourcedefinitions"]["owned"][0].update(displayName="K"))
    plugin[:] = [operator(version="v2")]
    bundle, said = generate()
    assert [(entry["version"], entry["displayName"]) for entry in bundle.owned] == [("v2", "K")]
    assert "kilns.pottery.example.org has lost v1" in said


def test_replaces_follows_the_versions():
    def replaces(version, *arguments):
        return generate(*arguments, version=version)[0].csv["spec"].get("replaces")

    assert replaces("0.9.0") is None
    assert replaces("v0.10.0-rc.1") == "kilns.v0.9.0"
    assert replaces("0.10.0-rc.1") == "kilns.v0.9.0"
    assert replaces("0.10.0") == "kilns.v0.10.0-rc.1"
    assert replaces("0.9.1", "--replaces=0.9.0") == "kilns.v0.9.0"
    assert replaces("0.1.0", "--replaces=none") is None


def test_a_kind_that_is_gone_takes_its_crd_along(plugin):
    plugin.append(operator(kind="Wheel"))
    assert len(generate()[0].crds) == 2
    plugin.pop()
    bundle, said = generate()
    assert [entry["kind"] for entry in bundle.owned] == ["Kiln"]
    assert "removed bundle/manifests/pottery.example.org_wheels.yaml" in said


def test_a_secret_among_the_samples_is_not_published():
    secret = bundles.manifest("Secret", "login", stringData={"password": "hunter2"})
    Path("samples/login.yaml").write_text(yaml.safe_dump(secret))
    Path("samples/kustomization.yaml").write_text("resources: [kiln.yaml]")
    bundle, said = generate()
    assert bundle.examples == [SAMPLE]
    assert "left out a sample of Secret v1" in said


def test_an_untyped_kind_lists_the_fields_of_its_samples(plugin):
    plugin[:] = [operator(dict)]
    bundle, _ = generate()
    assert failures(bundle) == []
    [version] = bundle.crds[0]["spec"]["versions"]
    spec = version["schema"]["openAPIV3Schema"]["properties"]["spec"]
    assert spec["x-kubernetes-preserve-unknown-fields"]
    assert "type" not in spec["properties"]["maxDegrees"]
    assert "is up to date" in generate()[1]

    plugin[:] = [operator(dict, short_names=["kn"])]
    assert generate()[0].crds[0]["spec"]["names"]["shortNames"] == ["kn"]


def test_a_bundle_from_another_tool_keeps_its_files_and_its_schema(plugin):
    plugin[:] = [operator(dict)]
    bundles.write(Path("bundle"))
    bundle, _ = generate("--samples=samples/kiln.yaml", version="2.0.0")
    assert sorted(f.name for f in Path("bundle/manifests").iterdir()) == ["0.yaml", "csv.yaml"]
    assert bundle.csv["spec"]["replaces"] == "kilns.v1.4.0"
    [crd] = bundle.crds
    assert crd["metadata"]["labels"] == {"app.kubernetes.io/managed-by": "xplane-admin"}
    [version] = crd["spec"]["versions"]
    schema = version["schema"]["openAPIV3Schema"]["properties"]
    assert schema["spec"] == {"type": "object", "properties": {"degrees": {"type": "integer"}}}
    assert {"conditions", "descendants"} <= schema["status"]["properties"].keys()
    assert version["subresources"] == {"status": {}}


def test_an_override_changes_the_deployment():
    bundle, _ = generate(f"--override={__name__}:_on_small_nodes")
    [deployment] = bundle.csv["spec"]["install"]["spec"]["deployments"]
    assert deployment["spec"]["template"]["spec"]["nodeSelector"] == {"size": "small"}


def _on_small_nodes(obj):
    if obj["kind"] == "Deployment":
        obj["spec"]["template"]["spec"]["nodeSelector"] = {"size": "small"}
    return obj


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("--version=1.2", "not a semantic version"),
        ("--version=1.02.0", "not a semantic version"),
        ("--version=1.2.0+build", r"cannot have \+ or capitals"),
        ("--version=0.0.9", "0.0.9 cannot replace 0.1.0"),
        ("--version=1.0.0-" + "a" * 60, "at most 63"),
        ("--replaces=0.2.0", "0.2.0 cannot replace 0.2.0"),
        ("--name=Kilns", "cannot name objects"),
        ("--name=ovens", "has the package kilns, not ovens"),
        ("--channels=a b", "not a list such as"),
        ("--image=", "not an image"),
        ("--samples=absent", "absent: cannot be read"),
        ("--dir=samples/kiln.yaml", "Not a directory"),
    ],
)
def test_a_bad_argument_changes_nothing(argument, message):
    generate()
    before = files()
    with pytest.raises(CommandError, match=message):
        generate(argument, version="0.2.0")
    assert files() == before


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        (CSV, "<<<<<<< HEAD\na: [", "clusterserviceversion.yaml:"),
        ("samples/kiln.yaml", "kind: Kiln", "kiln.yaml:1: the object has no apiVersion"),
        ("bundle/metadata/annotations.yaml", "[]", "a mapping under `annotations`"),
        ("bundle/manifests/pod.json", json.dumps(bundles.manifest("Pod", "p")), "installs no Pod"),
        ("bundle.Dockerfile", "FROM scratch\n", "not written by this command"),
    ],
)
def test_a_bad_file_changes_nothing(file, text, message):
    generate()
    Path(file).write_text(text)
    before = files()
    with pytest.raises(CommandError, match=message):
        generate(version="0.2.0")
    assert files() == before


def test_a_file_that_cannot_be_written_leaves_the_others_as_they_were():
    generate()
    before = files()
    Path(".bundle.Dockerfile.new").mkdir()  # the last to be written
    with pytest.raises(CommandError, match="Is a directory"):
        generate("--channels=stable", version="0.2.0")
    assert files() == before


@pytest.mark.parametrize(
    ("name", "message"),
    [("composition", "only listed rules"), ("watches", "give --name"), ("x", "no controller")],
)
def test_a_plugin_that_cannot_be_bundled(name, message):
    with pytest.raises(CommandError, match=message):
        generate(plugin=name)
    assert not Path("bundle").exists()


def test_the_version_option_reaches_the_command(monkeypatch):
    arguments = ["bundle", "kilns", "--version", "1.0.0"]
    monkeypatch.setattr(sys, "argv", ["xplane-admin", *arguments])
    monkeypatch.setattr("xplane_admin.management.main.run", (calls := []).append)
    cli.main()
    assert calls == [arguments]


def test_an_edit_of_the_deployment_is_not_overwritten_in_silence():
    generate()
    assert "spec.install" not in generate("--image=example.org/kilns:2", version="0.2.0")[1]
    edit(CSV, lambda csv: csv["spec"]["install"]["spec"]["deployments"][0]["spec"].update(a=1))
    assert "make it with --override" in generate(version="0.3.0")[1]
