"""Expands environment variables in a watches file. Helm and Ansible entries have their own rules.

Values are expanded after the file is parsed, so a variable's text never changes its structure.
"""

import os
import re
from typing import Any

from reconcilers import gotemplate
from reconcilers.gotemplate import sprig
from reconcilers.resource import parsing, scalars

_VARIABLE = re.compile(r"\$(?:\{([^}]+)\}|(\w+))", re.ASCII)


class _Unquoted(str):
    """A scalar whose type is known only once its variables are expanded."""


DIALECT = parsing.Dialect(lambda text: _Unquoted(text) if "$" in text else scalars.resolve(text))


def in_ansible(value: Any) -> Any:
    """Expands every string in a value. A variable that is not set stays as it is written."""
    if isinstance(value, dict):
        return {str(key): in_ansible(each) for key, each in value.items()}
    if isinstance(value, list):
        return [in_ansible(each) for each in value]
    if not isinstance(value, str):
        return value
    text = _VARIABLE.sub(lambda found: os.environ.get(found[1] or found[2], found[0]), value)
    return scalars.resolve(text) if isinstance(value, _Unquoted) else text


def in_override(name: str, text: str) -> str:
    """Expands a Helm override, and runs it as a Go template. An unset variable is empty."""
    functions = sprig.FUNCTIONS | {"env": _env, "expandenv": _expand}
    try:
        return gotemplate.parse(_expand(text), name=name, functions=functions).execute(None)
    except gotemplate.TemplateError as error:
        raise ValueError(f"overrideValues: {error}") from None


def _env(name: str) -> str:
    return os.environ.get(name, "")


def _expand(text: str) -> str:
    return _VARIABLE.sub(lambda found: _env(found[1] or found[2]), text)
