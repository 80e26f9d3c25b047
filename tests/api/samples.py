"""Reads the demo's samples and actions through the `stack` fixture's REST API."""

from tests.support import eventually


def bound_claim(stack):
    return eventually(lambda: stack.get("claims/", tree_health="healthy")["results"])[0]


def outcomes(stack, action, timeout=30):
    url = f"actions/{action['id']}/"
    eventually(lambda: stack.get(url)["state"] == "done", timeout)
    return [(target["kind"], target["outcome"]) for target in stack.get(url)["targets"]]
