"""The whole product as `demo` runs it, on the run's one set of servers."""

import threading
from contextlib import contextmanager

import pytest

from tests.support.api import Api
from xplane_admin.sandbox.cluster import CONTROLLER_MANAGER
from xplane_admin.sandbox.console import ROLES, USER
from xplane_admin.sandbox.storage import Storage


class Stack(Api):
    def __init__(self, supervisor, console, cluster):
        super().__init__(console.url, console.rest.token)
        self.cluster = cluster
        self._supervisor = supervisor
        self._console = console
        self._cookies = None

    def run(self, *arguments):
        """Runs an `xplane-admin` command with the stack's settings, and returns its output."""
        return self._supervisor.run(self._console.command(*arguments))

    def sign_in(self, page):
        """Leaves the page on the overview, signed in as the admin."""
        if self._cookies:
            page.context.add_cookies(self._cookies)
            page.goto(self.url)
        if not self._cookies or page.url != f"{self.url}/":
            page.goto(self.url + self.run("token", "link", USER).strip())
            self._cookies = page.context.cookies()

    def pid(self, role):
        return self._supervisor.child(role).pid

    def environment(self, role):
        return dict(self._supervisor.child(role).program.environment)

    def log(self, role):
        return self._supervisor.child(role).log.read_text()

    @contextmanager
    def stopped(self, role):
        self._supervisor.stop(role)
        try:
            yield
        finally:
            self._console.start(role)


@contextmanager
def _tended(supervisor):
    done = threading.Event()

    def tend():
        while not done.wait(0.2):
            supervisor.tend()

    thread = threading.Thread(target=tend, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


@pytest.fixture(scope="session")
def stack(supervisor, cluster, console_postgres, managed_postgres, redis_server):
    """Web, mirror, dispatch and a worker, with the samples. A role that dies is restarted."""
    from xplane_admin.sandbox import demo

    storage = Storage(supervisor, console_postgres, redis_server)
    supervisor.stop(CONTROLLER_MANAGER)  # the demo starts it once its CRDs are in
    console, _ = demo.start_console(
        supervisor,
        demo.Servers(storage, managed_postgres, cluster.server),
        port=supervisor.state.port("web"),
        controllers=[demo.PROVIDER],
        with_samples=True,
    )
    with _tended(supervisor):
        yield Stack(supervisor, console, cluster)
    supervisor.stop(*ROLES)
