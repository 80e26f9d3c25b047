"""Makes every client of `REDIS_URL` verify a TLS server in the same way."""

from urllib.parse import parse_qsl, urlencode

from django.core.exceptions import ImproperlyConfigured

_REQUIREMENTS = ("required", "optional", "none")


def verifying(url: str) -> str:
    """A `rediss://` URL with verification spelled out, unless the URL itself turns it off.

    Celery verifies nothing that the URL does not ask for, and takes an unknown word for "none".
    Older versions of the redis library do not check the host name.
    """
    if not url.lower().startswith("rediss://"):
        return url
    address, _, query = url.partition("?")
    options = dict(parse_qsl(query))
    requirement = options.get("ssl_cert_reqs", "required").lower().removeprefix("cert_")
    if requirement not in _REQUIREMENTS:
        allowed = ", ".join(_REQUIREMENTS)
        raise ImproperlyConfigured(f"REDIS_URL: ssl_cert_reqs must be one of {allowed}")
    options["ssl_cert_reqs"] = requirement
    options.setdefault("ssl_check_hostname", "false" if requirement == "none" else "true")
    return f"{address}?{urlencode(options)}"
