"""The ValidatingAdmissionPolicy that refuses to delete a marked object."""

from reconcilers.composition.usages import kinds, marks
from reconcilers.kube.client import Client, path
from reconcilers.kube.errors import ApiError
from reconcilers.resource import meta
from reconcilers.resource.keys import CRD, Key, Kind, Object
from reconcilers.resource.rbac import Rule

NAME = "usages.xplane-admin.dev"
_GROUP = "admissionregistration.k8s.io"
POLICY = Kind(_GROUP, "v1", "ValidatingAdmissionPolicy", "validatingadmissionpolicies")
BINDING = Kind(
    _GROUP, "v1", "ValidatingAdmissionPolicyBinding", "validatingadmissionpolicybindings"
)

RULES = (
    # Unlike a plain create, one by server-side apply can be limited to a name.
    Rule(_GROUP, [POLICY.plural, BINDING.plural], ["create", "patch"], [NAME]),
    Rule(CRD.group, [CRD.plural], ["get"], [kinds.USAGE.name]),
)

_ANNOTATION = "oldObject.metadata.?annotations[?'{}'].orValue('{}')"
_SPECS: dict[Kind, Object] = {
    POLICY: {
        "failurePolicy": "Fail",
        "matchConstraints": {
            "objectSelector": {"matchLabels": {marks.IN_USE: "true"}},
            "resourceRules": [
                {
                    "operations": ["DELETE"],
                    "apiGroups": ["*"],
                    "apiVersions": ["*"],
                    "resources": ["*"],
                }
            ],
        },
        "validations": [
            {
                "expression": (
                    f"!{_ANNOTATION.format(marks.SEAL, '')}.startsWith(oldObject.metadata.uid)"
                ),
                "messageExpression": _ANNOTATION.format(marks.REFUSAL, ""),
                "message": f"{marks.PREFIX} a Usage.",
                "reason": "Forbidden",
            }
        ],
    },
    BINDING: {"policyName": NAME, "validationActions": ["Deny"]},
}


def install(client: Client) -> None:
    """Applies the policy. The Usage CRD owns it, so uninstalling leaves nothing undeletable."""
    owner = meta.reference_to(client.get(CRD, Key("", kinds.USAGE.name)))
    metadata = {"name": NAME, "labels": {meta.MANAGED_BY: meta.MANAGER}, "ownerReferences": [owner]}
    for kind, spec in _SPECS.items():
        typed = {"apiVersion": kind.api_version, "kind": kind.kind}
        client.apply(kind, typed | {"metadata": metadata, "spec": spec})


def protects(client: Client, kind: Kind, key: Key) -> bool:
    """Whether the policy refuses a dry-run delete. A new policy takes a moment to load."""
    try:
        client.request("DELETE", path(kind, key), query={"dryRun": "All"})
    except ApiError as error:
        if NAME not in str(error):
            raise
        return True
    return False
