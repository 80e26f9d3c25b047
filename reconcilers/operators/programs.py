"""Runs the programs of one reconcile: in turn, in a private folder, and for a limited time."""

import base64
import json
import os
import selectors
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, TypeAlias

import structlog

from reconcilers.operators.cluster import ClusterAccess
from reconcilers.operators.errors import ProgramError
from reconcilers.telemetry import notes

log = structlog.get_logger(__name__)

Argument: TypeAlias = str | os.PathLike[str]

MAX_OUTPUT = 16 << 20
"""Bytes on each of stdout and stderr. A program that writes more is killed."""
MAX_LOGGED_LINES = 2000
MAX_LOGGED_LINE = 4000
CHECK_EVERY = 0.1
STOP_TIME = 0.5
_SUPERVISOR = Path(__file__).with_name("supervisor.py")
_SHORTEST_SECRET_LINE = 6


class Turns:
    """Lets `limit` reconciles of this process run programs at once, in the order of asking."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self._queue: list[object] = []
        self._changed = threading.Condition()

    def take(self, holder: object, timeout: float) -> bool:
        """Whether it is the holder's turn. A holder keeps its place until it calls `leave`."""
        with self._changed:
            if holder not in self._queue:
                self._queue.append(holder)
            return self._changed.wait_for(lambda: holder in self._queue[: self.limit], timeout)

    def leave(self, holder: object) -> None:
        with self._changed:
            if holder in self._queue:
                self._queue.remove(holder)
                self._changed.notify_all()


TURNS = Turns(4)


class Programs:
    """What one reconcile holds for its programs: a turn, a folder, and the secrets to mask."""

    def __init__(self, cluster: ClusterAccess) -> None:
        self._cluster = cluster
        self._workdir: Path | None = None
        self._secrets: set[str] = set()

    @property
    def workdir(self) -> Path:
        if self._workdir is None:
            self._workdir = Path(tempfile.mkdtemp(prefix="xplane-run-"))
            for name in ("home", "tmp"):
                (self._workdir / name).mkdir()
        return self._workdir

    def close(self) -> None:
        """Gives up the turn, and removes the folder. It is safe to repeat."""
        TURNS.leave(self)
        if self._workdir:
            shutil.rmtree(self._workdir, ignore_errors=True)

    def conceal(self, secrets: Iterable[str]) -> None:
        if isinstance(secrets, str):
            raise TypeError("secrets must be a list of strings, not one string")
        spellings = {spelling for secret in secrets for spelling in _spellings(secret)}
        self._secrets |= spellings
        notes.conceal(spellings)

    def masked(self, text: str) -> str:
        return notes.blank(text, self._secrets)

    def run(
        self,
        argv: Sequence[Argument],
        *,
        env: Mapping[str, str],
        cwd: Argument | None,
        input: bytes,
        timeout: float | None,
        log_output: bool,
    ) -> subprocess.CompletedProcess[str]:
        if isinstance(argv, str) or not argv:
            raise TypeError("argv must be a list: the program, and then its arguments")
        arguments = [os.fspath(each) for each in argv]
        name = Path(arguments[0]).name
        self._wait_for_turn()
        started = time.monotonic()
        stdout, stderr = (_Output(self, name, each, log_output) for each in ("stdout", "stderr"))
        with ExitStack() as stack:
            process, deadlines = self._start(stack, arguments, env, cwd, input)
            selector = stack.enter_context(selectors.DefaultSelector())
            for pipe, output in ((process.stdout, stdout), (process.stderr, stderr)):
                assert pipe
                selector.register(pipe, selectors.EVENT_READ, output)
                stack.callback(output.log_lines, to_the_end=True)
            end = float("inf") if timeout is None else started + timeout
            in_time = self._read(process, selector, deadlines, end)
        self._cluster.check()
        if not in_time:
            raise ProgramError(f"{name} did not finish within {timeout:g} s, and was stopped")
        seconds = round(time.monotonic() - started, 3)
        log.debug("a program ended", program=name, code=process.returncode, seconds=seconds)
        code = process.returncode if process.returncode >= 0 else 128 - process.returncode
        return subprocess.CompletedProcess(arguments, code, stdout.text(), stderr.text())

    def _wait_for_turn(self) -> None:
        self._cluster.check()
        with self._cluster.waiting():
            while not TURNS.take(self, CHECK_EVERY):
                self._cluster.check()
        self._cluster.check()

    def _start(
        self,
        stack: ExitStack,
        argv: list[str],
        env: Mapping[str, str],
        cwd: Argument | None,
        input: bytes,
    ) -> tuple[subprocess.Popen[bytes], IO[bytes]]:
        """Starts the supervisor, which `stack` stops. Also returns the pipe for its deadlines."""
        basics = {
            "PATH": os.environ.get("PATH", os.defpath),
            "LANG": "C.UTF-8",
            "HOME": str(self.workdir / "home"),
            "TMPDIR": str(self.workdir / "tmp"),
        }
        theirs, ours = os.pipe()
        deadlines = stack.enter_context(os.fdopen(ours, "wb", buffering=0))
        with os.fdopen(theirs), tempfile.TemporaryFile(dir=self.workdir) as stdin:
            stdin.write(input)
            stdin.seek(0)
            process = subprocess.Popen(
                [sys.executable, "-I", "-S", _SUPERVISOR, str(theirs), self.workdir, *argv],
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd=cwd or self.workdir,
                env=basics | dict(env),
                pass_fds=[theirs],
                start_new_session=True,
            )
        stack.enter_context(process)
        stack.callback(_stop, process, deadlines)
        return process, deadlines

    def _read(
        self,
        process: subprocess.Popen[bytes],
        selector: selectors.BaseSelector,
        deadlines: IO[bytes],
        end: float,
    ) -> bool:
        """Collects the output until the supervisor ends. Returns False if `end` came first."""
        sent = None
        while selector.get_map() and time.monotonic() < end:
            self._cluster.check()
            if (deadline := min(end, self._cluster.deadline())) != sent:
                _send(deadlines, sent := deadline)
            has_ended = process.poll() is not None
            ready = selector.select(CHECK_EVERY)
            if has_ended and not ready:  # it was killed, and what it left holds the pipes open
                break
            for key, _ in ready:
                if chunk := os.read(key.fd, 1 << 16):
                    key.data.add(chunk)
                else:
                    selector.unregister(key.fileobj)
        return time.monotonic() < end


