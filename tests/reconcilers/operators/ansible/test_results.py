import pytest

from reconcilers.operators.ansible.results import Result


def cause(**result):
    events = [
        {"event": "runner_on_failed", "event_data": {"host": "h", "task": "Enter", "res": result}},
        {"event": "playbook_on_stats", "event_data": {"failures": {"h": 1}}},
    ]
    [failure] = Result(events, "failed").failures()
    return failure.removeprefix('task "Enter" failed: ')


@pytest.mark.parametrize(
    "before", ["", "Handshake status 403 -+-+- {'content-length': '9'} -+-+- "]
)
@pytest.mark.parametrize("first", ["", '"apiVersion":"v1",'])
def test_only_the_message_of_a_quoted_status_is_kept(before, first):
    quoted = f'{before}{{{first}"kind":"Status","metadata":{{}},"message":"no entry"}}'
    assert cause(msg=quoted) == f"{before}no entry"


def test_a_commands_last_error_follows_the_message():
    assert cause(msg="non-zero return code", stderr="a\nno door") == "non-zero return code: no door"
