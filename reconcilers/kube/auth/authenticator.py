"""Keeps a context's credential current: reads its files again, and runs its plug-in again."""

import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial

import structlog

from reconcilers.kube import pools
from reconcilers.kube.auth import credentials, exec_plugin
from reconcilers.kube.auth.credentials import Credential
from reconcilers.kube.config import POD, KubeContext
from reconcilers.kube.errors import ConfigError, CredentialError

log = structlog.get_logger(__name__)

REREAD_EVERY = 1.0
_RETRIES = 3
_RETRY_WINDOW = 10.0
# For an auth-provider, whose library sets no limit. A plug-in is ended before this.
_ABANDON_AFTER = exec_plugin.LIMIT_AT_A_TERMINAL + 10


class Authenticator:
    """Supplies a context's credential to any thread. While the files cannot be used, as when they
    are half written, the last good credential stays in use."""

    def __init__(self, context: KubeContext) -> None:
        self._lock = threading.Lock()
        self._read_at = time.monotonic()
        self._unusable = ""
        self._adopt(context)
        if context.user.exec and exec_plugin.is_interactive(context.user.exec):
            # A person's typing must not count against the time limit of the first request.
            with suppress(CredentialError):
                self.sign_in()

    def sign_in(self) -> None:
        """Waits for the plug-in, if there is one, for as long as it is allowed to run."""
        self.credential(time.monotonic() + _ABANDON_AFTER)

    def credential(self, deadline: float) -> Credential:
        """The current credential. A plug-in that fails or is late raises `CredentialError`."""
        with self._lock:
            if time.monotonic() >= self._read_at + REREAD_EVERY:
                self._reread()
            written, plugin = self._written, self._plugin
        return plugin.credential(deadline) if plugin else written

    def renew(self, rejected: Credential, deadline: float) -> Credential:
        """The credential to use after the server answered 401, which may be the same one."""
        with self._lock:
            self._reread()
            written, plugin = self._written, self._plugin
        return plugin.credential(deadline, rejected) if plugin else written

    def explain_rejection(self, rejected: Credential) -> str:
        """Which credential the server refused, and what to do about it."""
        context, user = rejected.context, rejected.context.user
        advice = self._unusable or "Renew it. No restart is needed."
        if self._plugin:
            what = f"the credential that {self._plugin.title} gave"
            advice = self._unusable or exec_plugin.ADVICE
        elif not credentials.may_be_sent(context):
            return "no credentials are sent over plain HTTP. Give the cluster an https:// server."
        elif context.source == POD:
            what, advice = f"the token of {POD}", "Check that the account exists."
        elif user.token_file:
            what = f"the token in {user.token_file}, the tokenFile of {context.user_title}"
        elif rejected.authorization:
            what = f"the {'token' if user.token else 'password'} of {context.user_title}"
        elif rejected.certificate:
            what = f"the client certificate of {context.user_title}"
        else:
            return f"context {context.name} has no credentials. Give it a user in {context.source}."
        return f"{context.server} rejected {what}. {advice}"

    def _reread(self) -> None:
        self._read_at = time.monotonic()
        known = self._written.context
        if not known.reread:
            return
        try:
            found = known.reread()
            if found.server != known.server:
                # The new credentials are for another server, and users' grants are for this one.
                raise ConfigError(f"the context has moved to {found.server}: restart to use it")
            if found != known:
                pools.build(credentials.written(found))  # a new certificate may await its key
                self._adopt(found)
            self._unusable = ""
        except ConfigError as error:
            if (unusable := f"It was not renewed: {error}") != self._unusable:
                log.warning("keeping the earlier credential", context=known.name, error=str(error))
            self._unusable = unusable

    def _adopt(self, context: KubeContext) -> None:
        self._written = written = credentials.written(context)
        self._plugin: _Plugin | None = None
        user = context.user
        if not credentials.may_be_sent(context):
            return
        if user.auth_provider:
            # Imported here, because it loads the kubernetes library, which slows every start.
            from reconcilers.kube.auth.auth_provider import AuthProvider

            provider = AuthProvider(written, user.auth_provider)
            title = f"the auth-provider of {context.user_title}"
            self._plugin = _Plugin(title, provider.credential)
        # As in kubectl, a credential in the file takes the plug-in's place.
        elif user.exec and not (written.authorization or written.certificate):
            title = f"the credential plug-in {user.exec.command} of {context.user_title}"
            self._plugin = _Plugin(title, partial(exec_plugin.run, context, user.exec))


class _Plugin:
    """Shares one run of a plug-in among all requests.

    The run has a thread of its own, so a request with little time left does not cut it short.
    """

    def __init__(self, title: str, run: Callable[[], Credential]) -> None:
        self.title = title
        self._run = run
        self._lock = threading.Lock()
        self._latest: Future[Credential] | None = None
        self._started_at = 0.0
        self._retried_at: deque[float] = deque(maxlen=_RETRIES)

    def credential(self, deadline: float, rejected: Credential | None = None) -> Credential:
        with self._lock:
            if not self._latest or self._is_due(self._latest, rejected):
                self._latest, self._started_at = Future(), time.monotonic()
                threading.Thread(target=self._fulfil, args=[self._latest], daemon=True).start()
            latest = self._latest
        try:
            failure = latest.exception(deadline - time.monotonic())
        except TimeoutError:
            raise CredentialError(f"{self.title} has not answered. {exec_plugin.ADVICE}") from None
        if failure:
            raise CredentialError(str(failure))
        return latest.result()

    def _is_due(self, latest: Future[Credential], rejected: Credential | None) -> bool:
        now = time.monotonic()
        if not latest.done():
            return now > self._started_at + _ABANDON_AFTER
        if not latest.exception() and latest.result() is not rejected:
            return time.time() >= latest.result().expires
        # A thousand failing watches must not each run it, or open a browser window.
        if len(self._retried_at) == _RETRIES and now < self._retried_at[0] + _RETRY_WINDOW:
            return False
        self._retried_at.append(now)
        return True

    def _fulfil(self, future: Future[Credential]) -> None:
        try:
            future.set_result(self._run())
        except CredentialError as error:
            future.set_exception(error)
        except Exception as error:  # such as having no file descriptor left
            future.set_exception(CredentialError(f"{self.title} could not be run: {error}"))
