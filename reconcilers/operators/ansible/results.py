"""What a run did, read from the events that ansible-runner wrote."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reconcilers.resource.keys import Object
from reconcilers.resource.paths import dig

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_HIDDEN = "its message is hidden by no_log"
_STATUS = re.compile(r'\{".*(?<=")kind": ?"Status".*\}')
_NO_HOSTS = "playbook_on_no_hosts_matched"
_FAILED = {"runner_on_failed": "failures", "runner_on_unreachable": "dark"}
"""The events of a failed task, each with its count in the final statistics."""


@dataclass(frozen=True)
class Result:
    events: list[Object]
    status: str
    """`successful` if Ansible's exit code was 0."""

    @classmethod
    def read(cls, folder: Path) -> "Result":
        events = []
        for file in folder.glob("job_events/[0-9]*.json"):
            with suppress(ValueError):  # half written when the run was stopped
                events.append(json.loads(file.read_bytes()))
        numbered = (event for event in events if "counter" in event)
        status = (folder / "status").read_text() if (folder / "status").exists() else ""
        return cls(sorted(numbered, key=lambda event: event["counter"]), status)

    @property
    def output(self) -> str:
        texts = map(_printed, self.events)
        return "\n".join(line for text in texts for line in text.splitlines() if line.strip())

    @property
    def statistics(self) -> Object | None:
        return next(self._data("playbook_on_stats"), None)

    @property
    def last_task(self) -> str:
        return str(next((d.get("task") for d in [*self._data("runner_on_start")][::-1]), ""))

    @property
    def matched_no_host(self) -> bool:
        names = [event.get("event") for event in self.events]
        return 0 < names.count("playbook_on_play_start") <= names.count(_NO_HOSTS)

    def failures(self) -> list[str]:
        """Describes the tasks that failed, and were neither ignored nor rescued."""
        found = []
        for event, count in _FAILED.items():
            for host, number in ((self.statistics or {}).get(count) or {}).items():
                failed = [
                    data
                    for data in self._data(event)
                    if data.get("host") == host and not data.get("ignore_errors")
                ]
                # No event says that a failure was rescued. A host stops at one that was not.
                found += [
                    f'task "{data.get("task")}" failed: {_message(data.get("res"))}'
                    for data in failed[max(len(failed) - number, 0) :]
                ]
        return found

    def returned_by(self, module: str) -> list[Object]:
        """The results of the successful calls of a module of `operator_sdk.util`."""
        return [
            data["res"]
            for data in self._data("runner_on_ok", "runner_item_on_ok")
            if data.get("resolved_action") == f"operator_sdk.util.{module}" and data.get("res")
        ]

    def _data(self, *names: str) -> Iterator[Object]:
        return (e.get("event_data") or {} for e in self.events if e.get("event") in names)


def error_in(output: str) -> str:
    """Ansible's last error and where it arose, without the excerpt of the file."""
    _, marker, rest = output.rpartition("[ERROR]: ")
    lines = [line.strip() for line in rest.splitlines() if line.strip()]
    if not marker:
        return lines[-1] if lines else "it printed nothing"
    origin = [line for line in lines if line.startswith("Origin: ")]
    return " ".join([*lines[:1], *origin[-1:]])


def _printed(event: Object) -> str:
    # Ansible prints a task's error even if no_log hides its result.
    is_failure = str(event.get("event")).endswith(("_failed", "_unreachable"))
    if is_failure and dig(event, "event_data", "res", "censored"):
        return f"failed: {_HIDDEN}"
    return _COLOUR.sub("", event.get("stdout") or "")


def _message(result: Any) -> str:
    if not isinstance(result, dict):
        return "it gave no message"
    if "censored" in result:
        return _HIDDEN
    items = result.get("results")
    items = items if isinstance(items, list) else []
    if failed := [item for item in items if isinstance(item, dict) and item.get("failed")]:
        return "; ".join(dict.fromkeys(map(_message, failed)))
    stderr = str(result.get("stderr") or "").strip().splitlines()[-1:]
    text = str(result.get("msg") or result.get("reason") or "")
    # kubernetes.core quotes the API server's whole answer.
    with suppress(ValueError, KeyError):
        text = _STATUS.sub(lambda status: str(json.loads(status[0])["message"]), text)
    return ": ".join(filter(None, [text.strip(), *stderr])) or "it gave no message"
