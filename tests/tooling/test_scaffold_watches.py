"""`xplane-admin new operator --type`, and the commands that take the project's watches file."""

import io
import re
import tarfile
from pathlib import Path

import pytest
import yaml
from django.core.management import CommandError, call_command

from reconcilers.operators import ansible
from reconcilers.operators.watches import setting
from tests.tooling.projects import containers, manifests, new, variables
from xplane_admin import watches

VALUES = "\ufeff---\r\n# What it says.\r\ntext: |\r\n  one\r\n\r\n  two\r\nzip: '01'\r\n"
CHART = {
    "Chart.yaml": "apiVersion: v2\nname: notice\nversion: 1.0.0\n",
    "values.yaml": VALUES,
    "templates/a.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Release.Name }}\n",
}
HELM = ("operator", "notes", "--kind=Note", "--type=helm", "--dir=o")


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XPLANE_WATCHES", "o/watches.yaml")


def archive(files, top="notice"):
    with tarfile.open("chart.tgz", "w:gz") as packed:
        for name, text in files.items():
            member = tarfile.TarInfo(f"{top}/{name}")
            member.size = len(text.encode())
            packed.addfile(member, io.BytesIO(text.encode()))
    return "--chart=chart.tgz"


def contents():
    return {path: path.read_bytes() for path in Path("o").rglob("*") if path.is_file()}


def test_a_chart_becomes_a_project_that_takes_a_second_kind_and_ships():
    new(*HELM, archive(CHART))
    assert Path("o/helm-charts/notice/values.yaml").read_bytes() == VALUES.encode()
    sample = Path("o/config/samples/note.yaml").read_text()
    assert yaml.safe_load(sample)["spec"] == {"text": "one\n\ntwo\n", "zip": "01"}
    assert "# What it says." in sample

    Path("o/watches.yaml").write_text(f"# mine\n{Path('o/watches.yaml').read_text()}# end")
    before = contents()
    for arguments, cause in [
        (HELM, "--force would overwrite"),
        (("api", "--kind=Note", "--dir=o"), "has Note already"),
        (("api", "--kind=Notes", "--dir=o"), "has the same plural"),
    ]:
        with pytest.raises(CommandError, match=cause):
            new(*arguments)
    assert contents() == before
    new("api", "--kind=Banner", "--cluster-scoped", "--dir=o")
    assert all(contents()[path].startswith(data) for path, data in before.items())

    objects = manifests("watches", "--name=notes", "--image=example")
    crds = [obj["spec"] for obj in objects if obj["kind"] == "CustomResourceDefinition"]
    scopes = {spec["names"]["plural"]: spec["scope"] for spec in crds}
    assert scopes == {"banners": "Cluster", "notes": "Namespaced"}
    [role] = (obj for obj in objects if obj["kind"] == "ClusterRole")
    creates = {rule["resources"][0] for rule in role["rules"] if "create" in rule["verbs"]}
    assert creates >= {"configmaps", "deployments", "secrets", "services"}
    settings = variables(containers(objects)[-1], "default")
    assert f"XPLANE_WATCHES={settings['XPLANE_WATCHES']}\n" in Path("o/Dockerfile").read_text()

    next(Path("o/config/crd/bases").glob("*banners.yaml")).unlink()
    for command in (["manifests"], ["bundle", "--version=1.0.0", "--image=example"]):
        with pytest.raises(CommandError, match="the project has no CRD for Banner"):
            call_command(*command, "watches", "--name=notes")
    out, said = io.StringIO(), io.StringIO()
    call_command("install", "--controllers=watches", "--dry-run", stdout=out, stderr=said)
    assert [crd["spec"]["names"]["kind"] for crd in yaml.safe_load_all(out.getvalue())] == ["Note"]
    assert "left out banners.notes.example.org" in said.getvalue()

    Path("o/helm-charts/notice/templates/a.yaml").write_text("{{ oops")
    with pytest.raises(CommandError, match=r"^o/watches\.yaml:2: entry 1 \(Note\): .*a\.yaml"):
        call_command("install", "--controllers=watches", "--dry-run")


def test_a_rule_for_a_url_is_granted_in_the_whole_cluster():
    head = "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata: {name: a}\n"
    rule = {"nonResourceURLs": ["/metrics"], "verbs": ["get"]}
    new(*HELM, archive(CHART | {"templates/role.yaml": head + yaml.safe_dump({"rules": [rule]})}))
    objects = manifests("watches", "--name=notes", "--watch=shop")
    assert [obj["kind"] for obj in objects if rule in obj.get("rules", [])] == ["ClusterRole"]


def test_the_operator_may_bind_only_the_existing_roles_that_its_chart_binds():
    head = {"apiVersion": "rbac.authorization.k8s.io/v1", "metadata": {"name": "own"}}
    bound = [{"kind": "Role", "name": "own"}, {"kind": "ClusterRole", "name": "view"}]
    bindings = [head | {"kind": "RoleBinding", "roleRef": role} for role in bound]
    text = yaml.safe_dump_all([head | {"kind": "Role"}, *bindings])
    new(*HELM, archive(CHART | {"templates/roles.yaml": text}))
    rules = [rule for obj in manifests("watches", "--name=notes") for rule in obj.get("rules", [])]
    [rule] = (rule for rule in rules if "bind" in rule["verbs"])
    assert (rule["resources"], rule["resourceNames"]) == (["clusterroles"], ["view"])


def test_a_command_checks_each_role_once_and_its_processes_do_not_repeat_that(monkeypatch):
    new("operator", "notes", "--kind=Note", "--type=ansible", "--dir=o")
    checked = []
    monkeypatch.setattr(ansible, "check", checked.append)
    call_command("install", "--controllers=watches", "--dry-run", stdout=io.StringIO())
    assert len(checked) == 1
    manifests("--controllers=watches")
    assert len(checked) == 2
    for name, value in setting.for_child().items():
        monkeypatch.setenv(name, value)
    call_command("install", "--controllers=watches", "--dry-run", stdout=io.StringIO())
    assert len(checked) == 2


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"values.yaml": ""}, "has no Chart.yaml"),
        (CHART | {"../../out": ""}, "a file outside the chart"),
        (CHART | {"Chart.yaml": "name: ../up\nversion: 1.0.0"}, "needs a name"),
        (CHART | {"templates/b.yaml": "{{ oops"}, "b.yaml"),
    ],
)
def test_a_bad_chart_is_refused_before_anything_is_written(files, cause):
    with pytest.raises(CommandError, match=f"chart.tgz.*{re.escape(cause)}"):
        new(*HELM, archive(files))
    assert list(Path().iterdir()) == [Path("chart.tgz")]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--chart=absent"], "there is no chart at absent"),
        (["--chart=."], "has no Chart.yaml"),
        ([f"--chart={__file__}"], "is not a chart's archive"),
        (["--chart=.", "--type=ansible"], "--chart is for"),
    ],
)
def test_a_wrong_chart_option_is_refused(arguments, cause):
    with pytest.raises(CommandError, match=cause):
        new(*HELM, *arguments)


def test_without_the_setting_the_controller_is_left_out_or_refused(monkeypatch):
    monkeypatch.delenv("XPLANE_WATCHES")
    call_command("install", "--dry-run", stdout=(out := io.StringIO()))
    assert "postgresqlinstances" in out.getvalue()
    with pytest.raises(CommandError, match="needs XPLANE_WATCHES"):
        call_command("install", "--controllers=watches")


def test_the_helm_on_the_path_comes_first(monkeypatch, tmp_path):
    (tmp_path / "helm").touch(0o700)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert watches.helm.__wrapped__() == tmp_path / "helm"
