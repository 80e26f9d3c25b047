"""Settings, all read from the environment. See docs/reference/configuration.md."""

import json
import os
import re
import secrets
from pathlib import Path
from typing import Any

import django_stubs_ext
import environ
from django.core.exceptions import ImproperlyConfigured

from xplane_admin.core import database_monitor, logs, redis_url
from xplane_admin.mirror.sync import scope

django_stubs_ext.monkeypatch()

env = environ.Env()
PACKAGE_DIR = Path(__file__).resolve().parent


def _names(variable: str, *default: str) -> list[str]:
    names = [name.strip() for name in env.list(variable, default=[]) if name.strip()]
    return [] if names == ["none"] else names or list(default)


def _namespaces(variable: str) -> list[str]:
    # Not `_names`: a namespace can be called "none".
    try:
        names = (name.strip() for name in env.list(variable, default=[]))
        return [scope.namespace(name) for name in names if name]
    except ValueError as error:
        raise ImproperlyConfigured(f"{variable}: {error}") from None


def _text(variable: str, default: str = "") -> str:
    # Compose files and charts pass an unset variable on as an empty one.
    return os.environ.get(variable, "").strip() or default


def _word(variable: str, default: str, *others: str) -> str:
    word = _text(variable, default).lower()
    if word not in (default, *others):
        allowed = ", ".join((default, *others))
        raise ImproperlyConfigured(f"{variable} must be one of {allowed}, not {word!r}")
    return word


def _switch(variable: str, default: bool = False) -> bool:
    on = ("true", "1", "yes", "on")
    if not _text(variable):
        return default
    return _word(variable, "false", "0", "no", "off", *on) in on


def _number(variable: str, default: int, most: int = 1000, least: int = 1) -> int:
    text = _text(variable, str(default))
    if not (text.isdecimal() and least <= int(text) <= most):
        raise ImproperlyConfigured(
            f"{variable} must be a number from {least} to {most}, not {text!r}"
        )
    return int(text)


def _issuer(variable: str) -> str:
    url = _text(variable)
    if url and not re.match(r"https://[^/]|http://(localhost|127\.0\.0\.1)(:\d+)?(/|$)", url):
        raise ImproperlyConfigured(f"{variable} must start with https://, unless it is on loopback")
    return url


def _url(variable: str, default: str) -> str:
    url = _text(variable, default).rstrip("/")
    if not re.fullmatch(r"https?://[^/\s?#@]+(/[^\s?#]*)?", url):
        raise ImproperlyConfigured(f"{variable} must look like https://console.example.com")
    return url


def _group_map(variable: str) -> dict[str, str]:
    # JSON, because a directory's group names hold commas and equals signs.
    try:
        names = json.loads(_text(variable, "{}"))
    except ValueError as error:
        raise ImproperlyConfigured(f"{variable} is not JSON: {error}") from None
    if not isinstance(names, dict) or not all(
        isinstance(name, str) and 0 < len(name) <= 150 for name in names.values()
    ):
        raise ImproperlyConfigured(f'{variable} must look like {{"their group": "our group"}}')
    return names


def _database(url: str) -> dict[str, Any]:
    if not url.startswith(("postgres://", "postgresql://")):
        raise ImproperlyConfigured("DATABASE_URL must start with postgres:// or postgresql://")
    try:
        database: dict[str, Any] = env.db_url_config(url)
    except ValueError:
        # The cause is left out because it can quote a part of the password.
        raise ImproperlyConfigured("DATABASE_URL is not a valid URL") from None
    database["CONN_HEALTH_CHECKS"] = True
    database["OPTIONS"] = {
        "connect_timeout": 3,
        "keepalives_idle": 10,
        "keepalives_interval": 5,
        "tcp_user_timeout": 20_000,
        **database.get("OPTIONS", {}),
        # The pool's retries back off for as long as `reconnect_timeout`. Giving up early lets
        # the next request try at once, so that an outage does not outlast its cause.
        "pool": {
            "min_size": 0,
            "max_size": 32,
            "timeout": 5,
            "reconnect_timeout": 2,
            "connection_class": database_monitor.Connection,
        },
    }
    return database


# Clusters. KUBECONFIG itself is read where the clients are made.
XPLANE_CONTEXTS: list[str] = _names("XPLANE_CONTEXTS")
XPLANE_CLUSTERS_DIR: str = _text("XPLANE_CLUSTERS_DIR")
XPLANE_CONFIRM_SERVERS: list[str] = _names("XPLANE_CONFIRM_SERVERS")
XPLANE_EVENT_RETENTION_DAYS: int = _number("XPLANE_EVENT_RETENTION_DAYS", 7, most=36500)
XPLANE_HISTORY_RETENTION_DAYS: int = _number("XPLANE_HISTORY_RETENTION_DAYS", 90, most=36500)
XPLANE_NAMESPACES: list[str] = _namespaces("XPLANE_NAMESPACES")
XPLANE_CROSSPLANE_NAMESPACES: list[str] = _namespaces("XPLANE_CROSSPLANE_NAMESPACES") or [
    "crossplane-system",
    "upbound-system",
]
XPLANE_REFERENCE_KINDS: list[str] = _names("XPLANE_REFERENCE_KINDS")
XPLANE_ALLOW_ACTIONS: bool = _switch("XPLANE_ALLOW_ACTIONS")
XPLANE_OPERATOR_KINDS: list[str] = _names("XPLANE_OPERATOR_KINDS", "claim", "composite")
XPLANE_ACTION_SLOTS: int = _number("XPLANE_ACTION_SLOTS", 2)

