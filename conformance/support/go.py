"""Finds or fetches Go, and builds the reference programs with it.

Run as a module, this builds each program and then checks its source with gofmt and go vet.
"""

import fcntl
import functools
import hashlib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from xplane_admin.sandbox import binaries
from xplane_admin.sandbox.errors import SandboxError

PROVIDER = Path(__file__).parents[1] / "provider"
TEMPLATES = Path(__file__).parents[1] / "templates" / "reference"
BUNDLE = Path(__file__).parents[1] / "bundle"
PROGRAMS = (PROVIDER, TEMPLATES, BUNDLE)
OUTPUT = Path(__file__).parents[2] / "build" / "conformance"

# The programs do little work, and optimising their dependencies would prolong the build.
_FLAGS = ("-gcflags=all=-N -l -dwarf=false", "-buildvcs=false")
_OPTIMISED = ("-gcflags=all=-dwarf=false", "-buildvcs=false")


class GoError(Exception):
    """A Go tool failed. The text has its output."""


@functools.cache
def build(source=PROVIDER, *, optimised=False):
    """The path of the program in a folder. Go runs only if the source has changed."""
    files = sorted([*source.glob("*.go"), *source.glob("go.*")])
    digest = hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
    name = source.relative_to(PROVIDER.parent).parts[0]
    prefix, flags = (f"optimised-{name}", _OPTIMISED) if optimised else (name, _FLAGS)
    program = OUTPUT / f"{prefix}-{digest[:12]}"
    OUTPUT.mkdir(parents=True, exist_ok=True)
    with (OUTPUT / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not program.exists():
            _report(f"Building conformance/{name} (the first build can take a few minutes)")
            _run(_go(), "build", *flags, "-ldflags=-s -w", "-o", OUTPUT / "new", ".", cwd=source)
            for outdated in OUTPUT.glob(f"{prefix}-*"):
                outdated.unlink()
            (OUTPUT / "new").rename(program)
    return program


def check(source):
    gofmt = Path(_run(_go(), "env", "GOROOT").strip()) / "bin" / "gofmt"
    if changes := _run(gofmt if gofmt.exists() else _go().with_name("gofmt"), "-d", source):
        raise GoError(f"gofmt would make these changes:\n{changes}")
    _run(_go(), "vet", *_FLAGS, ".", cwd=source)


@functools.cache
def _go():
    """The Go on PATH if it is as new as each go.mod asks, or else one from conda-forge."""
    needed = max(_version((folder / "go.mod").read_text()) for folder in PROGRAMS)
    if (found := shutil.which("go")) and _version(_run(found, "version")) >= needed:
        return Path(found)
    bundle = binaries.PackageBundle("go", "Go", (f"go-nocgo {needed[0]}.{needed[1]}.*",))
    return binaries.fetch(bundle, _report) / "go"


def _version(text):
    found = re.search(r"\bgo ?(\d+)\.(\d+)(?:\.(\d+))?", text)
    return tuple(map(int, found.groups("0"))) if found else (0, 0, 0)


def _run(*command, cwd=PROVIDER):
    environment = {name: value for name, value in os.environ.items() if name != "GOROOT"}
    environment |= {"CGO_ENABLED": "0", "GOTOOLCHAIN": "local", "GOWORK": "off"}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    if done.returncode:
        tool = f"{Path(command[0]).name} {command[1]}"
        raise GoError(f"{tool} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def _report(line):
    print(line, file=sys.stderr)


if __name__ == "__main__":
    try:
        for folder in PROGRAMS:
            build(folder)
            check(folder)
    except (GoError, SandboxError) as error:
        sys.exit(str(error))
