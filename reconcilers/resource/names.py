"""Derives names from hashes. Clusters and databases store the results, which must never change."""

import hashlib


def digest(*parts: str, length: int = 10) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:length]


def derive(prefix: str, *parts: str) -> str:
    """A valid object name of at most 63 characters: `prefix`, cut to fit, and a hash of `parts`."""
    suffix = digest(*parts)
    return f"{prefix[: 62 - len(suffix)].rstrip('-.')}-{suffix}"
