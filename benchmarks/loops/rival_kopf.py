"""The Widget operator in kopf: `python -m benchmarks.loops.rival_kopf STYLE NAMESPACE`."""

import sys
from typing import Any

import kopf

from benchmarks.loops.widgets import FINALIZER, GROUP, PLURAL, VERSION, ready_status


def make_ready(*, meta: kopf.Meta, patch: kopf.Patch, **_: Any) -> None:
    patch.status.update(ready_status(meta["generation"]))


async def make_ready_async(**arguments: Any) -> None:
    make_ready(**arguments)


async def clean_up(**_: Any) -> None:
    """Having a handler for deletion is what makes kopf add its finalizer."""


async def do_both(*, meta: kopf.Meta, patch: kopf.Patch, **_: Any) -> None:
    if not meta.get("finalizers"):
        patch.metadata["finalizers"] = [FINALIZER]
        make_ready(meta=meta, patch=patch)


def main(style: str, namespace: str) -> None:
    settings = kopf.OperatorSettings()
    if style != "defaults":
        settings.queueing.worker_limit = 32
        # A worker keeps its place while idle, so the default would allow 32 objects every 5 s.
        settings.queueing.idle_timeout = 0.01
        settings.posting.enabled = False
    handler: Any = {"defaults": make_ready, "tuned": make_ready_async, "bare": do_both}[style]
    if style == "bare":
        kopf.on.event(GROUP, VERSION, PLURAL)(handler)
    else:
        settings.persistence.finalizer = FINALIZER
        kopf.on.create(GROUP, VERSION, PLURAL)(handler)
        kopf.on.delete(GROUP, VERSION, PLURAL)(clean_up)
    kopf.configure(quiet=style != "defaults")
    kopf.run(standalone=True, namespaces=[namespace], settings=settings)


if __name__ == "__main__":
    main(*sys.argv[1:])
