"""Kubeconfigs for the suite's API server, and who the server takes their users for."""

import json
import subprocess

import yaml

from xplane_admin.testing.cluster import unique

REVIEW = "/apis/authentication.k8s.io/v1/selfsubjectreviews"
QUESTION = {"apiVersion": "authentication.k8s.io/v1", "kind": "SelfSubjectReview"}


def document(cluster, user=None, **cluster_fields):
    """The admin's kubeconfig, or the same with another user."""
    parsed = yaml.safe_load(cluster.kubeconfig.read_text())
    if user is not None:
        parsed["users"][0]["user"] = user
    parsed["clusters"][0]["cluster"] |= {
        name.replace("_", "-"): value for name, value in cluster_fields.items()
    }
    return parsed


def write(path, cluster, user=None, **cluster_fields):
    path.write_text(yaml.safe_dump(document(cluster, user, **cluster_fields)))
    return str(path)


def admin_token(cluster):
    return document(cluster)["users"][0]["user"]["token"]


def account(cluster):
    """A new ServiceAccount's user name and token."""
    name = unique("account")
    accounts = "/api/v1/namespaces/default/serviceaccounts"
    cluster.client.request("POST", accounts, body={"metadata": {"name": name}})
    issued = cluster.client.request("POST", f"{accounts}/{name}/token", body={"spec": {}})
    return f"system:serviceaccount:default:{name}", issued["status"]["token"]


def identity(client):
    return client.request("POST", REVIEW, body=QUESTION)["status"]["userInfo"]


def name(client):
    return identity(client)["username"]


def kubectl_identity(cluster, path):
    """None if kubectl refuses the kubeconfig, or the server refuses kubectl."""
    done = subprocess.run(
        [cluster.server.kubectl, f"--kubeconfig={path}", "create", f"--raw={REVIEW}", "-f-"],
        input=json.dumps(QUESTION),
        capture_output=True,
        text=True,
        timeout=60,
    )
    return None if done.returncode else json.loads(done.stdout)["status"]["userInfo"]