@dataclass
class _Output:
    """One stream of a program. Only whole lines are logged, so that no secret is cut in two."""

    programs: Programs
    program: str
    stream: str
    is_logged: bool
    _data: bytearray = field(default_factory=bytearray)
    _logged_bytes: int = 0
    _logged_lines: int = 0

    def add(self, chunk: bytes) -> None:
        self._data += chunk
        if len(self._data) > MAX_OUTPUT:
            raise ProgramError(
                f"{self.program} wrote more than {MAX_OUTPUT >> 20} MiB to {self.stream},"
                " and was stopped"
            )
        if b"\n" in chunk:
            self.log_lines()

    def text(self) -> str:
        return self._data.decode(errors="replace")

    def log_lines(self, *, to_the_end: bool = False) -> None:
        if not self.is_logged:
            return
        end = len(self._data) if to_the_end else self._data.rfind(b"\n") + 1
        text = self._data[self._logged_bytes : end].decode(errors="replace")
        self._logged_bytes = end
        for line in filter(str.strip, self.programs.masked(text).splitlines()):
            self._logged_lines += 1
            if self._logged_lines > MAX_LOGGED_LINES:
                self.is_logged = False
                log.info("further output is not logged", program=self.program, stream=self.stream)
                return
            shown = notes.blanked(line[: 4 * MAX_LOGGED_LINE])[:MAX_LOGGED_LINE]
            log.info("program output", program=self.program, stream=self.stream, line=shown)


def _send(deadlines: IO[bytes], deadline: float) -> None:
    with suppress(BrokenPipeError):  # the supervisor has ended
        deadlines.write(f"{deadline}\n".encode())


def _stop(process: subprocess.Popen[bytes], deadlines: IO[bytes]) -> None:
    """Has the supervisor kill what is left, and kills the group in case the supervisor cannot."""
    try:
        _send(deadlines, 0)
        with suppress(subprocess.TimeoutExpired):
            process.wait(STOP_TIME)
    finally:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)


def _spellings(secret: str) -> set[str]:
    """The secret as it is, in JSON, in base64, and line by line."""
    lines = (line.strip() for line in secret.splitlines())
    return {
        secret,
        json.dumps(secret)[1:-1],
        base64.b64encode(secret.encode(errors="replace")).decode(),
        *(line for line in lines if len(line) >= _SHORTEST_SECRET_LINE),
    }
