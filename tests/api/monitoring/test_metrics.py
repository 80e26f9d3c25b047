"""The metrics of problems, and the rules and dashboard that use them, held against promtool."""

import io
import json
import re
import time
from collections import Counter
from datetime import timedelta
from pathlib import Path

import pytest
import yaml
from django.core.management import call_command
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from tests.access import teams
from tests.access.teams import CANARY, OURS, THEIRS
from tests.api.factories import client_of, row
from tests.support.promtool import promtool
from xplane_admin.analysis.diagnosis.causes import Code
from xplane_admin.api.monitoring import problem_metrics
from xplane_admin.mirror.models import Resource
from xplane_admin.problems import evaluator, outages, services
from xplane_admin.problems.models import ProblemShare
from xplane_admin.problems.notifications.models import Delivery

QUOTA = "observe failed: out of quota"
CASES = Path(__file__).with_name("rules.test.yaml")


@pytest.fixture
def scene(db, settings, tmp_path):
    """One problem of two teams, one of which has acknowledged it. Also a pause, and a channel."""
    settings.XPLANE_NOTIFICATIONS = str(file := tmp_path / "channels.yaml")
    channel = {"name": f"{CANARY}-chat", "webhook": "http://127.0.0.1:1/"}
    file.write_text(json.dumps({"wait": "1h", "channels": [channel]}))
    mirror, paused = teams.cluster(), teams.bucket("frozen")
    paused["metadata"]["annotations"]["crossplane.io/paused"] = "true"
    ours = [teams.bucket(f"store-{number}", QUOTA) for number in range(3)]
    mirror.put(*teams.app("orders", OURS, *ours), *teams.app("cart", OURS, paused))
    mirror.put(*teams.app(CANARY, THEIRS, teams.bucket(f"{CANARY}-store", QUOTA)))
    evaluator.evaluate()
    problem = mirror.row(ours[0]).problem
    services.acknowledge(teams.member("operator", "operator", THEIRS), problem)
    return problem


def samples(client):
    families = text_string_to_metric_families(client.get("/metrics").text)
    return [sample for family in families for sample in family.samples]


def gauge(client, name, *labels):
    found = (sample for sample in samples(client) if sample.name == f"xplane_{name}")
    return {tuple(sample.labels[label] for label in labels): sample.value for sample in found}


def series(sample):
    labels = ", ".join(f'{name}="{value}"' for name, value in sample.labels.items())
    return {"series": f'{sample.name}{{job="x", {labels}}}', "values": f"{sample.value:f}x20"}


def shipped(what):
    call_command("monitoring", what, stdout=(out := io.StringIO()))
    return out.getvalue()


def rules():
    return [rule for group in yaml.safe_load(shipped("rules"))["groups"] for rule in group["rules"]]


def panel_targets():
    panels = json.loads(shipped("dashboard"))["panels"]
    return [target for panel in panels for target in panel["targets"]]


def test_problems_are_counted_by_cause_cluster_team_and_state(api, scene):
    ProblemShare.objects.update(opened_at=timezone.now() - timedelta(hours=2))

    assert gauge(api, "problems", "code", "cluster", "owner_namespace", "state") == {
        ("external_error", "test", OURS, "open"): 1,
        ("external_error", "test", THEIRS, "acknowledged"): 1,
        ("paused", "test", OURS, "open"): 1,
    }
    sizes = gauge(api, "problem_resources", "problem", "owner_namespace")
    assert (sizes[scene, OURS], sizes[scene, THEIRS]) == (3, 1)
    assert 7200 <= gauge(api, "problem_age_seconds", "problem", "state")[scene, "open"] < 7800
    assert abs(gauge(api, "evaluator_last_run_timestamp_seconds")[()] - time.time()) < 600
    promtool("check", "metrics", input=api.get("/metrics").text)


def test_a_team_gets_only_its_own_shares_and_no_channels(scene):
    team = client_of(teams.member("viewer"))
    assert gauge(team, "problem_resources", "problem")[scene,] == 3
    assert CANARY not in team.get("/metrics").text


def test_a_resolved_share_has_no_series(api, scene):
    ProblemShare.objects.filter(owner_namespace=THEIRS).update(resolved_at=timezone.now())
    assert set(gauge(api, "problems", "owner_namespace")) == {(OURS,)}


def test_the_limit_on_series_keeps_what_needs_somebody(api, scene, monkeypatch):
    monkeypatch.setattr(problem_metrics, "MAX_SHARES", 1)
    assert gauge(api, "problem_resources", "problem", "state") == {(scene, "open"): 3}
    assert sum(gauge(api, "problems", "code", "state").values()) == 3


