import pytest

from reconcilers.operators.ansible.results import Result


@pytest.mark.parametrize(
    "before", ["", "Handshake status 403 -+-+- {'content-length': '9'} -+-+- "]
)
@pytest.mark.parametrize("first", ["", '"apiVersion":"v1",'])
def test_only_the_message_of_a_quoted_status_is_kept(before, first):
    quoted = f'{before}{{{first}"kind":"Status","metadata":{{}},"message":"no entry"}}'
    failed = {"host": "h", "task": "Enter", "res": {"msg": quoted}}
    events = [
        {"event": "runner_on_failed", "event_data": failed},
        {"event": "playbook_on_stats", "event_data": {"failures": {"h": 1}}},
    ]
    assert Result(events, "failed").failures() == [f'task "Enter" failed: {before}no entry']
