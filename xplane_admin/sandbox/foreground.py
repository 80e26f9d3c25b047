"""The main loop of `demo` and `up`: locks the state folder and supervises the child processes."""

import json
import os
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NoReturn

from xplane_admin.client.rest import Rest
from xplane_admin.sandbox import environment, ports
from xplane_admin.sandbox.console import COMMAND, USER, Console
from xplane_admin.sandbox.errors import SandboxError
from xplane_admin.sandbox.state import StateFolder, write_private
from xplane_admin.sandbox.supervisor import Supervisor

CONNECTION = "connection.json"


def say(text: str) -> None:
    with suppress(OSError):  # the terminal may be gone, and the children must still be stopped
        os.write(1, os.fsencode(text + "\n"))


@contextmanager
def supervising(folder: Path) -> Iterator[Supervisor]:
    """Supervises the folder. A signal ends the block quietly, and no child survives."""
    environment.bypass_proxy()
    _on_signals(_interrupt)
    with suppress(KeyboardInterrupt), StateFolder.hold(folder) as state:
        (folder / CONNECTION).unlink(missing_ok=True)  # left by a killed run
        with Supervisor(state, say) as supervisor:
            try:
                yield supervisor
            except KeyboardInterrupt:
                say("\nStopping")
            finally:
                _on_signals(_ignore_signal)
                (folder / CONNECTION).unlink(missing_ok=True)
        say(f"Stopped. Its state is kept in {folder}")


def web_port(state: StateFolder, wanted: int) -> int:
    if wanted == 0:
        return state.port("web")
    if cause := ports.refusal(wanted):
        raise SandboxError(
            f"cannot listen on port {wanted}: {cause} (choose another with --port, or 0 for any)"
        )
    return wanted


def serve(
    supervisor: Supervisor, console: Console, greeting: str, details: Mapping[str, str]
) -> NoReturn:
    """Writes connection.json, prints the banner, and restarts dead children until interrupted."""
    supervisor.tend()
    supervisor.state.remember("database_url", console.environment["DATABASE_URL"])
    connection = {"url": console.url, "token": console.rest.token, **details}
    write_private(supervisor.state.folder / CONNECTION, json.dumps(connection, indent=2) + "\n")
    say(greeting)
    while True:
        time.sleep(0.2)
        supervisor.tend()


def new_link(folder: Path) -> str:
    """A sign-in link for the console that another process is running in the folder."""
    try:
        url: str = json.loads((folder / CONNECTION).read_bytes())["url"]
    except (OSError, ValueError, KeyError):
        url = ""
    if not (url and Rest(url).answers("/healthz")):
        raise SandboxError(f"nothing is running in {folder}: start it, or name its --dir")
    settings = environment.for_roles({"DATABASE_URL": StateFolder(folder).recall("database_url")})
    done = subprocess.run(
        [*COMMAND, "token", "link", USER], env=settings, capture_output=True, text=True
    )
    if done.returncode:
        raise SandboxError(done.stderr.strip().removeprefix("CommandError: "))
    return url + done.stdout.strip()


def _on_signals(handler: Callable[[int, object], None]) -> None:
    signal.signal(signal.SIGINT, handler)
    signal.signal(signal.SIGTERM, handler)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as `nohup` leaves it
        signal.signal(signal.SIGHUP, handler)


def _interrupt(number: int, frame: object) -> None:
    _on_signals(_ignore_signal)
    raise KeyboardInterrupt


def _ignore_signal(number: int, frame: object) -> None:
    """Ignores a signal, so that a second Ctrl-C cannot cut the time-limited shutdown short."""
