"""What runs a Function: a server at a configured address, a plug-in, or a built-in."""

import re
import threading
from collections.abc import Callable
from functools import cache, partial
from importlib.metadata import entry_points
from typing import NamedTuple

from reconcilers.composition import patching
from reconcilers.composition.functions import addresses, auto_ready, environment, limits
from reconcilers.composition.functions.addresses import ADDRESSES, FunctionAddress
from reconcilers.composition.functions.plugins import PlugIn
from reconcilers.composition.rendering.messages import Function, FunctionError
from reconcilers.resource.keys import Object, group_of
from reconcilers.resource.paths import dig

GROUP = "xplane_admin.functions"

_PLUG_IN_LOCK = threading.Lock()
"""Makes concurrent reconciles share one `PlugIn`, and so one fork server."""


class _BuiltIn(NamedTuple):
    call: Function
    input_group: str


_BUILT_IN = {
    "function-patch-and-transform": _BuiltIn(patching.function, "pt.fn.crossplane.io"),
    "function-auto-ready": _BuiltIn(auto_ready.function, "autoready.fn.crossplane.io"),
    "function-environment-configs": _BuiltIn(
        environment.function, "environmentconfigs.fn.crossplane.io"
    ),
}


class Runner(NamedTuple):
    call: Function
    how: str
    """Such as `built in`. It completes "The function is ..."."""
    check: Callable[[], None] = lambda: None
    """Raises `FunctionError` if a server does not answer."""


def runner(
    function: Object,
    *,
    address: FunctionAddress | None = None,
    time_left: limits.TimeLeft = limits.unlimited,
) -> Runner:
    """Finds what runs this Function object. If nothing can, `FunctionError` says what to do."""
    name, package = function["metadata"]["name"], str(dig(function, "spec", "package") or "")
    short = short_name(package)
    configured = addresses.configured()
    if address := address or configured.get(name) or configured.get(short):
        # gRPC is slow to import, and most installations never use it.
        from reconcilers.composition.functions.remote import FunctionServer

        server = FunctionServer(address, time_left)
        return Runner(server.call, f"called at {address.target}", server.check)
    if plug_in := plug_in_runner(short, time_left):
        return plug_in
    if short in _BUILT_IN:
        return Runner(_BUILT_IN[short].call, "built in")
    raise FunctionError(
        f"Function {name} cannot run: its package {package or '(none)'} is not built in, and no"
        f" plug-in or address is set up for it. Start its server and add {name}=HOST:PORT to"
        f" {ADDRESSES}"
    )


def presumed(name: str, input: Object) -> Object:
    """The Function that a step most likely means, when there is no such object to read."""
    group = group_of(str(input.get("apiVersion"))).replace("-", "")
    by_input = (package for package, it in _BUILT_IN.items() if it.input_group == group)
    by_name = (package for package in _BUILT_IN if package.removeprefix("function-") in name)
    package = next(by_input, name) if group else next(by_name, name)
    return {"metadata": {"name": name}, "spec": {"package": package}}


def short_name(package: str) -> str:
    """The package's name without its registry, organisation, tag and digest."""
    return re.split("[:@]", package.rpartition("/")[2])[0]


def plug_in_runner(name: str, time_left: limits.TimeLeft) -> Runner | None:
    """The runner of the plug-in that is installed under this name, or None if there is none."""
    with _PLUG_IN_LOCK:
        plug_in = _installed(name)
    if plug_in is None:
        return None
    plug_in.load(time_left)
    return Runner(partial(plug_in.call, time_left=time_left), f"the plug-in {plug_in.target}")


@cache
def _installed(name: str) -> PlugIn | None:
    return next(map(PlugIn, entry_points(group=GROUP, name=name)), None)
