"""`up --allow-actions` on the given cluster, with only the RBAC that `manifests` writes."""

import json
import sys
from contextlib import contextmanager
from http.cookies import SimpleCookie

import urllib3
import yaml

from conformance.support.given_cluster import PATIENCE
from reconcilers.resource.keys import Key, group_of
from reconcilers.testing import eventually
from tests.support import launch
from tests.support.api import Api
from xplane_admin.sandbox import orphans
from xplane_admin.sandbox.console import ROLES
from xplane_admin.sandbox.state import write_private

# `up` gives all its roles one kubeconfig. This credential plug-in answers each role with the token
# of that role's own ServiceAccount, so no role borrows another's permissions.
_PLUGIN = f"""
import json, os, sys
tokens = json.load(open(sys.argv[1]))
role = os.environ.get("{orphans.VARIABLE}", "/").split("/")[1]
status = dict(token=tokens.get(role, tokens["mirror"]))
print(json.dumps(dict(apiVersion=sys.argv[2], kind="ExecCredential", status=status)))
"""
_CREDENTIAL = "client.authentication.k8s.io/v1"


@contextmanager
def running(cluster, folder, *options):
    """Applies what `manifests` prints for these options, and yields the console that it allows."""
    with cluster.scope() as made:
        namespace = made.namespace("console")
        command = [*launch.COMMAND, "manifests", "--allow-actions", "--namespace", namespace]
        made.apply(*filter(None, yaml.safe_load_all(launch.run(*command, *options))))
        kubeconfig = _write_kubeconfig(cluster, namespace, folder)
        with launch.Launch(
            folder / "up", "up", "--allow-actions", "--kubeconfig", kubeconfig
        ) as up:
            yield Console(up.start())
            up.stop()


def _write_kubeconfig(cluster, namespace, folder):
    tokens = {role: cluster.token_of(namespace, f"xplane-admin-{role}") for role in ROLES}
    file = write_private(folder / "tokens.json", json.dumps(tokens))
    plugin = {"apiVersion": _CREDENTIAL, "interactiveMode": "Never", "command": sys.executable}
    user = {"exec": plugin | {"args": ["-c", _PLUGIN, str(file), _CREDENTIAL]}}
    return write_private(folder / "kubeconfig", json.dumps(cluster.kubeconfig_for(user)))


def named(objects):
    """The kinds and names of Kubernetes objects or of REST's rows, for comparing the two."""
    return sorted((each["kind"], each.get("metadata", each)["name"]) for each in objects)


def soon(check):
    """Waits until `check` passes its assertions, and returns what it returns."""
    [result] = eventually(lambda: [check()], PATIENCE, interval=0.25)
    return result


class Console(Api):
    """An admin's use of REST. An `obj` argument is a Kubernetes object."""

    def __init__(self, up):
        super().__init__(up.api.url, up.api.token)
        answer = urllib3.request("GET", up.link, redirect=False, timeout=60)
        cookies = SimpleCookie("\n".join(answer.headers.getlist("Set-Cookie")))
        self.cookies = [{"name": n, "value": c.value, "url": self.url} for n, c in cookies.items()]

    def all(self, route, **filters):
        return self.get(route, page_size=1000, **filters)["results"]

    def find_row(self, obj):
        namespace, name = Key.of(obj)
        group = group_of(obj["apiVersion"]) or "-"
        return self.find(
            "resources/", group=group, kind=obj["kind"], namespace=namespace or "-", name=name
        )

    def row(self, obj, **expected):
        """Waits for a fresh row with these values. `code` and `culprit` are its cause's."""
        if "culprit" in expected:
            expected["culprit"] = self.id(expected["culprit"])

        def matching():
            row = self.find_row(obj)
            assert row, f"the console has no {obj['kind']} {Key.of(obj)}"
            cause = row["cause"] or {}
            seen = row | {"code": cause.get("code"), "culprit": cause.get("resource")}
            assert {name: seen[name] for name in expected} == expected, json.dumps(row)
            assert not row["stale"]
            return row

        return soon(matching)

    def id(self, obj):
        return self.row(obj)["id"]

    def page_of(self, obj):
        return f"{self.url}/resources/{self.id(obj)}/"

    def shows(self, objects):
        """Waits until the mirror has caught up with these live objects."""
        for obj in objects:

            def is_current(obj=obj):
                mirrored = self.get(f"resources/{self.id(obj)}/")["object"]["metadata"]
                assert int(mirrored["resourceVersion"]) >= int(obj["metadata"]["resourceVersion"])

            soon(is_current)

    def problem_of(self, *objects):
        """Waits for the problem in which exactly these objects are at fault."""

        def find():
            problems = self.all("problems/")
            for problem in problems:
                if named(self.all("resources/", problem=problem["id"])) == named(objects):
                    # The list may have been read before the last object joined.
                    return self.get(f"problems/{problem['id']}/")
            raise AssertionError(f"no problem is of {named(objects)}: {json.dumps(problems)}")

        return soon(find)

    def has_no_problem(self):
        def check():
            assert self.all("problems/") == []

        soon(check)

    def finished(self, action, *, recovered=False):
        """Waits for an action's outcomes and, if asked, for its targets' recoveries."""

        def find():
            now = self.get(f"actions/{action['id']}/")
            assert now["state"] == "done", now
            assert not (recovered and now["progress"]["recoveries"].get("pending")), now
            return now

        return soon(find)

    def act(self, verb, obj, **body):
        return self.finished(self.post(f"resources/{self.id(obj)}/{verb}/", **body))

    def deletion_preview(self, obj):
        return self.get(f"resources/{self.id(obj)}/deletion/")

    def confirm_deletion(self, obj, preview):
        """Returns the response, which may be a refusal."""
        body = {"confirm": preview["name"], "uid": preview["uid"], "base": preview["base"]}
        return self.request("POST", f"resources/{self.id(obj)}/delete/", json=body)

    def preview(self, obj):
        """The dry run of a create or an edit."""
        return self.post("manifests/", manifest=json.dumps(obj), dry_run=True)

    def apply(self, obj, preview=None):
        base = (preview or self.preview(obj))["base"]
        assert self.post("manifests/", manifest=json.dumps(obj), base=base)["ok"]
