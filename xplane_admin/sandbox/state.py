"""The folder that holds a sandbox's data, credentials, ports and notes between runs."""

import fcntl
import json
import os
import secrets
import stat
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Self

from xplane_admin.sandbox import ports
from xplane_admin.sandbox.errors import SandboxError

FORMAT = 1
_PARTS = ("secrets", "ports", "notes")


class StateFolder:
    """A state folder. Only the process that holds it, through `StateFolder.hold`, may change it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._file = folder / "state.json"
        self._facts = self._load()
        self._settled_ports: set[str] = set()

    @classmethod
    @contextmanager
    def hold(cls, folder: Path) -> Iterator[Self]:
        """Creates the folder if need be, and locks it for as long as this process lives."""
        with ExitStack() as cleanup:
            try:
                _prepare(folder)
                lock = os.open(folder, os.O_RDONLY)
                cleanup.callback(os.close, lock)
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                state = cls(folder)
                state._save()
            except BlockingIOError:
                raise SandboxError(
                    f"xplane-admin is already running in {folder}: stop it, or choose another --dir"
                ) from None
            except OSError as error:
                raise SandboxError(f"cannot keep state in {folder}: {error.strerror}") from None
            yield state

    def subfolder(self, name: str) -> Path:
        path = self.folder / name
        path.mkdir(mode=0o700, exist_ok=True)
        return path

    def secret(self, name: str) -> str:
        """A credential, generated on first use. It needs no quoting in a URL or a config file."""
        if name not in self._facts["secrets"]:
            self._facts["secrets"][name] = secrets.token_hex(32)
            self._save()
        return str(self._facts["secrets"][name])

    def port(self, name: str) -> int:
        """A port for `name`. The previous port is reused if free, so Secrets stay valid."""
        known: dict[str, int] = self._facts["ports"]
        if name not in self._settled_ports:
            if name not in known or ports.refusal(known[name]):
                known[name] = ports.pick(avoid=known.values())
                self._save()
            self._settled_ports.add(name)
        return known[name]

    def recall(self, name: str) -> Any:
        return self._facts["notes"].get(name)

    def remember(self, name: str, value: object) -> None:
        self._facts["notes"][name] = value
        self._save()

    def _load(self) -> dict[str, Any]:
        try:
            facts = json.loads(self._file.read_bytes())
            found = facts["format"]
            if found == FORMAT:
                return {"format": found} | {part: dict(facts[part]) for part in _PARTS}
        except FileNotFoundError:
            return {"format": FORMAT} | {part: {} for part in _PARTS}
        except (ValueError, KeyError, TypeError):
            raise SandboxError(
                f"{self._file} is damaged, or is not xplane-admin's: choose another --dir"
            ) from None
        raise SandboxError(
            f"{self.folder} has state format {found}, and this version reads format {FORMAT}:"
            " upgrade xplane-admin, or choose another --dir"
        )

    def _save(self) -> None:
        write_private(self._file, json.dumps(self._facts, indent=2) + "\n")


def write_private(path: Path, text: str) -> Path:
    """Atomically writes a file that only its owner can read."""
    with tempfile.NamedTemporaryFile("w", dir=path.parent, prefix=".", delete=False) as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    return Path(file.name).replace(path)


def _prepare(folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    found = folder.stat()
    if found.st_uid != os.geteuid():
        raise SandboxError(f"{folder} belongs to another user: choose a --dir of your own")
    if not any(folder.iterdir()):
        folder.chmod(0o700)
    elif found.st_mode & stat.S_IWOTH:
        # A folder with other things in it keeps its mode; each of our files is private anyway.
        raise SandboxError(f"anybody can write to {folder}: choose a --dir of your own")
