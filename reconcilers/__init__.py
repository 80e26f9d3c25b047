"""Crossplane-style reconcilers, for providers written in Python.

The names in `__all__` are the public API, and docs/extending/providers.md is their manual. The
subpackages can change in any release.
"""

from reconcilers.claims.database import POSTGRESQL_INSTANCE, PostgreSQLFields
from reconcilers.claims.kinds import Binding, ClaimKind
from reconcilers.composition.rendering.messages import (
    CustomCondition,
    FunctionError,
    Report,
    Request,
    Requirement,
    Resource,
    Response,
    SchemaRequirement,
    State,
)
from reconcilers.kube.client import Client, Query
from reconcilers.kube.discovery import kind_of
from reconcilers.kube.errors import ApiError, KubeError
from reconcilers.managed.configs import Provider
from reconcilers.managed.credentials import (
    Credentials,
    ProviderConfig,
    SecretKeyRef,
    SecretRef,
    Sources,
)
from reconcilers.managed.kinds import ManagedKind
from reconcilers.managed.provider import External, Managed, Observation, RefusedError, Result
from reconcilers.managed.references import Reference
from reconcilers.managed.resources import ManagedResource
from reconcilers.operators import builtin
from reconcilers.operators.cluster import Event
from reconcilers.operators.context import Action, Context
from reconcilers.operators.descendants import ANY_KIND
from reconcilers.operators.errors import AlreadySentError, ProgramError, TerminalError
from reconcilers.operators.kinds import CustomKind, Version
from reconcilers.operators.operator import Operator
from reconcilers.operators.steps import Finalizer, Pipeline, SkipObserved, Step
from reconcilers.operators.tasks import Task, TaskContext
from reconcilers.resource.crds import Column
from reconcilers.resource.keys import Key, Kind, Object
from reconcilers.resource.paths import FieldPath, FieldPathError
from reconcilers.resource.rbac import Rule
from reconcilers.resource.schema import Model
from reconcilers.runtime.controller import Dependency
from reconcilers.telemetry.spans import SPANS, add_tracer, span

__all__ = [
    "ANY_KIND",
    "POSTGRESQL_INSTANCE",
    "SPANS",
    "Action",
    "AlreadySentError",
    "ApiError",
    "Binding",
    "ClaimKind",
    "Client",
    "Column",
    "Context",
    "Credentials",
    "CustomCondition",
    "CustomKind",
    "Dependency",
    "Event",
    "External",
    "FieldPath",
    "FieldPathError",
    "Finalizer",
    "FunctionError",
    "Key",
    "Kind",
    "KubeError",
    "Managed",
    "ManagedKind",
    "ManagedResource",
    "Model",
    "Object",
    "Observation",
    "Operator",
    "Pipeline",
    "PostgreSQLFields",
    "ProgramError",
    "Provider",
    "ProviderConfig",
    "Query",
    "Reference",
    "RefusedError",
    "Report",
    "Request",
    "Requirement",
    "Resource",
    "Response",
    "Result",
    "Rule",
    "SchemaRequirement",
    "SecretKeyRef",
    "SecretRef",
    "SkipObserved",
    "Sources",
    "State",
    "Step",
    "Task",
    "TaskContext",
    "TerminalError",
    "Version",
    "add_tracer",
    "builtin",
    "kind_of",
    "span",
]
