"""The real helm, and the chart."""

import json
import subprocess
from functools import cache

import yaml

from tests.support.wheel import CHECKOUT
from xplane_admin.sandbox import binaries

CHART = CHECKOUT / "charts/xplane-admin"
RELEASE, HOME = "xplane-admin", "xplane"
REQUIRED = {
    "image": {"repository": "example", "tag": "1"},
    "database": {"existingSecret": RELEASE},
    "redis": {"existingSecret": RELEASE},
}


@cache
def program():
    return binaries.fetch(binaries.HELM, print) / "helm"


def run(*arguments, values):
    command = [program(), *arguments, f"--namespace={HOME}", "--values=-"]
    given = json.dumps(REQUIRED | values)
    done = subprocess.run(command, input=given, env={}, capture_output=True, text=True)
    if done.returncode:
        raise ValueError(done.stdout + done.stderr)
    return done.stdout


def template(*options, **values):
    text = run("template", RELEASE, CHART, *options, values=values)
    return [obj for obj in yaml.load_all(text, yaml.CSafeLoader) if obj]