# The control plane.
XPLANE_CONTROLLERS: list[str] = _names("XPLANE_CONTROLLERS")
XPLANE_CONTROLLER_CONTEXT: str = _text("XPLANE_CONTROLLER_CONTEXT")
XPLANE_LEASE_NAME: str = _text("XPLANE_LEASE_NAME", "xplane-admin-dispatch")
XPLANE_LEASE_NAMESPACE: str = _text("XPLANE_LEASE_NAMESPACE", "default")
XPLANE_WATCH_NAMESPACES: list[str] = _namespaces("WATCH_NAMESPACE")
XPLANE_WORKER_SLOTS: int = _number("XPLANE_WORKER_SLOTS", 16)
XPLANE_PROGRAM_SLOTS: int = _number("XPLANE_PROGRAM_SLOTS", 4)

# Storage. Nothing connects until it is used, so `demo` and `worker` start without PostgreSQL.
DATABASES = {"default": _database(_text("DATABASE_URL", "postgres:///xplane_admin"))}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
REDIS_URL: str = redis_url.verifying(_text("REDIS_URL", "redis://127.0.0.1:6379/0"))

# Celery messages only wake tasks that find their own work, so none needs a result or redelivery.
CELERY_BROKER_URL = REDIS_URL
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BROKER_TRANSPORT_OPTIONS = {"socket_connect_timeout": 2, "socket_timeout": 5}
if os.environ.get("CELERY_BROKER_URL", "").startswith("rediss://"):  # Celery prefers this to ours
    CELERY_BROKER_USE_SSL = {"ssl_cert_reqs": "required", "ssl_check_hostname": True}
CELERY_RESULT_BACKEND_THREAD_SAFE = True  # or each thread would look for a backend anew
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False
CELERY_TASK_ROUTES = {
    "xplane_admin.actions.*": {"queue": "actions"},
    "xplane_admin.control.*": {"queue": "reconcile"},
    "xplane_admin.problems.notifications.*": {"queue": "notifications"},
}
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_PREFETCH_MULTIPLIER = 0

# The web server.
XPLANE_HOST: str = _text("XPLANE_HOST", "127.0.0.1")
XPLANE_PORT: int = _number("XPLANE_PORT", 8000, most=65535)
XPLANE_METRICS_SERIES: int = _number("XPLANE_METRICS_SERIES", 100_000, least=0, most=10_000_000)
XPLANE_DELETION_LIMIT: int = _number("XPLANE_DELETION_LIMIT", 100_000, most=10_000_000)
XPLANE_WEB_PROCESSES: int = _number("XPLANE_WEB_PROCESSES", 1)
DATA_UPLOAD_MAX_MEMORY_SIZE = 1024 * 1024
DEBUG = False
ALLOWED_HOSTS = _names("XPLANE_ALLOWED_HOSTS") or ["localhost", "127.0.0.1", "[::1]"]
ROOT_URLCONF = "xplane_admin.urls"
WSGI_APPLICATION = "xplane_admin.wsgi.application"
USE_I18N = False
TIME_ZONE = "UTC"

# Without a key of the user's, wsgi.py swaps this throwaway for the one stored in PostgreSQL.
XPLANE_SECRET_KEY: str = _text("XPLANE_SECRET_KEY")
SECRET_KEY = XPLANE_SECRET_KEY or secrets.token_urlsafe(50)

XPLANE_BEHIND_TLS_PROXY: bool = _switch("XPLANE_BEHIND_TLS_PROXY")
CSRF_TRUSTED_ORIGINS = _names("XPLANE_TRUSTED_ORIGINS")
if XPLANE_BEHIND_TLS_PROXY:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = [r"^metrics$"]  # Prometheus calls each pod, and not the proxy
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

# Notifications.
XPLANE_NOTIFICATIONS: str = _text("XPLANE_NOTIFICATIONS")
XPLANE_PUBLIC_URL: str = _url("XPLANE_PUBLIC_URL", f"http://localhost:{XPLANE_PORT}")

# Users.
AUTH_USER_MODEL = "access.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "login"
LOGIN_REDIRECT_URL = "/"
CSRF_COOKIE_HTTPONLY = True
# Not in a cookie, which browsers share between the ports of a host.
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"
XPLANE_PASSWORD_SIGN_IN: bool = _switch("XPLANE_PASSWORD_SIGN_IN", default=True)
XPLANE_TOKEN_MAX_DAYS: int = _number("XPLANE_TOKEN_MAX_DAYS", 365, most=3650)

