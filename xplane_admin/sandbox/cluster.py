"""A Kubernetes control plane without nodes: etcd, the API server and the garbage collector."""

import base64
import os
import ssl
from pathlib import Path

import urllib3

from reconcilers.resource import dumping
from xplane_admin.sandbox.children import Program
from xplane_admin.sandbox.ports import HOST, is_listening
from xplane_admin.sandbox.state import write_private
from xplane_admin.sandbox.supervisor import Supervisor

CONTEXT = "sandbox"
ETCD = "etcd"
API_SERVER = "kube-apiserver"
CONTROLLER_MANAGER = "kube-controller-manager"

_CERTIFICATE_SETTINGS = f"""
[req]
prompt = no
distinguished_name = subject
x509_extensions = extensions
[subject]
CN = xplane-admin sandbox
[extensions]
basicConstraints = critical, CA:TRUE
keyUsage = critical, digitalSignature, keyCertSign
extendedKeyUsage = serverAuth, clientAuth
subjectAltName = IP:{HOST}, DNS:localhost
subjectKeyIdentifier = hash
authorityKeyIdentifier = keyid:always
"""


class LocalCluster:
    """Runs the cluster's servers.

    The API server requires a generated token, and etcd requires a generated client certificate.
    A `disposable` cluster is faster, but uses more memory and would not survive a power cut.
    """

    def __init__(self, supervisor: Supervisor, programs: Path, *, disposable: bool = False) -> None:
        state = supervisor.state
        self._is_disposable = disposable
        self._environment = {"PATH": os.defpath} | ({"GOGC": "300"} if disposable else {})
        self._supervisor = supervisor
        self._programs = programs
        self._folder = state.subfolder("cluster")
        self._token = state.secret("cluster/admin")
        self._etcd_port = state.port(ETCD)
        self._peer_port = state.port("etcd-peer")
        self.port = state.port(API_SERVER)
        self.server = f"https://{HOST}:{self.port}"
        self.kubeconfig = self._folder / "kubeconfig"
        self.kubectl = programs / "kubectl"

    def start(self) -> None:
        for name in ("etcd", "apiserver", "service-accounts"):
            self._ensure_certificate(name)
        write_private(self._folder / "tokens.csv", f"{self._token},admin,admin,system:masters\n")
        write_private(self.kubeconfig, self.kubeconfig_text(self._token))
        self._supervisor.start(self._etcd())
        self._supervisor.wait_ready(ETCD)  # or the API server backs off for a second
        self._supervisor.start(self._api_server())

    def start_controller_manager(self) -> None:
        """Starts the garbage collector. A CRD installed later takes up to 30 s to be noticed."""
        self._supervisor.start(
            Program(
                CONTROLLER_MANAGER,
                [
                    self._programs / CONTROLLER_MANAGER,
                    "--kubeconfig=kubeconfig",
                    "--leader-elect=false",
                    "--secure-port=0",
                    "--controllers=garbagecollector,namespace,serviceaccount-token,"
                    "clusterrole-aggregation",
                    "--service-account-private-key-file=service-accounts.key",
                    "--root-ca-file=apiserver.crt",
                    "--kube-api-qps=200",
                    "--kube-api-burst=400",
                ],
                folder=self._folder,
                stop_seconds=1,
            )
        )

    def kubeconfig_text(self, token: str, server: str | None = None) -> str:
        """A kubeconfig that needs no other file."""
        cluster = {
            "server": server or self.server,
            "certificate-authority-data": base64.b64encode(
                (self._folder / "apiserver.crt").read_bytes()
            ).decode(),
        }
        return dumping.dump(
            {
                "apiVersion": "v1",
                "kind": "Config",
                "current-context": CONTEXT,
                "contexts": [{"name": CONTEXT, "context": {"cluster": CONTEXT, "user": CONTEXT}}],
                "clusters": [{"name": CONTEXT, "cluster": cluster}],
                "users": [{"name": CONTEXT, "user": {"token": token}}],
            }
        )

    def _ensure_certificate(self, name: str) -> None:
        """Creates a missing certificate. Each is self-signed, so no other server trusts it."""
        if (self._folder / f"{name}.crt").exists():
            return
        write_private(self._folder / "openssl.cnf", _CERTIFICATE_SETTINGS)
        arguments = (
            "req -x509 -config openssl.cnf -days 3650 -noenc"
            f" -newkey ec -pkeyopt ec_paramgen_curve:P-256 -keyout {name}.key"
        )
        openssl = Program(
            "openssl", [self._programs / "openssl", *arguments.split()], folder=self._folder
        )
        write_private(self._folder / f"{name}.crt", self._supervisor.run(openssl))

    def _etcd(self) -> Program:
        clients, peers = (f"https://{HOST}:{port}" for port in (self._etcd_port, self._peer_port))
        tls = ["cert-file=etcd.crt", "key-file=etcd.key", "trusted-ca-file=etcd.crt"]
        tls.append("client-cert-auth")
        return Program(
            ETCD,
            [
                self._programs / ETCD,
                "--data-dir=etcd",
                f"--listen-client-urls={clients}",
                f"--advertise-client-urls={clients}",
                f"--listen-peer-urls={peers}",
                f"--initial-advertise-peer-urls={peers}",
                f"--initial-cluster=default={peers}",
                *(f"--{side}{option}" for side in ("", "peer-") for option in tls),
                "--enable-grpc-gateway=false",
                "--logger=zap",
                # Its only member need not wait a second to elect itself.
                "--heartbeat-interval=20",
                "--election-timeout=200",
                # Without these notices the API server cannot serve bookmarks from this etcd.
                "--experimental-watch-progress-notify-interval=5s",
                *(["--unsafe-no-fsync"] if self._is_disposable else []),
            ],
            self._environment,
            folder=self._folder,
            is_ready=lambda: is_listening(self._etcd_port),
            stop_order=2,
        )

    def _api_server(self) -> Program:
        return Program(
            API_SERVER,
            [
                self._programs / API_SERVER,
                f"--etcd-servers=https://{HOST}:{self._etcd_port}",
                "--etcd-cafile=etcd.crt",
                "--etcd-certfile=etcd.crt",
                "--etcd-keyfile=etcd.key",
                f"--bind-address={HOST}",
                f"--advertise-address={HOST}",
                f"--secure-port={self.port}",
                "--tls-cert-file=apiserver.crt",
                "--tls-private-key-file=apiserver.key",
                "--anonymous-auth=false",
                "--token-auth-file=tokens.csv",
                "--authorization-mode=RBAC",
                "--service-account-key-file=service-accounts.crt",
                "--service-account-signing-key-file=service-accounts.key",
                "--service-account-issuer=https://kubernetes.default.svc",
                "--service-cluster-ip-range=10.96.0.0/24",
                "--endpoint-reconciler-type=none",
                "--disable-admission-plugins=ServiceAccount",
                "--feature-gates=WatchList=false",  # needs a newer etcd
            ],
            self._environment,
            folder=self._folder,
            is_ready=self._is_ready,
            stop_seconds=2,  # it keeps no data, and would wait a minute for open watches
            stop_order=1,
        )

    def _is_ready(self) -> bool:
        trust = ssl.create_default_context(cafile=self._folder / "apiserver.crt")
        headers = {"Authorization": f"Bearer {self._token}"}
        try:
            with urllib3.PoolManager(ssl_context=trust, retries=False, timeout=5) as http:
                # The default namespace can appear a moment after the server calls itself ready.
                return all(
                    http.request("GET", self.server + path, headers=headers).status == 200
                    for path in ("/readyz", "/api/v1/namespaces/default")
                )
        except urllib3.exceptions.HTTPError:
            return False
