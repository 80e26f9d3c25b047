"""The fixed kinds, labels and annotations of composition."""

from reconcilers.resource.keys import Kind

GROUP = "apiextensions.crossplane.io"

XRD = Kind(GROUP, "v1", "CompositeResourceDefinition", "compositeresourcedefinitions")
COMPOSITION = Kind(GROUP, "v1", "Composition", "compositions")
REVISION = Kind(GROUP, "v1", "CompositionRevision", "compositionrevisions")
ENVIRONMENT_CONFIG = Kind(GROUP, "v1beta1", "EnvironmentConfig", "environmentconfigs")
FUNCTION = Kind("pkg.crossplane.io", "v1", "Function", "functions")

RESOURCE_NAME = "crossplane.io/composition-resource-name"
"""The annotation that pairs a composed resource with its name in the Composition."""
CLAIM_NAME = "crossplane.io/claim-name"
CLAIM_NAMESPACE = "crossplane.io/claim-namespace"
COMPOSITION_NAME = "crossplane.io/composition-name"
COMPOSITION_HASH = "crossplane.io/composition-hash"

AGGREGATE = "rbac.crossplane.io/aggregate-to-crossplane"
"""The label on a ClusterRole that says what may be defined and composed."""
