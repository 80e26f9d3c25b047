import re
from pathlib import Path

import pytest
from structlog.testing import capture_logs

from reconcilers.operators.watches import reading
from reconcilers.operators.watches.entries import AnsibleEntry, HelmEntry
from reconcilers.runtime.plugins import PluginError

SITE = "- group: example.org\n  version: v1\n  kind: Site\n"
HELM = f"{SITE}  chart: charts/site\n"
ROLE = f"{SITE}  role: site\n"


@pytest.fixture
def read(tmp_path):
    for folder in ("charts/site", "roles/site", "shared/ansible_collections/a/b/roles/c"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "play.yml").touch()

    def read(text, encoding="utf-8"):
        (tmp_path / "watches.yaml").write_bytes(text.encode(encoding))
        return reading.read(tmp_path / "watches.yaml")

    return read


def test_both_types_are_read_with_paths_from_the_files_folder(read, tmp_path):
    chart, play = read(
        f"""{HELM}  reconcilePeriod: 1h30m
  allowOtherNamespaces: true
  selector:
    matchLabels: {{tier: 1}}
    matchExpressions:
      - {{key: zone, operator: NotIn, values: [a, b]}}
      - {{key: old, operator: DoesNotExist}}
- version: v1
  group: ""
  kind: Secret
  playbook: play.yml
  reconcilePeriod: 0s
  managestatus: no
  vars:
  finalizer: {{name: example.org/tidy, role: site}}
"""
    )
    assert (type(chart), chart.chart, chart.folder) == (
        HelmEntry,
        tmp_path / "charts/site",
        tmp_path,
    )
    assert (chart.reconcile_period, chart.other_namespaces) == (5400, True)
    assert chart.labels == "tier=1,zone notin (a,b),!old"
    assert (type(play), play.api_version, play.playbook) == (
        AnsibleEntry,
        "v1",
        tmp_path / "play.yml",
    )
    assert (play.reconcile_period, play.manage_status, play.vars) == (None, False, {})
    assert play.finalizer.role == tmp_path / "roles/site"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it_reads_like_a_clean_one(read, encoding):
    assert read(f"---\n# sites\n{HELM}---\n".replace("\n", "\r\n"), encoding) == read(HELM)


@pytest.mark.parametrize(
    ("role", "found"),
    [
        ("roles/site", "roles/site"),
        ("/opt/ansible/roles/site", "roles/site"),
        ("a.b.c", "shared/ansible_collections/a/b/roles/c"),
        ("c", "shared/ansible_collections/a/b/roles/c"),
    ],
)
def test_a_role_is_found_where_ansible_would_look(read, tmp_path, monkeypatch, role, found):
    monkeypatch.setenv("ANSIBLE_COLLECTIONS_PATH", f"/absent:{tmp_path}/shared")
    monkeypatch.setenv("ANSIBLE_ROLES_PATH", f"{tmp_path}/shared/ansible_collections/a/b")
    assert read(f"{SITE}  role: {role}")[0].role == tmp_path / found


def test_variables_fill_values_and_never_change_the_structure(read, monkeypatch):
    monkeypatch.setenv("COUNT", "3")
    monkeypatch.setenv("ODD", "a: b # c")
    [entry] = read(f"{ROLE}  vars:\n    a: ${{COUNT}}\n    b: '$COUNT'\n    c: $ODD\n    d: $UNSET")
    assert entry.vars == {"a": 3, "b": "3", "c": "a: b # c", "d": "$UNSET"}
    overrides = """{a: $COUNT, b: '{{ default "x" "$UNSET" }}', c: '{{ env "ODD" }}', d: true}"""
    [entry] = read(f"{HELM}  overrideValues: {overrides}")
    assert entry.override_values == {"a": "3", "b": "x", "c": "a: b # c", "d": "true"}


def test_a_key_that_operator_sdk_ignores_only_warns(read):
    with capture_logs() as logs:
        assert read(f"{ROLE}  maxWorkers: 5") == read(ROLE)
    assert [line["key"] for line in logs] == ["maxWorkers"]


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("# nothing", ": it has no entries"),
        ("kind: Site", ":1: expected a list"),
        ("- a\n\t- b", ":2: found a tab"),
        ("- Site", ":1: entry 1: expected a mapping"),
        (SITE, ":1: entry 1 (Site): it needs one of chart, role and playbook"),
        (f"{HELM}  role: site", "not chart and role"),
        (HELM + ROLE.replace("v1", "v2"), ":5: entry 2 (Site): entry 1 has this group and kind"),
        (HELM.replace("  version: v1\n", ""), "(Site): version: Field required"),
        (HELM.replace("example.org", "example.org/v1"), "group: 'example.org/v1' is not an API"),
        (f"{SITE}  chart: gone", "there is no chart at"),
        (f"{SITE}  chart: [a]", "chart must be a path"),
        (f"{SITE}  playbook: roles", "there is no playbook at"),
        (f"{HELM}  reconcilePeriod: 30", "reconcilePeriod: '30' is not a duration"),
        (f"{HELM}  reconcilePeriod: -1s", "'-1s' is not a duration"),
        (f"{HELM}  selecter: {{}}", "'selecter' is not a key. Did you mean selector?"),
        (f"{HELM}  selector: {{tier: a}}", "selector.tier: Extra inputs"),
        (f"{HELM}  selector: {{matchLabels: {{a: 'b,c'}}}}", "'b,c' is not a label's value"),
        (f"{HELM}  selector: {{matchExpressions: [{{key: a, operator: In}}]}}", "In needs values"),
        (f"{HELM}  overrideValues: {{a: '{{{{ nope }}}}'}}", 'function "nope" not defined'),
        (f"{ROLE}  finalizer: {{name: a}}", "finalizer: it needs a role, a playbook or vars"),
        (f"{ROLE}  finalizer: {{name: a, role: gone}}", "there is no role at"),
    ],
)
def test_a_bad_file_is_refused_with_the_place_and_the_cause(read, tmp_path, text, error):
    with pytest.raises(PluginError, match=re.escape(error)) as refusal:
        read(text)
    assert str(refusal.value).startswith(str(tmp_path / "watches.yaml"))


def test_a_missing_file_is_named():
    with pytest.raises(PluginError, match=r"^absent\.yaml: cannot be read"):
        reading.read(Path("absent.yaml"))
