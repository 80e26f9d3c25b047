"""Settings, all read from the environment. docs/configuration.md describes each variable."""

from pathlib import Path
from typing import Any

import django_stubs_ext
import environ

from xplane_admin import logs

django_stubs_ext.monkeypatch()

env = environ.Env()
PACKAGE_DIR = Path(__file__).resolve().parent


def _names(variable: str) -> list[str]:
    names = [name.strip() for name in env.list(variable, default=[]) if name.strip()]
    return [] if names == ["none"] else names


# Clusters. KUBECONFIG itself is read where the clients are made.
XPLANE_CONTEXTS: list[str] = _names("XPLANE_CONTEXTS")
XPLANE_ALLOW_ACTIONS: bool = env.bool("XPLANE_ALLOW_ACTIONS", default=False)
XPLANE_ACTION_SLOTS: int = env.int("XPLANE_ACTION_SLOTS", default=2)

# The control plane.
XPLANE_CONTROLLERS: list[str] = _names("XPLANE_CONTROLLERS")
XPLANE_CONTROLLER_CONTEXT: str = env.str("XPLANE_CONTROLLER_CONTEXT", default="")
XPLANE_LEASE_NAMESPACE: str = env.str("XPLANE_LEASE_NAMESPACE", default="default")
XPLANE_WORKER_SLOTS: int = env.int("XPLANE_WORKER_SLOTS", default=8)

# Storage. Nothing connects until it is used, so `demo` and `worker` start without PostgreSQL.
DATABASES: dict[str, dict[str, Any]] = {
    "default": env.db_url_config(env.str("DATABASE_URL", default="") or "postgres:///xplane_admin")
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
REDIS_URL: str = env.str("REDIS_URL", default="redis://127.0.0.1:6379/0")

# Celery messages only wake tasks that find their own work, so none needs a result or redelivery.
CELERY_BROKER_URL = REDIS_URL
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BROKER_TRANSPORT_OPTIONS = {"socket_connect_timeout": 2, "socket_timeout": 5}
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False
CELERY_TASK_ROUTES = {
    "xplane_admin.actions.*": {"queue": "actions"},
    "xplane_admin.control.*": {"queue": "reconcile"},
}
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_PREFETCH_MULTIPLIER = 0

# The web server.
SECRET_KEY = env.str("XPLANE_SECRET_KEY", default="")
DEBUG = False
ALLOWED_HOSTS = _names("XPLANE_ALLOWED_HOSTS") or ["localhost", "127.0.0.1", "[::1]"]
ROOT_URLCONF = "xplane_admin.urls"
WSGI_APPLICATION = "xplane_admin.wsgi.application"
USE_I18N = False
TIME_ZONE = "UTC"

INSTALLED_APPS = [
    "xplane_admin",
    "xplane_admin.web",
    "xplane_admin.actions",
    "xplane_admin.access",
    "xplane_admin.mirror",
    "xplane_admin.control",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.postgres",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_filters",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "knox",
    "rest_framework",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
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
            ],
        },
    }
]

# Served straight from the installed apps, so that no install needs `collectstatic`.
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True

LOGGING = logs.configure(
    level=env.str("XPLANE_LOG_LEVEL", default="INFO").upper(),
    as_json=env.str("XPLANE_LOG_FORMAT", default="text") == "json",
)
