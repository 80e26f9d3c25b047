"""What may be kept of a message about a Secret that is wrapped in another object.

A webhook can quote a value in any words, and a condition or event can outlast the value that it
quotes. There is then nothing to search for, so only wording that is known to be safe is kept.
"""

import re

from reconcilers.resource.keys import Object
from xplane_admin.analysis import fields

MANIFESTS = ("status.atProvider.manifest", "spec.forProvider.manifest")

_NAME = r'"[\w.:@/-]{0,253}"'
_PHRASES = (
    # These steps send no value and are told none, so all that follows is kept.
    r"\A(?:connect failed|(?:observe failed: )?cannot (?:get object|get provider config"
    r"|resolve (?:resource )?references|(?:get|track) (?:referenced )?(?:Cluster)?ProviderConfig"
    r"|build kube|create new Kubernetes client))\b(?s:.*)",
    # Crossplane and the provider.
    r"(?:observe|create|update|delete) failed",
    r"cannot (?:get|create|apply|patch|update|delete|dry run)(?: object| SSA)?",
    r"Successfully (?:requested (?:creation|update|deletion) of|deleted) external resource",
    r"Waiting for external resource existence to be confirmed",
    r"Reconciliation is paused(?: via the pause annotation)?",
    r"cannot determine creation result - remove the \S+ annotation if it is safe to proceed",
    # The API server.
    rf"(?:Secret|secrets|namespaces) {_NAME} (?:is invalid|is forbidden|not found|already exists)",
    rf'User {_NAME} cannot \w+ resource "secrets" in API group ""(?: in the namespace {_NAME})?',
    r"unable to create new content in namespace [\w-]+ because it is being terminated",
    r"exceeded quota",
    r"the object has been modified",
    r"Apply failed with \d+ conflicts?",
    r"(?:data|stringData|metadata\.\w+|type)(?:\[[\w.-]{1,253}\])?"
    r"(?=: (?:\w+ value|Forbidden|Too long))",
    r"(?:Invalid|Unsupported|Duplicate|Required) value|Forbidden|Too long|Unauthorized",
    r"field is immutable|illegal base64 data|cannot convert \w+ to string",
    r"the server has asked for the client to provide credentials",
    rf"admission webhook {_NAME} denied the request|failed calling webhook {_NAME}",
    r"ValidatingAdmissionPolicy '[\w.-]{1,253}'",
    # The way there.
    r"dial tcp|connection refused|no such host|i/o timeout|context deadline exceeded",
)
_SAFE = re.compile(rf"(?<!\w)({'|'.join(_PHRASES)})(?!\w)")
_SEPARATORS = ": "


def holds_secret(obj: Object) -> bool:
    return any(fields.text(obj, f"{path}.kind") == "Secret" for path in MANIFESTS)


def known_wording(message: str, mask: str) -> str:
    """The message, with `mask` for each stretch that is not a known phrase."""
    parts = _SAFE.split(message)
    for index in range(0, len(parts), 2):
        if unknown := parts[index].strip(_SEPARATORS):
            parts[index] = parts[index].replace(unknown, mask, 1)
    return "".join(parts)
