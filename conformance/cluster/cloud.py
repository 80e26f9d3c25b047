"""The reference provider and its external system, for failures that provider-nop cannot make."""

from contextlib import contextmanager

from conformance.cluster.platform import CONFIG, head
from conformance.support import provider
from conformance.support.external import ExternalSystem
from conformance.support.given_cluster import has

GROUPS = sorted({kind.group for kind in provider.KINDS})


class Cloud(ExternalSystem):
    """The provider runs on this machine, with the admin's kubeconfig."""

    def __init__(self, cluster):
        super().__init__()
        self._cluster = cluster
        self._running = None
        self._is_usual = False

    @contextmanager
    def installed(self):
        with self._cluster.scope() as kinds:
            kinds.apply(*provider.CRDS)
            for crd in provider.CRDS:
                kinds.until(crd, has("Established"))
            kinds.let_crossplane_manage(*GROUPS)
            self._namespace = kinds.namespace("credentials")
            try:
                # The provider outlives its configs, because it removes their finalizers.
                with self._cluster.scope() as configs:
                    self.start()
                    self.reset()
                    for kind in (provider.LEGACY_CONFIG, provider.CLUSTER_CONFIG):
                        configs.adopt(head(kind.api_version, kind.kind, CONFIG))
                    yield self
            finally:
                self.kill_provider()
                self.stop()

    def reset(self):
        """Ends every fault, and has the provider run as it usually does."""
        self.clear()
        if not self._is_usual:
            self.renew_credentials()
            self.restart_provider()
        self.tokens.add(self.token)

    def expire_credentials(self):
        self.tokens.clear()

    def renew_credentials(self):
        """Issues a new token, and writes it to the Secret that the provider's configs name."""
        self.token += "+"
        self.tokens.add(self.token)
        for kind in (provider.LEGACY_CONFIG, provider.CLUSTER_CONFIG):
            provider.add_config(self._cluster.client, kind, CONFIG, self.token, self._namespace)

    def restart_provider(self, **options):
        self.kill_provider()
        # A provider does not finish a deletion within the grace period after the create.
        self._running = provider.ReferenceProvider(
            self._cluster.kubeconfig, self.url, creation_grace=1, **options
        )
        self._running.start()
        self._is_usual = not options

    def kill_provider(self):
        self._is_usual = False
        if self._running:
            self._running.kill()

    def id_of(self, network):
        return self._cluster.get(network)["metadata"]["annotations"]["crossplane.io/external-name"]
