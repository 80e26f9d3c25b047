"""Results as text, JSON or xUnit."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict
from itertools import groupby
from xml.etree import ElementTree

from xplane_admin.client.text import printable_line
from xplane_admin.scorecard.checks import Result, State

_LONGEST = 600


def as_text(results: Sequence[Result]) -> str:
    lines = []
    for result in results:
        lines.append(f"{result.state.upper():5}  {result.name}")
        lines += [f"       {_shortened(error)}" for error in result.errors]
        lines += [f"       Suggestion: {suggestion}" for suggestion in result.suggestions]
    count = Counter(result.state for result in results)
    total = f"{count[State.PASS]} passed, {count[State.FAIL]} failed"
    total += f", {count[State.ERROR]} could not run" if count[State.ERROR] else ""
    return "\n".join(map(printable_line, [*lines, "", total]))


def _shortened(error: str) -> str:
    cut = f"{error[:_LONGEST]}... (--output json has the rest)"
    return cut if len(error) > len(cut) else error


def as_json(results: Sequence[Result]) -> str:
    """Operator SDK's TestList, which scripts for its scorecard read."""
    version = {"apiVersion": "scorecard.operatorframework.io/v1alpha3"}
    items = [
        version
        | {
            "kind": "Test",
            "spec": {"labels": {"suite": result.suite, "test": f"{result.name}-test"}},
            "status": {"results": [{k: v for k, v in asdict(result).items() if k != "suite"}]},
        }
        for result in results
    ]
    return json.dumps(version | {"kind": "TestList", "items": items}, indent=2)


def as_xunit(results: Sequence[Result]) -> str:
    root = ElementTree.Element("testsuites", name="scorecard")
    for name, group in groupby(results, key=lambda result: result.suite):
        members = list(group)
        count = Counter(result.state for result in members)
        totals = {"failures": str(count[State.FAIL]), "errors": str(count[State.ERROR])}
        suite = ElementTree.SubElement(
            root, "testsuite", totals, name=name, tests=str(len(members))
        )
        for result in members:
            case = ElementTree.SubElement(suite, "testcase", name=result.name, classname=name)
            if result.state is not State.PASS:
                tag = "failure" if result.state is State.FAIL else "error"
                fault = ElementTree.SubElement(case, tag, message=_lines(result.errors[:1]))
                fault.text = _lines(result.errors)
            if result.suggestions:
                ElementTree.SubElement(case, "system-out").text = _lines(result.suggestions)
    ElementTree.indent(root)
    return ElementTree.tostring(root).decode()


def _lines(texts: Sequence[str]) -> str:
    return "\n".join(map(printable_line, texts))  # XML has no way to hold a control character


FORMATS: dict[str, Callable[[Sequence[Result]], str]] = {
    "text": as_text,
    "json": as_json,
    "xunit": as_xunit,
}
