"""`rediss://`, against a real Redis whose certificate no system trusts."""

import runpy

import pytest
from celery import Celery
from kombu.exceptions import OperationalError
from redis import RedisError

from reconcilers.runtime import queue
from xplane_admin import settings
from xplane_admin.sandbox import binaries
from xplane_admin.sandbox.children import Program
from xplane_admin.sandbox.ports import HOST, is_listening

CERTIFICATE = (
    "req -x509 -noenc -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=redis"
    f" -addext subjectAltName=IP:{HOST} -keyout tls.key -out tls.crt"
)
SERVER = "--port 0 --tls-cert-file tls.crt --tls-key-file tls.key --tls-auth-clients no"


@pytest.fixture(scope="module")
def server(supervisor):
    name = "redis-tls"
    folder, port = supervisor.state.subfolder(name), supervisor.state.port(name)
    programs = binaries.fetch(binaries.STORAGE, print)
    supervisor.run(Program("openssl", [programs / "openssl", *CERTIFICATE.split()], folder=folder))
    command = [programs / "redis-server", *SERVER.split(), "--bind", HOST, "--tls-port", str(port)]
    supervisor.start(Program(name, command, folder=folder, is_ready=lambda: is_listening(port)))
    supervisor.wait_ready(name)
    yield {"host": HOST, "port": port, "trust": f"ssl_ca_certs={folder}/tls.crt"}
    supervisor.stop(name)


def through_celery(loaded):
    with Celery(set_as_current=False) as app:
        app.config_from_object(loaded, namespace="CELERY")
        with app.connection_for_write() as connection:
            return connection.ensure_connection(max_retries=0).default_channel.client.ping()


def through_redis(loaded):
    with queue.connect(loaded["REDIS_URL"]) as client:
        return client.ping()


@pytest.mark.parametrize("ping", [through_celery, through_redis])
@pytest.mark.parametrize(
    ("url", "refusal"),
    [
        ("rediss://{host}:{port}/0", "self.signed"),
        ("rediss://{host}:{port}/0?ssl_cert_reqs=CERT_REQUIRED", "self.signed"),
        ("rediss://localhost:{port}/0?{trust}", "Hostname mismatch"),
        ("rediss://{host}:{port}/0?{trust}", None),
        ("rediss://{host}:{port}/0?ssl_cert_reqs=none", None),
    ],
)
def test_the_server_is_verified_unless_the_url_says_not_to(server, monkeypatch, ping, url, refusal):
    monkeypatch.setenv("REDIS_URL", url.format(**server))
    loaded = runpy.run_path(settings.__file__)
    if refusal:
        with pytest.raises((OperationalError, RedisError), match=refusal):
            ping(loaded)
    else:
        assert ping(loaded)


def test_a_broker_that_is_named_to_celery_itself_is_verified_too(server, monkeypatch):
    monkeypatch.setenv("CELERY_BROKER_URL", "rediss://{host}:{port}/0".format(**server))
    with pytest.raises(OperationalError, match=r"self.signed"):
        through_celery(runpy.run_path(settings.__file__))
