"""The servers let in only those who hold the generated credentials."""

import socket
import ssl

import psycopg
import pytest
import redis
import urllib3
from django.contrib.auth.models import Group

from reconcilers.kube.client import Client, Query
from reconcilers.kube.errors import ApiError
from reconcilers.resource.keys import NAMESPACE, SECRET
from tests.support import eventually
from xplane_admin.testing.proxy import Proxy


def test_django_has_a_real_database(db):
    Group.objects.create(name="on call")
    assert Group.objects.get().name == "on call"


def test_postgres_checks_passwords(managed_postgres):
    with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
        psycopg.connect(managed_postgres.superuser_url, password="wrong")


def test_the_providers_admin_is_no_superuser(managed_postgres):
    with psycopg.connect(managed_postgres.admin_url) as connection:
        rights = connection.execute(
            "SELECT rolsuper, rolcreatedb, rolcreaterole FROM pg_roles WHERE rolname = user"
        )
        assert rights.fetchone() == (False, True, True)


def test_redis_needs_its_password(redis_server):
    with pytest.raises(redis.AuthenticationError):
        redis.Redis("127.0.0.1", redis_server.port, retry=None).ping()


def test_the_api_server_refuses_anonymous_requests(cluster):
    authority = cluster.kubeconfig.with_name("apiserver.crt")
    with urllib3.PoolManager(ca_certs=str(authority)) as http:
        assert http.request("GET", f"{cluster.url}/version").status == 401


@pytest.mark.parametrize("listener", ["etcd", "etcd-peer"])
def test_etcd_needs_its_client_certificate(cluster, supervisor, listener):
    certificate = cluster.kubeconfig.with_name("etcd.crt")
    context = ssl.create_default_context(cafile=certificate)

    def ask_version():
        with (
            socket.create_connection(("127.0.0.1", supervisor.state.port(listener))) as plain,
            context.wrap_socket(plain, server_hostname="127.0.0.1") as connection,
        ):
            connection.sendall(b"GET /version HTTP/1.0\r\n\r\n")
            return connection.recv(4096)

    with pytest.raises((ssl.SSLError, ConnectionError)):
        ask_version()
    context.load_cert_chain(certificate, certificate.with_suffix(".key"))
    assert b"200 OK" in ask_version()


def test_a_limited_user_has_only_its_rules(cluster):
    rule = {"apiGroups": [""], "resources": ["namespaces"], "verbs": ["list"]}
    client = Client.connect(str(cluster.limited_kubeconfig([rule])))
    eventually(lambda: list(client.items(Query(NAMESPACE))), ignoring=[ApiError])
    with pytest.raises(ApiError, match="forbidden"):
        list(client.items(Query(SECRET)))


def test_the_cluster_collects_garbage(cluster):
    namespace = f"--namespace={cluster.namespace()}"
    uid = cluster.kubectl("create", "configmap", "owner", namespace, "-ojsonpath={.metadata.uid}")
    owner = {"apiVersion": "v1", "kind": "ConfigMap", "name": "owner", "uid": uid}
    metadata = {"name": "owned", "ownerReferences": [owner]}
    owned = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata}
    cluster.kubectl("create", namespace, "-f-", input=owned)
    cluster.kubectl("delete", "configmap", "owner", namespace)
    eventually(lambda: not cluster.kubectl("get", "configmaps", namespace, "-oname"), 90)


def test_the_fault_proxy_cuts_stalls_and_restores(redis_url):
    with Proxy.before(redis_url) as proxy:
        client, impatient = (
            redis.Redis.from_url(proxy.url(redis_url), socket_timeout=seconds, retry=None)
            for seconds in (30, 0.5)
        )
        assert client.ping()
        proxy.cut()
        with pytest.raises(redis.ConnectionError):
            client.ping()
        proxy.restore()
        proxy.stall()
        with pytest.raises(redis.TimeoutError):
            impatient.ping()
        proxy.restore()
        assert client.ping()
