"""Checks the arguments that `manifests` and `bundle` share."""

import pkgutil
import re
import sys
from argparse import ArgumentTypeError
from collections.abc import Callable
from pathlib import Path

from django.core.management.base import CommandError

from reconcilers.resource.keys import Key
from reconcilers.runtime import ownership, plugins
from xplane_admin.deploy import output

_NAME = "[a-z]([a-z0-9-]{0,52}[a-z0-9])?"  # leaves room for "-dispatch"


def matching(pattern: str, what: str) -> Callable[[str], str]:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ArgumentTypeError(f"{text!r} is not {what}")
        return text

    return check


def installation_name(name: str) -> str:
    if not re.fullmatch(_NAME, name):
        raise CommandError(
            f"{name!r} cannot name objects: give a --name of up to 54 of a-z, 0-9, -"
        )
    return name


def plugins_to_ship(names: list[str]) -> plugins.Loaded:
    loaded = plugins.load(names)
    if guess := next(filter(ownership.is_guess, loaded.crds), None):
        name = Key.of(guess).name
        raise CommandError(
            f"the project has no CRD for {guess['spec']['names']['kind']}, and a guessed one could"
            f" replace your cluster's: save it with `kubectl get crd {name} -o yaml >"
            f" config/crd/bases/{name}.yaml`. If no cluster has it, `xplane-admin demo` creates one"
        )
    loaded.check()
    return loaded


def override(name: str | None) -> output.Override | None:
    if not name:
        return None
    sys.path.append(str(Path.cwd()))
    try:
        function: output.Override = pkgutil.resolve_name(name)
    except Exception as error:
        raise CommandError(f"cannot load --override {name}: {error!r}") from error
    return function
