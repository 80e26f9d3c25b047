"""A kubeconfig's `auth-provider`: `oidc`, or the older `gcp`. The kubernetes library renews it."""

import copy
import ssl
import time
from dataclasses import replace

from kubernetes import client
from kubernetes.config import kube_config
from requests.utils import DEFAULT_CA_BUNDLE_PATH

from reconcilers.kube.auth import exec_plugin
from reconcilers.kube.auth.credentials import Credential
from reconcilers.kube.errors import CredentialError
from reconcilers.resource.keys import Object

# The library renews a token five minutes before its end, whenever it is asked.
_ASK_EVERY = 30.0


class AuthProvider:
    """Renews a token. The refresh token stays in memory, as the kubeconfig is never written to."""

    def __init__(self, written: Credential, provider: Object) -> None:
        self._written = written
        self._name = provider.get("name")
        provider = copy.deepcopy(provider)
        if isinstance(settings := provider.get("config"), dict):
            # With no authority named, the library would not verify the identity provider.
            trusted = ssl.get_default_verify_paths().cafile or DEFAULT_CA_BUNDLE_PATH
            settings.setdefault("idp-certificate-authority", trusted)
        self._document = {
            "clusters": [{"name": "only", "cluster": {}}],
            "users": [{"name": "only", "user": {"auth-provider": provider}}],
            "contexts": [{"name": "only", "context": {"cluster": "only", "user": "only"}}],
        }

    def credential(self) -> Credential:
        settings = client.Configuration()
        try:
            kube_config.KubeConfigLoader(self._document, "only").load_and_set(settings)
        except Exception as error:  # from any of several libraries, in words that quote tokens
            raise self._failure(type(error).__name__) from None
        if not (authorization := settings.api_key.get("BearerToken")):
            raise self._failure("it has no valid token")
        return replace(self._written, authorization=authorization, expires=time.time() + _ASK_EVERY)

    def _failure(self, cause: str) -> CredentialError:
        return CredentialError(
            f"the auth-provider {self._name} of {self._written.context.user_title} failed"
            f" ({cause}). {exec_plugin.ADVICE}"
        )
