"""Writes the present groups and grants as an access file."""

import itertools
from typing import Any

from django.db import transaction

from reconcilers.resource import dumping
from xplane_admin.access import queries, services
from xplane_admin.access.file.applying import key_of, own_members
from xplane_admin.access.file.reading import ALL
from xplane_admin.access.models import Grant


@transaction.atomic
def export() -> str:
    services.lock()
    keys = sorted(map(key_of, Grant.objects.select_related("user", "group")))
    grants = [
        ({"user": user} if user else {"group": group})
        | {"role": role, "clusters": [cluster] if cluster else ALL}
        | {"namespaces": [key.namespace for key in same] if in_namespaces else ALL}
        for (user, group, role, cluster, in_namespaces), same in itertools.groupby(
            keys, lambda key: (key.user, key.group, key.role, key.cluster, bool(key.namespace))
        )
    ]
    holders = {key.group for key in keys}
    groups: list[dict[str, Any]] = []
    for row in queries.groups():
        members, sign_on = sorted(map(str, own_members(row))), queries.is_from_provider(row)
        # A sign-in makes a group for each of the provider's, and most are never used.
        if members or not sign_on or row.name in holders or hasattr(row, "declared"):
            groups.append({"name": row.name, "members": members, "signOn": sign_on})
    return dumping.dump_all([{"groups": groups, "grants": grants}]) + "...\n"
