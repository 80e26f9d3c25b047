"""What to apply first in a cluster that has no claims."""

from xplane_admin.access import visibility
from xplane_admin.access.rights import Visitor

_FIRST_CLAIM = """\
kubectl apply -f - <<EOF
apiVersion: database.crossplane.io/v1alpha1
kind: PostgreSQLInstance
metadata:
  name: my-database
spec:
  writeConnectionSecretToRef:
    name: my-database
EOF"""


def command(user: Visitor) -> str:
    """A claim that our own controllers would bind, or else a way to list the kinds of claim."""
    if visibility.kinds(user).filter(kind="PostgreSQLInstance", ours=True).exists():
        return _FIRST_CLAIM
    return "kubectl api-resources --categories=claim"
