"""The tooling's commands, and stand-ins for what pip and the kubelet do with their output."""

import io
import tomllib

import yaml
from django.core.management import call_command


def new(*arguments):
    call_command("new", *map(str, arguments), stdout=(out := io.StringIO()))
    return out.getvalue()


def register(folder):
    """With the folder on Python's path, its entry points are found as if it were installed."""
    project = tomllib.loads((folder / "pyproject.toml").read_text())["project"]
    info = folder / f"{project['name'].replace('-', '_')}-0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text(f"Name: {project['name']}\nVersion: 0\n")
    lines = []
    for group, entries in project["entry-points"].items():
        lines += [f"[{group}]", *(f"{name} = {value}" for name, value in entries.items())]
    (info / "entry_points.txt").write_text("\n".join(lines))
    return folder


def manifests(*arguments):
    call_command("manifests", *arguments, stdout=(out := io.StringIO()))
    return list(yaml.load_all(out.getvalue(), yaml.CSafeLoader))


def containers(objects):
    pods = [obj["spec"]["template"]["spec"] for obj in objects if obj["kind"] == "Deployment"]
    return [c for pod in pods for c in (*pod.get("initContainers", []), *pod["containers"])]


def variables(container, namespace, **secret):
    """A container's environment, as the kubelet would work it out."""

    def value(entry):
        if "valueFrom" not in entry:
            return entry.get("value", "")
        if "secretKeyRef" in entry["valueFrom"]:
            return secret[entry["valueFrom"]["secretKeyRef"]["key"]]
        return {"metadata.namespace": namespace}[entry["valueFrom"]["fieldRef"]["fieldPath"]]

    return {entry["name"]: value(entry) for entry in container.get("env", [])}