# Single sign-on.
XPLANE_OIDC_ISSUER: str = _issuer("XPLANE_OIDC_ISSUER")
XPLANE_OIDC_CLIENT_ID: str = _text("XPLANE_OIDC_CLIENT_ID")
XPLANE_OIDC_CLIENT_SECRET: str = _text("XPLANE_OIDC_CLIENT_SECRET")
XPLANE_OIDC_NAME: str = _text("XPLANE_OIDC_NAME", "single sign-on")
XPLANE_OIDC_SCOPES: list[str] = _names("XPLANE_OIDC_SCOPES") or ["profile", "email"]
XPLANE_OIDC_USERNAME_CLAIM: str = _text("XPLANE_OIDC_USERNAME_CLAIM", "preferred_username")
XPLANE_OIDC_GROUPS_CLAIM: str = _text("XPLANE_OIDC_GROUPS_CLAIM", "groups")
XPLANE_OIDC_GROUP_MAP: dict[str, str] = _group_map("XPLANE_OIDC_GROUP_MAP")
XPLANE_OIDC_SESSION_HOURS: int = _number("XPLANE_OIDC_SESSION_HOURS", 12)
XPLANE_OIDC_TOKEN_DAYS: int = _number("XPLANE_OIDC_TOKEN_DAYS", 7)
if bool(XPLANE_OIDC_ISSUER) != bool(XPLANE_OIDC_CLIENT_ID):
    raise ImproperlyConfigured("Set both XPLANE_OIDC_ISSUER and XPLANE_OIDC_CLIENT_ID, or neither")

# The REST API.
REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "xplane_admin.api.common.auth.BearerAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["xplane_admin.api.common.auth.HasAccess"],
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_PAGINATION_CLASS": "xplane_admin.api.common.paging.Pages",
    "DEFAULT_PARSER_CLASSES": [
        "xplane_admin.api.common.parsing.JSONParser",
        "rest_framework.parsers.FormParser",
    ],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "xplane_admin.api.common.schema.ApiSchema",
    "EXCEPTION_HANDLER": "xplane_admin.api.common.errors.handle",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "xplane-admin",
    "DESCRIPTION": "Crossplane resources, how they depend on each other, and actions on them.",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_INCLUDE_SCHEMA": False,
    "PARSER_WHITELIST": [
        "xplane_admin.api.common.parsing.JSONParser"
    ],  # forms are only a convenience
    "SERVE_PERMISSIONS": ["xplane_admin.api.common.auth.HasAccess"],
    "ENUM_NAME_OVERRIDES": {
        "ActionState": "xplane_admin.api.actions.serializers.STATES",
        "ControllerState": "xplane_admin.api.controllers.views.ACTIVITIES",
        "ControlPlaneState": "xplane_admin.api.controllers.views.PLANES",
        "ProblemState": "xplane_admin.problems.serializers.STATES",
        "VersionState": "xplane_admin.api.packages.views.STATES",
        "PackageType": "xplane_admin.mirror.queries.package_objects.TYPES",
        "PassResult": "xplane_admin.api.controllers.views.RESULTS",
        "Health": "xplane_admin.api.resources.serializers.HEALTHS",
        "Level": "xplane_admin.api.access.views.LEVELS",
        "Role": "xplane_admin.api.resources.serializers.ROLES",
        "ChangeOutcome": "xplane_admin.api.changes.serializers.OUTCOMES",
        "EntryType": "xplane_admin.api.resources.change_serializers.ENTRY_TYPES",
        "FixType": "xplane_admin.api.changes.fix_views.FIX_TYPES",
        "FixState": "xplane_admin.api.changes.fix_views.STATES",
        "EdgeType": "xplane_admin.api.resources.serializers.EDGE_TYPES",
    },
}

INSTALLED_APPS = [
    "xplane_admin",
    "xplane_admin.web",
    "xplane_admin.api",
    "xplane_admin.problems",
    "xplane_admin.actions",
    "xplane_admin.changes",
    "xplane_admin.access",
    "xplane_admin.audit",
    "xplane_admin.mirror",
    "xplane_admin.control",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_filters",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework",
]

MIDDLEWARE = [
    "xplane_admin.access.middleware.content_security_policy",
    "xplane_admin.api.monitoring.health.probes",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "xplane_admin.api.monitoring.health.unavailable_without_database",
    "xplane_admin.web.live.refreshes.middleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "xplane_admin.api.common.errors.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "xplane_admin.audit.middleware.audited",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "xplane_admin.access.middleware.AccessRequiredMiddleware",
]

# A wheel holds the templates inside the package; a checkout holds them beside it.
_CHECKOUT = PACKAGE_DIR.parent
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_CHECKOUT / "templates"] if (_CHECKOUT / "manage.py").exists() else [],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]

# Served straight from the installed apps, so that no install needs `collectstatic`.
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True

LOGGING = logs.configure(
    level=_word("XPLANE_LOG_LEVEL", "info", "debug", "warning", "error").upper(),
    as_json=_word("XPLANE_LOG_FORMAT", "text", "json") == "json",
)