def test_past_the_limit_on_series_only_healthy_objects_lose_labels(api, settings):
    for kind in ("Bucket", "Queue"):
        row("fine", kind=kind, namespace="one", owner_namespace="one", health="healthy")
    row("broken", namespace="one", owner_namespace="one", health="failing")
    settings.XPLANE_METRICS_SERIES = 3
    assert len(gauge(api, "resources", "kind")) == 3
    assert gauge(api, "resources_folded") == {(): 0}

    settings.XPLANE_METRICS_SERIES = 2
    broken, fine = (sample for sample in samples(api) if sample.name == "xplane_resources")
    assert (broken.labels["kind"], broken.labels["namespace"]) == ("Managed", "one")
    kept = {"cluster": "sandbox", "health": "healthy", "owner_namespace": "one", "role": "managed"}
    assert (fine.labels, fine.value) == (kept, 2)
    assert gauge(api, "resources_folded") == {(): 1}


def test_past_the_limit_the_dashboard_counts_all_of_a_team(api, scene, settings, tmp_path):
    settings.XPLANE_METRICS_SERIES = 1
    [query] = [one["expr"] for one in panel_targets() if "xplane_resources{" in one["expr"]]
    ours = Resource.objects.filter(owner_namespace=OURS, role__in=["claim", "composite", "managed"])
    healths = Counter(ours.values_list("health", flat=True))
    assert healths["healthy"]
    assert gauge(api, "resources_folded") == {(): 1}
    expected = {
        "expr": query.replace("$job", "x").replace("$cluster", ".*").replace("$team", OURS),
        "exp_samples": [{"labels": f'{{health="{h}"}}', "value": n} for h, n in healths.items()],
    }
    case = {"input_series": list(map(series, samples(api))), "promql_expr_test": [expected]}
    (file := tmp_path / "test.yaml").write_text(yaml.safe_dump({"tests": [case]}))
    promtool("test", "rules", file)


def test_a_label_value_stays_text(api):
    row("odd", kind=(kind := 'a"b\\n\n%s}'))
    assert gauge(api, "resources", "kind") == {(kind,): 1}
    promtool("check", "metrics", input=api.get("/metrics").text)


def test_the_outbox_is_measured_for_each_channel(api, scene):
    def figures():
        names = ("waiting", "failing", "delay_seconds")
        return [gauge(api, f"notifications_{name}", "channel")[channel,] for name in names]

    channel, earlier = f"{CANARY}-chat", timezone.now() - timedelta(hours=1)
    assert figures() == [0, 0, 0]
    for state in ({}, {"error": "Refused", "created_at": earlier}, {"due_at": None}):
        Delivery.objects.create(channel=channel, event="opened", payload={}, **state)
    waiting, failing, delay = figures()
    assert (waiting, failing, 3600 <= delay < 4200) == (2, 1, True)


def test_the_rules_are_valid_and_each_fires_in_some_case(tmp_path):
    (file := tmp_path / "rules.yaml").write_text(shipped("rules"))
    promtool("check", "rules", "--lint-fatal", file)
    promtool("test", "rules", CASES)
    assert [rule["alert"] for rule in rules() if rule["alert"] not in CASES.read_text()] == []


def test_the_rules_and_the_dashboard_name_only_what_is_served(api, scene):
    served = {}
    for sample in samples(api):
        served.setdefault(sample.name, {"job", "instance"}).update(sample.labels)
    variables = json.loads(shipped("dashboard"))["templating"]["list"]
    uses = [*rules(), *panel_targets(), *(one for one in variables if one["type"] == "query")]
    for text in (" ".join(map(str, use.values())) for use in uses):
        metrics = set(re.findall(r"xplane_\w+", text))
        assert set() < metrics <= served.keys(), text
        for metric, matchers in re.findall(r"(xplane_\w+)\{([^}]*)\}", text):
            assert set(re.findall(r"(\w+)[=!]", matchers)) <= served[metric], text
        lists = re.findall(r"\b(?:by|on) \(([^)]*)\)", text)
        others = re.findall(r"(?:\$labels\.|\{\{|label_values\(.*, )(\w+)", text)
        labels = {*re.findall(r"\w+", " ".join(lists)), *others}
        assert labels <= set().union(*map(served.get, metrics)), text
    codes = "|".join(re.findall(r'code[=!~]+"([\w|]+)', shipped("rules")))
    assert set(codes.split("|")) == {Code.PAUSED, *outages.CODES}


def test_real_metrics_raise_one_alert_and_fill_every_panel(api, scene, tmp_path):
    def expect(expression, labels="{}"):
        found = [{"labels": labels, "value": 1}]
        return {"expr": expression, "eval_time": "15m", "exp_samples": found}

    queries = [
        re.sub(r"\$(cluster|team)", ".*", target["expr"]).replace("$job", "x")
        for target in panel_targets()
    ]
    alert = f'{{alertname="XplaneProblemOpen", problem="{scene}"}}'
    case = {
        "interval": "1m",
        "input_series": [series(sample) for sample in samples(api)],
        "promql_expr_test": [
            expect("count by (alertname, problem) (ALERTS)", alert),
            *(expect(f"count({query}) > bool 0") for query in queries),
        ],
    }
    (tmp_path / "rules.yaml").write_text(shipped("rules"))
    (file := tmp_path / "test.yaml").write_text(
        yaml.safe_dump({"rule_files": ["rules.yaml"], "tests": [case]})
    )
    promtool("test", "rules", file)
