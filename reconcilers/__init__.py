"""Crossplane-style control loops, for providers written in Python.

The names in `__all__` are the public API, and docs/providers.md is their manual. The subpackages
can change in any release.
"""

from reconcilers.claims.database import POSTGRESQL_INSTANCE, PostgreSQLFields
from reconcilers.claims.kinds import Binding, ClaimKind
from reconcilers.managed.configs import Provider
from reconcilers.managed.credentials import (
    Credentials,
    ProviderConfig,
    SecretKeyRef,
    SecretRef,
    Sources,
)
from reconcilers.managed.kinds import ManagedKind
from reconcilers.managed.provider import External, Managed, Observation, Result
from reconcilers.managed.references import Reference
from reconcilers.managed.resources import ManagedResource
from reconcilers.resource.crds import Column
from reconcilers.resource.rbac import Rule
from reconcilers.resource.schema import Model

__all__ = [
    "POSTGRESQL_INSTANCE",
    "Binding",
    "ClaimKind",
    "Column",
    "Credentials",
    "External",
    "Managed",
    "ManagedKind",
    "ManagedResource",
    "Model",
    "Observation",
    "PostgreSQLFields",
    "Provider",
    "ProviderConfig",
    "Reference",
    "Result",
    "Rule",
    "SecretKeyRef",
    "SecretRef",
    "Sources",
]
