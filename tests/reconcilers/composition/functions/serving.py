"""Starting the function server."""

import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace


def certificates(folder):
    """One self-signed certificate, which is also its own authority."""
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=fn"
    command += " -addext subjectAltName=IP:127.0.0.1 -keyout tls.key -out tls.crt"
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    shutil.copy(folder / "tls.crt", folder / "ca.crt")
    return folder


@contextmanager
def serving(folder):
    certificates(folder)
    command = [sys.executable, Path(__file__).with_name("server.py"), folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as it:
        plain, tls, beta, other = (f"127.0.0.1:{port}" for port in it.stdout.readline().split())
        yield SimpleNamespace(plain=plain, tls=tls, beta=beta, other=other, folder=folder)
