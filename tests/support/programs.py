"""Child processes that never end by themselves, for the tests of time limits."""

import subprocess

import psutil

from tests.support import eventually


def hang_in_a_program(record):
    """Waits for a shell that waits for its own child. Their ids go to the file `record`."""
    script = 'sleep 120 & echo $$ $! > "$0.new"; mv "$0.new" "$0"; wait'
    subprocess.run(["sh", "-c", script, record], check=False, start_new_session=True)


def family(record, then="wait"):
    """The command for a shell with a child, and an orphan in a session of its own. The ids of the
    three go to the file `record`."""
    orphan = "$(setsid sleep 120 >/dev/null 2>&1 & echo $!)"
    script = f'sleep 120 & echo $$ $! {orphan} > "$0.new"; mv "$0.new" "$0"; {then}'
    return ["sh", "-c", script, str(record)]


def recorded(record):
    eventually(record.exists)
    return [int(pid) for pid in record.read_text().split()]


def have_ended(pids):
    return all(map(_has_ended, pids))


def _has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
