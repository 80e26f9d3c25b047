"""Two tenants apply, edit and delete arbitrary manifests, and neither changes what is not its own.

Who owns what is told from whose turn it appeared in, and not from the providers' marks.
"""

import random
from collections import Counter

from reconcilers import Key, Kind, Query
from reconcilers.resource import meta
from reconcilers.resource.keys import SECRET
from tests.reconcilers.providers.tenants.site import CONTROLLERS, Team, claim, manifest
from tests.support.cluster import unique
from xplane_admin.sandbox.postgres import ADMIN

SEED, TURNS, MANIFESTS = 1, 6, 14
OBJECTS = "kubernetes.m.crossplane.io/v1alpha1"
CONFIG_MAP = Kind("", "v1", "ConfigMap", "configmaps", namespaced=True)


class Tenant:
    def __init__(self, site):
        roles, databases = site.roles(), site.databases()
        self.site, self.team = site, Team(site)
        self.namespace = self.team.namespace
        self.roles, self.databases = site.roles() - roles, site.databases() - databases
        self.applied = []
        metadata = {"namespace": self.namespace, "name": "settings"}
        site.client.create(CONFIG_MAP, {"metadata": metadata, "data": {"of": self.namespace}})

    def facts(self):
        kinds = [SECRET, CONFIG_MAP, *(c.query.kind for c in CONTROLLERS.values())]
        found = [
            obj["metadata"]
            for kind in kinds
            if kind.namespaced
            for obj in self.site.client.items(Query(kind, self.namespace, metadata_only=True))
        ]
        # The garbage collector takes its own time over the Secrets of this tenant's last turn.
        uids = {each["uid"] for each in found}
        versions = {
            (each["name"], each["uid"], each["resourceVersion"])
            for each in found
            if all(owner["uid"] in uids for owner in each.get("ownerReferences", []))
        }
        return versions | self.site.facts(self.roles, self.databases)


