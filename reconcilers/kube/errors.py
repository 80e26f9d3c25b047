"""The errors of configuring and calling an API server."""


class KubeError(Exception):
    """Any failure to configure, reach or use a cluster. Its text is one line, fit for a user."""


class ConfigError(KubeError):
    """The kubeconfig cannot be used."""


class CredentialError(ConfigError):
    """A credential plug-in gave no credential, so nothing was sent. The plug-in is tried again."""


class UnreachableError(KubeError):
    """No answer came. A write may or may not have happened."""


class TimedOutError(UnreachableError):
    """Our own time limit ended the request. The cluster may be up, and only slow."""


class OutOfScopeError(KubeError):
    """The client is confined to other namespaces, so nothing was sent."""


class ApiError(KubeError):
    """The API server refused. `reason` is Kubernetes' word for why, such as `Forbidden`."""

    def __init__(self, status: int, reason: str, message: str, details: object = None) -> None:
        super().__init__(message)
        self.details = details
        self.status = status
        self.reason = reason


class NotFoundError(ApiError):
    """The object, its namespace or its kind does not exist."""


class ConflictError(ApiError):
    """The object changed since it was read, or already exists."""


class GoneError(ApiError):
    """A resourceVersion or continue token is too old."""


_BY_STATUS = {404: NotFoundError, 409: ConflictError, 410: GoneError}


def from_status(code: int, body: object) -> ApiError:
    """The error for an HTTP status and its body, which a proxy may have replaced with anything."""
    status = body if isinstance(body, dict) else {}
    message = status.get("message") or f"the API server answered {code}"
    reason = str(status.get("reason", ""))
    return _BY_STATUS.get(code, ApiError)(code, reason, str(message), status.get("details"))
