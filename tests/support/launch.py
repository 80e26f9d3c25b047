"""`demo` and `up` as a user runs them: in a process of their own."""

import json
import os
import re
import signal
import subprocess
import sys
from contextlib import suppress

import psutil

from reconcilers.testing import eventually
from tests.support.api import Api
from xplane_admin.sandbox import orphans

COMMAND = (sys.executable, "-m", "xplane_admin")


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


class Launch:
    """Leaving the `with` block ends whatever a failed test left running."""

    def __init__(self, folder, *arguments, command=COMMAND, cwd=None, **variables):
        self.folder = folder
        self._command = [*command, *arguments, "--dir", folder, "--port", "0"]
        self._cwd = cwd
        self._environment = os.environ | variables
        self._output = folder.with_name(f"{folder.name}.out")
        self.process = None

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        if self.process:
            self.process.kill()
            self.process.wait()
        orphans.kill(orphans.mark(self.folder))

    @property
    def output(self):
        return self._output.read_text()

    @property
    def link(self):
        return re.search(r"http://\S+key=\S+", self.output)[0]

    def spawn(self):
        with self._output.open("w") as output:
            self.process = subprocess.Popen(
                self._command,
                cwd=self._cwd,
                env=self._environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )

    def start(self):
        self.spawn()
        self.wait_for("Ctrl-C stops everything")
        self.connection = json.loads((self.folder / "connection.json").read_text())
        self.api = Api(self.connection["url"], self.connection["token"])
        return self

    def wait_for(self, text):
        eventually(lambda: text in self.output or self.process.poll() is not None, 200)
        assert text in self.output

    def kubectl(self, *arguments, input=None):
        kubeconfig, cache = self.connection["kubeconfig"], self.folder.parent / "kubectl"
        flags = ["--kubeconfig", kubeconfig, "--cache-dir", cache]
        return run(self.connection["kubectl"], *flags, *arguments, input=input)

    def descendants(self):
        """Found by parentage, and so independently of how the supervisor finds them."""
        return psutil.Process(self.process.pid).children(recursive=True)

    def child(self, name):
        marked = orphans.find(orphans.mark(self.folder, name))
        [child] = set(psutil.Process(self.process.pid).children()) & set(marked)
        return child

    def command_lines(self):
        text = ""
        for process in self.descendants():
            with suppress(psutil.NoSuchProcess):
                text += " ".join(process.cmdline()) + "\n"
        return text

    def listeners(self):
        """Where its processes listen, as (host, port), read from the kernel."""
        addresses = set()
        for process in self.descendants():
            with suppress(psutil.NoSuchProcess, psutil.AccessDenied):
                addresses |= {c.laddr for c in process.net_connections() if c.status == "LISTEN"}
        return addresses

    def stop(self, number=signal.SIGINT):
        """Signals its process group, as a terminal does, and checks that nothing survives."""
        descendants = self.descendants()
        os.killpg(self.process.pid, number)
        assert self.process.wait(60) == 0, self.output
        assert [process for process in descendants if orphans.is_alive(process)] == []
        assert orphans.find(orphans.mark(self.folder)) == []
        assert "Traceback" not in self.output