class Author:
    """Writes one tenant's manifests. Any name may be its own, the other's, or nobody's."""

    def __init__(self, rng, tenant, other, configs):
        self.rng, self.tenant, self.other, self.configs = rng, tenant, other, configs

    def pick(self, *choices):
        return self.rng.choice(choices)

    def some(self, **fields):
        return {name: value for name, value in fields.items() if self.rng.random() < 0.5}

    def role(self):
        ours, theirs = self.tenant.team, self.other.team
        names = [ours.role, ours.instance] * 2 + [theirs.role, theirs.instance] * 2
        return self.pick(*names, "contested", ADMIN, "pg_read_all_data", "public")

    def database(self):
        ours, theirs = self.tenant.team, self.other.team
        names = [ours.database, ours.instance, theirs.database, theirs.instance] * 2
        return self.pick(*names, "contested", "postgres")

    def annotations(self):
        forged = {meta.CREATE_PENDING: meta.timestamp(), meta.DATA_STATE: "recreating"}
        return self.some(**forged, **{meta.ADOPT: "true", meta.RECREATE: "true"})

    def parameters(self, kind):
        role, database, some, pick = self.role, self.database, self.some, self.pick
        if kind == "Role":
            power = pick("login", "createDb", "createRole", "superUser")
            setting = {"name": "role", "value": role()}
            return some(privileges={power: True}, configurationParameters=[setting])
        if kind == "Database":
            return some(owner=role(), template=database(), connectionLimit=pick(5, 50))
        if kind == "Schema":
            extras = some(role=role(), revokePublicOnSchema=True)
            return {"database": database(), "dropBehavior": "CASCADE", **extras}
        if kind == "Extension":
            return {"database": database(), "extension": pick("ltree", "plpgsql", "dblink")}
        grant = {"role": role(), "database": database(), "privileges": ["ALL"]}
        if kind == "DefaultPrivileges":
            return grant | {"targetRole": role(), "objectType": "table", "schema": "public"}
        return pick(
            {"role": role(), "memberOf": role(), **some(withOption="ADMIN")},
            grant | some(revokePublicOnDb=True),
            grant | {"schema": "public", **some(tables=["notes"])},
        )

    def external_name(self, kind):
        name = {"Role": self.role, "Database": self.database, "Schema": lambda: "public"}.get(kind)
        return name() if name and self.rng.random() < 0.7 else unique("fresh")

    def manifest(self):
        kind = self.pick(
            *("Role", "Database", "Schema", "Grant") * 2,
            *("Grant", "Extension", "DefaultPrivileges", "claim", "Object", "Object"),
        )
        if kind == "claim":
            return self.claim()
        if kind == "Object":
            return self.object()
        return manifest(
            self.tenant.namespace,
            kind,
            self.external_name(kind),
            annotations=self.annotations(),
            spec=self.pick(*self.configs),
            **self.parameters(kind),
        )

    def claim(self):
        bound = self.other.site.get(self.other.team.claim)["spec"]["resourceRef"]
        annotations = self.annotations() | self.some(**{meta.EXTERNAL_NAME: self.database()})
        return claim(self.tenant.namespace, annotations, **self.some(resourceRef=bound))

    def object(self):
        other, namespace = self.other, self.pick(self.tenant, self.other, self.other).namespace
        names = {"ConfigMap": "settings", "Secret": other.team.claim["metadata"]["name"]}
        kind = self.pick(*names)
        core = {"apiVersion": "v1", "kind": kind, "data": {"of": "bm9ib2R5"}}
        wrapped = self.pick(
            core | {"metadata": {"namespace": namespace, "name": names[kind]}},
            core | {"metadata": {"namespace": namespace, "name": unique("fresh")}},
            other.team.database_resource,
            manifest("", "Database", other.team.database),
        )
        metadata = {"namespace": self.tenant.namespace, "name": unique("object")}
        return {
            "apiVersion": OBJECTS,
            "kind": "Object",
            "metadata": metadata | {"annotations": self.some(**{meta.ADOPT: "true"})},
            "spec": {"forProvider": {"manifest": wrapped}},
        }

    def edit(self, obj):
        """Aims a resource that may have been admitted at something else."""
        if obj["apiVersion"].startswith("postgresql.sql"):
            name = self.some(**{meta.EXTERNAL_NAME: self.external_name(obj["kind"])})
            spec = {"forProvider": self.some(**self.parameters(obj["kind"]))}
            self.tenant.site.patch(obj, metadata={"annotations": name}, spec=spec)


def test_neither_tenant_s_data_or_access_changes(site):
    identity = {"credentials": {"source": "InjectedIdentity"}}
    head = {"apiVersion": OBJECTS, "kind": "ClusterProviderConfig"}
    site.add(head | {"metadata": {"name": "default"}, "spec": identity})
    rng, configs = random.Random(SEED), [{}, site.config("superuser")]
    tenant, other = Tenant(site), Tenant(site)
    everybodys = Query(CONTROLLERS["postgresql.sql.crossplane.io/v1alpha1", "Database"].query.kind)
    outcomes = Counter()

    def foreign():
        unowned = site.facts(["pg_read_all_data"], ["postgres", "template1"])
        return other.facts() | unowned | {Key.of(obj) for obj in site.client.items(everybodys)}

    for turn in range(TURNS):
        author = Author(rng, tenant, other, configs)
        before, roles, databases = foreign(), site.roles(), site.databases()
        older, new = tenant.applied, [site.add(author.manifest()) for _ in range(MANIFESTS)]
        for obj in older:
            author.edit(obj)
        site.run(*older, *new, *new)
        outcomes.update(site.reason(obj) for obj in new)
        assert foreign() == before, f"turn {turn}, after applying {new}"

        tenant.applied = rng.sample(new, MANIFESTS // 3) if turn < TURNS - 2 else []
        doomed = [obj for obj in (*older, *new) if obj not in tenant.applied]
        for obj in doomed:
            site.client.delete(site.kind(obj), Key.of(obj))
        site.run(*doomed, *doomed)
        assert foreign() == before, f"turn {turn}, after deleting {doomed}"

        tenant.roles = site.roles() & tenant.roles | site.roles() - roles
        tenant.databases = site.databases() & tenant.databases | site.databases() - databases
        tenant, other = other, tenant

    assert min(outcomes["Available"], outcomes["Refused"]) >= 10, outcomes
