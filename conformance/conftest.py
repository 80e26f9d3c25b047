"""Loads the tests' fixtures, and chooses the suites to run.

The suites run one after another. Two of them fill both cores with threads of their own, and the
console's tests depend on a provider that answers within seconds.
"""

from pathlib import Path

import pytest

from tests.conftest import (  # noqa: F401 - pytest finds these by name
    corpus,
    pytest_collection_finish,
    pytest_configure,
    pytest_make_collect_report,
    pytest_runtest_makereport,
)

pytest_plugins = [
    "conformance.support.given_cluster",
    "tests.support.browser",
    "tests.support.servers",
    "tests.support.stack",
]


def pytest_addoption(parser):
    parser.addoption(
        "--cluster",
        type=_kubeconfig,
        metavar="FILE",
        help="run only the tests that need Crossplane, on this kubeconfig's disposable cluster",
    )
    parser.addoption(
        "--record",
        metavar="VERSION",
        help="with --cluster: record the cases of composition/ again, from this Crossplane version",
    )


def pytest_sessionstart(session):
    if session.config.getoption("record") and not session.config.getoption("cluster"):
        raise pytest.UsageError("--record needs CLUSTER=FILE, the cluster to record from")


def _kubeconfig(text):
    path = Path(text).expanduser().resolve()
    if not (path.is_file() and path.stat().st_size):
        raise pytest.UsageError(f"--cluster must name a kubeconfig: {text!r} is missing or empty")
    return path


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    has_cluster = config.getoption("cluster") is not None
    kept, left_out = [], []
    for item in items:
        (kept if ("given_cluster" in item.fixturenames) == has_cluster else left_out).append(item)
    config.hook.pytest_deselected(items=left_out)
    items[:] = kept
