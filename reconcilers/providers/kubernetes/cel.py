"""Evaluates one CEL expression, in a process of its own.

Anybody who may write an Object writes the expression, and a short one can take all the memory or
time that there is. The library has no budget for either, and cannot be interrupted.
"""

import json
import resource
import subprocess
import sys
from contextlib import suppress
from typing import Any

from cel_expr_python import cel

SECONDS = 5
MEMORY = 256 * 2**20


class QueryError(Exception):
    """The expression is invalid, whatever the object holds."""


def evaluate(query: str, obj: dict[str, Any]) -> bool | str:
    """Evaluates the query on the object. Returns a bool, or why there is none (a missing field)."""
    try:
        done = subprocess.run(
            [sys.executable, "-P", __file__],
            input=json.dumps([query, obj]).encode(),
            capture_output=True,
            timeout=SECONDS,
            check=True,
        )
    except subprocess.SubprocessError:
        return f"it needs more than {SECONDS} s or {MEMORY // 2**20} MiB"
    reply = json.loads(done.stdout)
    if "invalid" in reply:
        raise QueryError(f"readiness.celQuery is not valid: {reply['invalid']}")
    answer: bool | str = reply["answer"]
    return answer


def _reply(query: str, obj: dict[str, Any]) -> dict[str, bool | str]:
    try:
        program = cel.NewEnv(variables={"object": cel.Type.DYN}).compile(query)
    except RuntimeError as error:
        return {"invalid": str(error).splitlines()[0].rpartition("<input>:")[2]}
    try:
        result = program.eval(data={"object": obj})
    except RuntimeError as error:
        return {"answer": str(error)}
    if result.type() in (cel.Type.BOOL, cel.Type.ERROR):
        return {"answer": result.value()}
    return {"answer": f"it gives {result.type().name().lower()}, not true or false"}


if __name__ == "__main__":
    with suppress(ValueError):  # macOS has no such limit
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    json.dump(_reply(*json.load(sys.stdin)), sys.stdout)
