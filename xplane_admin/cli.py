"""The `xplane-admin` command. It imports only what the chosen command needs."""

import os
import sys

USAGE = """\
usage: xplane-admin COMMAND [OPTIONS]

A console for Crossplane clusters, and a Crossplane-style control plane in Python.

On your own machine:
  demo             Run everything, with a sandbox cluster and sample claims
  up               Run the console against your own clusters, read-only by default
  render           Print what a Composition makes of a composite or a claim, offline
  mcp              Serve tools for AI agents, on standard input and output

With a running console, at XPLANE_URL with XPLANE_TOKEN, or on your own machine:
  problems         List what is broken, grouped by cause, or describe one problem
  get              List resources of a kind or a role
  trace            Print a resource's tree and the cause of its trouble
  timeline         Print what happened, to one resource or to all
  search           Find resources by a name, an external name or an error
  packages         List the version of each provider, function and configuration in each cluster
  ack              Acknowledge a problem
  silence          Add, list and end silences
  reconcile        Ask controllers to reconcile resources now
  pause            Stop controllers from working on resources
  resume           Let controllers work on paused resources again
  diff             Print what applying manifests would change and compose
  wait             Wait until a resource's whole tree is healthy
  completion       Print a script that completes commands, kinds and names

In production, one process for each role:
  web              Serve the console and the REST API
  mirror           Keep the database in step with the clusters
  dispatch         Watch the controllers' kinds, and queue work
  worker           Run reconcilers and actions

Your own controllers:
  new              Start a provider or an operator, or add an API to one
  bundle           Write the bundle from which OLM installs an operator
  scorecard        Check a bundle, and run its samples on a sandbox

Setting up:
  manifests        Print CRDs, RBAC and Deployments, for a plug-in or for xplane-admin
  monitoring       Print alert rules for Prometheus, or a dashboard for Grafana
  migrate          Create or upgrade the database's tables
  install          Apply, or print, the controllers' CRDs
  package          Lint or install a Crossplane package
  pull             Fetch the KCL modules that Compositions need
  createsuperuser  Add a user who signs in with a password
  changepassword   Set such a user's password
  access           Manage users, groups and grants
  token            Make API tokens and one-time sign-in links

`xplane-admin COMMAND --help` describes a command, and `xplane-admin help --commands` lists
Django's own. `xplane-admin --version` prints the version."""


def main() -> None:
    try:
        _dispatch(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)


def _dispatch(arguments: list[str]) -> None:
    from xplane_admin.client import commands

    if commands.COMPLETION_VARIABLE in os.environ:
        commands.run(arguments)
    elif arguments in ([], ["help"], ["--help"], ["-h"]):
        print(USAGE)
    elif arguments[0] == "version" or ("--version" in arguments and arguments[0] != "bundle"):
        from importlib.metadata import version

        print(f"xplane-admin {version('xplane-admin')}")
    elif arguments[0] in commands.COMMANDS:
        commands.run(arguments)
    elif arguments[0] == "help" and arguments[1] in commands.COMMANDS:
        commands.run([*arguments[1:], "--help"])
    else:
        from xplane_admin.management.main import run

        run(arguments)
