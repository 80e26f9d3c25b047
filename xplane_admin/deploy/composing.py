"""The RBAC rules that the controllers of composites and claims need.

These controllers are created at run time, so they cannot declare their own rules. An admin must
grant access to the kinds that XRDs define.
"""

from collections.abc import Iterator

from reconcilers.composition import kinds
from reconcilers.resource.keys import SECRET, Key
from reconcilers.resource.rbac import Rule, allow
from reconcilers.runtime.plugins import Loaded
from xplane_admin.deploy.needs import WATCH

# A user who composed these could make the workers define or run something else.
_NEVER_COMPOSED = (kinds.XRD, kinds.COMPOSITION, kinds.REVISION, kinds.FUNCTION)


def is_on(loaded: Loaded) -> bool:
    return any(Key.of(crd).name == kinds.XRD.name for crd in loaded.crds)


def dispatch(loaded: Loaded) -> Iterator[Rule]:
    yield allow(SECRET, *WATCH)
    yield from (rule._replace(verbs=WATCH) for rule in _composable(loaded))


def worker_rules(loaded: Loaded) -> Iterator[Rule]:
    yield allow(SECRET, "get", "create", "patch")
    yield from previews()
    yield from _composable(loaded)


def previews() -> Iterator[Rule]:
    """The rules needed to render a Composition."""
    yield from (allow(kind, "get", "list") for kind in (*_NEVER_COMPOSED, kinds.ENVIRONMENT_CONFIG))


def _composable(loaded: Loaded) -> Iterator[Rule]:
    """Rules to manage the kinds of the other loaded plug-ins."""
    barred = {kind.name for kind in _NEVER_COMPOSED}
    for spec in (crd["spec"] for crd in loaded.crds if Key.of(crd).name not in barred):
        verbs = ["get", "list", "create", "patch", "delete"]
        yield Rule(spec["group"], [spec["names"]["plural"]], verbs)
