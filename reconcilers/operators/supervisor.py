"""The parent of a program that a step runs. It leaves none of the program's processes behind.

Usage: supervisor.py FD WORKDIR PROGRAM [ARGUMENT...]

The worker writes deadlines on the monotonic clock to the pipe FD, one a line. The program is killed
when the latest has passed, so also while the worker is frozen, and when the pipe closes, which
means that the worker has died.

This script starts once for each program, so it imports little, and nothing of the package.
"""

import ctypes
import os
import select
import signal
import sys
import time

_PR_SET_CHILD_SUBREAPER = 36
_IGNORED = (signal.SIGHUP, signal.SIGINT, signal.SIGTERM, signal.SIGPIPE, signal.SIGXFSZ)
"""A script may send the first three to its whole group. Python itself ignores the last two."""
_NOT_STARTED = 127
_LONGEST_WAIT = 3600.0


def main(deadlines: int, workdir: str, argv: list[str]) -> int:
    if sys.platform == "linux":
        # Orphans become children of this process, even those that have left the group.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    for number in _IGNORED:
        signal.signal(number, signal.SIG_IGN)
    exits, wakeup = os.pipe()
    os.set_blocking(wakeup, False)
    signal.set_wakeup_fd(wakeup)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    try:
        program = os.posix_spawnp(argv[0], argv, os.environ, setsigdef=_IGNORED)
    except OSError as error:
        sys.stderr.write(f"cannot run {argv[0]}: {error.strerror}\n")
        return _NOT_STARTED
    try:
        code = _wait(program, deadlines, exits)
    finally:
        _kill_children()
    if code is None:
        import shutil

        shutil.rmtree(workdir, ignore_errors=True)
        code = -signal.SIGKILL
    if code == -signal.SIGKILL:
        os.killpg(0, signal.SIGKILL)  # all that there is to go by, on other systems than Linux
    return code if code >= 0 else 128 - code


def _wait(program: int, deadlines: int, exits: int) -> int | None:
    """The program's exit code, -SIGKILL once its time is up, or None if the worker has died."""
    deadline = float("inf")
    while True:
        left = min(max(deadline - time.monotonic(), 0), _LONGEST_WAIT)
        ready = select.select([deadlines, exits], [], [], left)[0]
        if deadlines in ready:
            if not (lines := os.read(deadlines, 1 << 16).split()):
                return None
            deadline = float(lines[-1])
        if exits in ready:
            os.read(exits, 1 << 16)
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == program:
                    return os.waitstatus_to_exitcode(ended[1])
        if time.monotonic() >= deadline:
            return -signal.SIGKILL


def _kill_children() -> None:
    """Kills one generation after another, as each is handed to this process."""
    while sys.platform == "linux":
        with open(f"/proc/self/task/{os.getpid()}/children") as listing:  # noqa: PTH123
            children = [int(child) for child in listing.read().split()]
        if not children:
            return
        for child in children:
            os.kill(child, signal.SIGKILL)
        for child in children:
            os.waitpid(child, 0)


if __name__ == "__main__":
    # The pipe's number in a busy worker can be too high for `select`.
    pipe = os.dup(int(sys.argv[1]))
    os.close(int(sys.argv[1]))
    sys.exit(main(pipe, sys.argv[2], sys.argv[3:]))
