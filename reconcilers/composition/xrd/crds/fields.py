"""The fields of XRDs, Compositions and Functions. They are only turned into schemas."""

from typing import Any, Literal

from pydantic import Field

from reconcilers.resource.crds import Name, NameRef, NamespacedRef
from reconcilers.resource.keys import Object
from reconcilers.resource.schema import Model

UpdatePolicy = Literal["Automatic", "Manual"]
DeletePolicy = Literal["Background", "Foreground"]


class TypeRef(Model):
    api_version: Name
    kind: Name


class _Names(Model):
    kind: Name
    plural: Name
    singular: str | None = Field(None, max_length=63)
    list_kind: str | None = Field(None, max_length=63)
    short_names: list[str] | None = None
    categories: list[str] | None = None


class _Column(Model):
    name: str
    type: str
    json_path: str
    description: str | None = None
    format: str | None = None
    priority: int | None = None


class _Validation(Model):
    open_api: Object | None = Field(None, alias="openAPIV3Schema")
    """Its spec and status become those of the composite and of the claim."""


class _Scale(Model):
    spec_replicas_path: str
    status_replicas_path: str
    label_selector_path: str | None = None


class _Subresources(Model):
    scale: _Scale | None = None


class _Version(Model):
    name: Name
    served: bool
    referenceable: bool
    """True of exactly one version: the one that is stored, and that Compositions name."""
    deprecated: bool | None = None
    deprecation_warning: str | None = Field(None, max_length=256)
    schema_: _Validation | None = Field(None, alias="schema")
    additional_printer_columns: list[_Column] | None = None
    subresources: _Subresources | None = None


class _Metadata(Model):
    labels: dict[str, str] | None = None
    annotations: dict[str, str] | None = None


class _Requirement(Model):
    key: str
    operator: str
    values: list[str] | None = None


class _LabelSelector(Model):
    match_labels: dict[str, str] | None = None
    match_expressions: list[_Requirement] | None = None


class DefinitionSpec(Model):
    group: Name
    """The API group of the new kinds. The XRD must be named <names.plural>.<group>."""
    names: _Names
    """What the composite is called."""
    claim_names: _Names | None = None
    """If given, a namespaced claim of this name is offered as well."""
    scope: Literal["LegacyCluster", "Namespaced", "Cluster"] | None = None
    """Where composites live. Only LegacyCluster has claims and connection Secrets."""
    versions: list[_Version]
    connection_secret_keys: list[str] | None = None
    """If any, the only keys that a composite's connection Secret may hold."""
    default_composition_ref: NameRef | None = None
    """For a composite that neither names nor selects a Composition."""
    enforced_composition_ref: NameRef | None = None
    """For every composite, whatever it asks for."""
    default_composition_revision_selector: _LabelSelector | None = None
    """For a composite that selects no revision itself."""
    default_composition_update_policy: UpdatePolicy = "Automatic"
    default_composite_delete_policy: DeletePolicy = "Background"
    conversion: Object | None = None
    """Passed on to the generated CRDs as it is."""
    metadata: _Metadata | None = None
    """For the generated CRDs."""


class Controllers(Model):
    composite_resource_type: TypeRef | None = None
    composite_resource_claim_type: TypeRef | None = None


class _Template(Model):
    name: str | None = None
    """Pairs the template with its composed resource. If any has none, all pair by position."""
    base: Object
    """The composed resource, before any patch."""
    patches: list[Object] | None = None
    readiness_checks: list[Object] | None = None
    """All must pass. With none, the composed resource needs Ready=True."""
    connection_details: list[Object] | None = None


class _PatchSet(Model):
    name: str
    patches: list[Object]


class _Credentials(Model):
    name: str
    source: Literal["None", "Secret"]
    secret_ref: NamespacedRef | None = None


class _RequiredSchema(TypeRef):
    requirement_name: str


class _RequiredResource(_RequiredSchema):
    name: str | None = None
    namespace: str | None = None
    match_labels: dict[str, str] | None = None


class _Requirements(Model):
    required_resources: list[_RequiredResource] | None = None
    required_schemas: list[_RequiredSchema] | None = None


class _Step(Model):
    step: Name
    function_ref: NameRef
    input: Object | None = None
    """Handed to the function as it is."""
    credentials: list[_Credentials] | None = None
    requirements: _Requirements | None = None
    """What to fetch for the function before it is first called."""


class CompositionSpec(Model):
    composite_type_ref: TypeRef
    """The composite that this is for, at its XRD's referenceable version."""
    mode: Literal["Resources", "Pipeline"] | None = None
    """If left out: Pipeline when there is only a pipeline, and otherwise Resources."""
    resources: list[_Template] | None = None
    """In Resources mode, a template for each composed resource."""
    patch_sets: list[_PatchSet] | None = None
    """Patches that several templates share."""
    pipeline: list[_Step] | None = Field(None, min_length=1, max_length=99)
    """In Pipeline mode, the functions to call, in order."""
    write_connection_secrets_to_namespace: str | None = None
    """Where the connection Secret goes, for a composite that names none."""
    publish_connection_details_with_store_config_ref: NameRef | None = None
    """Accepted and ignored: there are no external secret stores."""
    environment: Object | None = None
    """Refused. It is declared only so that it is not dropped in silence."""


class _RuntimeConfigRef(NameRef):
    api_version: str | None = None
    kind: str | None = None


class FunctionSpec(Model):
    package: str = Field(min_length=1)
    """Says which function this is. Nothing is pulled, so every other field is ignored."""
    package_pull_policy: str | None = None
    package_pull_secrets: list[NameRef] | None = None
    revision_activation_policy: str | None = None
    revision_history_limit: int | None = None
    runtime_config_ref: _RuntimeConfigRef | None = None
    controller_config_ref: NameRef | None = None
    common_labels: dict[str, str] | None = None
    common_annotations: dict[str, str] | None = None
    ignore_crossplane_constraints: bool | None = None
    skip_dependency_resolution: bool | None = None


class Environment(Model):
    data: dict[str, Any] | None = None
    """Any values, for function-environment-configs to merge."""
