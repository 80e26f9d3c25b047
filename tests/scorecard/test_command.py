"""Selection, options and output of `xplane-admin scorecard`."""

import io
import json
from xml.etree import ElementTree

import pytest
from django.core.management import CommandError, call_command

from tests.support import bundles
from xplane_admin.bundle import reading
from xplane_admin.scorecard import declared, options, output, running
from xplane_admin.scorecard.checks import Result, State


def scorecard(*arguments):
    """The exit status, the output and the notes."""
    out, err, status = io.StringIO(), io.StringIO(), 0
    try:
        call_command("scorecard", *map(str, arguments), stdout=out, stderr=err)
    except SystemExit as exit:
        status = exit.code
    return status, out.getvalue(), err.getvalue()


def states(printed):
    results = [r for item in json.loads(printed)["items"] for r in item["status"]["results"]]
    return {result["name"]: result["state"] for result in results}


@pytest.fixture
def no_spec(tmp_path):
    return bundles.write(tmp_path / "bundle", lambda parts: parts.examples[0].pop("spec"))


def test_another_programs_bundle_gets_the_static_checks(tmp_path):
    status, out, err = scorecard(bundles.write(tmp_path))
    assert (status, out.splitlines()[-1]) == (0, "7 passed, 0 failed")
    assert "Leaving out the live checks" in err


def test_a_live_check_that_is_asked_for_and_cannot_run_is_an_error(tmp_path):
    status, out, _ = scorecard(bundles.write(tmp_path), "--check=live-settles")
    assert status == 1
    assert out.startswith("ERROR  live-settles\n       the bundle's operator is not xplane-admin")
    assert "name it with --watches" in scorecard(tmp_path, "--controllers=watches")[1]
    assert "no watches file at" in scorecard(tmp_path, "--watches=absent.yaml")[1]
    assert "'absent' is not installed" in scorecard(tmp_path, "--controllers=absent")[1]


def test_only_the_selected_checks_decide_the_exit_status(no_spec):
    status, out, _ = scorecard(no_spec, "--suite=basic", "--check=olm-has-examples", "-o", "json")
    assert (status, states(out)) == (1, {"basic-check-spec": "fail", "olm-has-examples": "pass"})
    assert scorecard(no_spec, "--check=olm-has-examples")[0] == 0
    assert "a Kiln, has no spec\n       Suggestion: Give" in scorecard(no_spec)[1]


def test_flags_override_the_config_file_which_overrides_defaults(no_spec, tmp_path):
    file = tmp_path / "scorecard.yaml"
    text = "\ufeff---\r\nsuites: [basic]\r\noutput: json\r\nwaitTime: 2m\r\nwatches: w.yaml\r\n"
    file.write_text(text)
    assert states(scorecard(no_spec, "-c", file)[1]) == {"basic-check-spec": "fail"}
    _, out, _ = scorecard(no_spec, "-c", file, "--check=olm-has-examples")
    assert states(out) == {"olm-has-examples": "pass"}
    loaded = options.load(file, {"output": "xunit"})
    assert (loaded.output, loaded.wait_time, loaded.timeout) == ("xunit", 120, 10)
    assert loaded.watches == tmp_path / "w.yaml"


@pytest.mark.parametrize(
    ("flag", "config", "words"),
    [
        ("--suite=olms", "", "no suite is named 'olms' .there are: basic, olm, live"),
        ("--check=", "", "no check is named ''"),
        ("--timeout=soon", "", "timeout: "),
        ("--wait-time=0", "", "waitTime: "),
        ("--list", "suite: [olm]", "config.yaml: suite: Extra inputs"),
        ("--list", "- olm", "config.yaml: expected one mapping"),
        ("--suite=olm", "", "this is not a bundle"),
    ],
)
def test_bad_input_is_refused_with_its_cause(tmp_path, flag, config, words):
    (file := tmp_path / "config.yaml").write_text(config)
    with pytest.raises(CommandError, match=words):
        scorecard(tmp_path, flag, "--config", file)


def test_list_needs_no_bundle():
    names = [line.split()[0] for line in scorecard("--list")[1].splitlines()]
    assert names == [check.name for check in running.CHECKS]


def test_xunit_tells_failures_from_errors_and_keeps_text_as_text():
    results = [
        Result("a", "olm", State.PASS, [], ["advice"]),
        Result("b", "olm", State.FAIL, ['<é> & "\x1b"']),
        Result("c", "live", State.ERROR, ["no sandbox"]),
    ]
    olm, live = ElementTree.fromstring(output.as_xunit(results))
    assert olm.attrib == {"name": "olm", "tests": "2", "failures": "1", "errors": "0"}
    assert olm.findtext("testcase[@name='a']/system-out") == "advice"
    assert olm.findtext("testcase[@name='b']/failure") == '<é> & "\ufffd"'
    assert live.find("testcase/error").get("message") == "no sandbox"


@pytest.mark.parametrize(("everywhere", "kind"), [(False, "Role"), (True, "ClusterRole")])
def test_permissions_are_granted_as_widely_as_the_install_mode(tmp_path, everywhere, kind):
    rule = {"apiGroups": [""], "resources": ["pods"], "verbs": ["get"]}

    def edit(parts):
        parts.spec["installModes"][1]["supported"] = everywhere
        parts.spec["install"]["spec"]["permissions"] = [
            {"serviceAccountName": "kilns", "rules": [rule]},
            {"serviceAccountName": "another", "rules": [rule | {"verbs": ["*"]}]},
        ]

    objects = declared.rbac(reading.read(bundles.write(tmp_path, edit)), "here")
    assert [(obj["kind"], obj["rules"]) for obj in objects if obj.get("rules")] == [(kind, [rule])]


def test_text_cuts_a_long_error_and_json_keeps_it():
    results = [Result("a", "live", State.FAIL, ["forbidden " * 1000])]
    assert len(output.as_text(results)) < 1000 < 10_000 < len(output.as_json(results))
