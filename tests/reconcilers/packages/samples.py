"""Small packages, and the command."""

import io

import yaml
from django.core.management import call_command


def meta(kind="Configuration", name="shop", **spec):
    typed = {"apiVersion": "meta.pkg.crossplane.io/v1", "kind": kind}
    return typed | {"metadata": {"name": name}, "spec": spec}


def named(kind, name="one", api_version="apiextensions.crossplane.io/v1", **spec):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, "spec": spec}


def text(*objects):
    return yaml.safe_dump_all(objects, sort_keys=False)


def write(path, *objects):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text(*objects))
    return path


def package(*arguments):
    out = io.StringIO()
    call_command("package", *map(str, arguments), stdout=out, stderr=out)
    return out.getvalue()
