"""One child process: how to start it, where it logs, and how to stop it."""

import os
import shutil
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from xplane_admin.sandbox import orphans
from xplane_admin.sandbox.errors import SandboxError
from xplane_admin.sandbox.state import StateFolder

LOG_BYTES = 5_000_000


@dataclass(frozen=True)
class Program:
    """How to run a child process. Keep secrets out of `arguments`, which any user can read."""

    name: str
    arguments: Sequence[str | Path]
    environment: Mapping[str, str] = field(default_factory=lambda: {"PATH": os.defpath})
    folder: Path | None = None
    user: int | None = None
    is_ready: Callable[[], bool] = lambda: True
    before_start: Callable[[], None] = lambda: None
    stop_signal: signal.Signals = signal.SIGTERM
    stop_seconds: float = 5.0
    stop_order: int = 0
    """A lower number stops first, so that no process outlives a server that it needs."""


class ChildProcess:
    """The current process of a `Program`."""

    def __init__(self, program: Program, state: StateFolder) -> None:
        self.program = program
        self.log = state.subfolder("logs") / f"{program.name}.log"
        self._mark = orphans.mark(state.folder, program.name)
        self._process: subprocess.Popen[bytes]
        self.started = 0.0

    @property
    def pid(self) -> int:
        return self._process.pid

    @property
    def status(self) -> int | None:
        """The exit status, or None while it runs."""
        return self._process.poll()

    def start(self, stdin: IO[bytes] | None = None, stdout: IO[bytes] | None = None) -> None:
        program = self.program
        program.before_start()
        self.log.touch(mode=0o600)
        self.trim_log()
        try:
            with self.log.open("ab") as log:
                self._log_start = log.tell()
                self._process = subprocess.Popen(
                    program.arguments,
                    env={**program.environment, orphans.VARIABLE: self._mark},
                    cwd=program.folder,
                    stdin=stdin or subprocess.DEVNULL,
                    stdout=stdout or log,
                    stderr=log,
                    user=program.user,
                    group=program.user,
                    extra_groups=None if program.user is None else [],
                    umask=0o077,
                    # Ctrl-C must reach the supervisor alone, which stops its children in order.
                    start_new_session=True,
                )
        except OSError as error:
            raise SandboxError(f"cannot run {program.arguments[0]}: {error.strerror}") from None
        self.started = time.monotonic()

    def ask_to_stop(self) -> None:
        self._process.send_signal(self.program.stop_signal)

    def finish(self, asked: float) -> None:
        """Waits until `stop_seconds` after `asked`, then kills the process and its descendants."""
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(max(0, asked + self.program.stop_seconds - time.monotonic()))
        orphans.kill(self._mark)
        self._process.kill()
        self._process.wait()

    def trim_log(self) -> None:
        # The child appends, so it carries on at the start of the emptied file.
        with suppress(OSError):  # a removed log or a full disk is no reason to stop
            if self.log.stat().st_size > LOG_BYTES:
                shutil.copy(self.log, f"{self.log}.1")
                os.truncate(self.log, 0)
                self._log_start = 0

    def ending(self) -> str:
        """How the process ended, as words to follow its name: "exited with status 1: ..."."""
        status = self.status or 0
        if status < 0:
            return f"was ended by signal {-status} (see {self.log})"
        lines = [""]
        with suppress(OSError):
            lines += self.log.read_bytes()[self._log_start :].decode(errors="replace").splitlines()
        last = next((line for line in reversed(lines) if line.strip()), "no output")
        cause = last.strip().removeprefix("CommandError: ")[:400]
        return f"exited with status {status}: {cause} (see {self.log})"
