"""The shipped configs on a server of their own, with the controllers run a pass at a time."""

import math
from contextlib import contextmanager

import psycopg
from psycopg.sql import SQL, Identifier

from reconcilers import Key
from reconcilers.kube.events import Recorder
from reconcilers.managed import secrets
from reconcilers.resource import conditions, meta
from reconcilers.resource.keys import SECRET
from reconcilers.runtime import plugins
from reconcilers.runtime.controller import ReconcileContext
from tests.support.cluster import unique
from xplane_admin.sandbox.postgres import SUPERUSER

LOADED = plugins.load(["postgres", "sql", "kubernetes"])
CONTROLLERS = {(c.query.kind.api_version, c.query.kind.kind): c for c in LOADED.controllers}
NAMESPACED = "postgresql.sql.m.crossplane.io/v1alpha1"
CLUSTER = "postgresql.sql.crossplane.io/v1alpha1"
ADOPT = {meta.ADOPT: "true"}
LOGIN = {"login": True}


def manifest(namespace, kind, name=None, /, *, annotations=(), spec=(), **for_provider):
    """One of the sql kinds, cluster-scoped without a namespace. `name` is its external name."""
    annotations = dict(annotations) | ({meta.EXTERNAL_NAME: name} if name else {})
    metadata = {"name": unique(kind.lower()), "annotations": annotations}
    spec = {"forProvider": for_provider, **dict(spec)}
    if kind == "Role":
        secret = {} if namespace else {"namespace": "xplane-system"}
        spec["writeConnectionSecretToRef"] = {"name": metadata["name"], **secret}
    return {
        "apiVersion": NAMESPACED if namespace else CLUSTER,
        "kind": kind,
        "metadata": metadata | ({"namespace": namespace} if namespace else {}),
        "spec": spec,
    }


def claim(namespace, annotations=(), **spec):
    name = unique("claim")
    return {
        "apiVersion": "database.crossplane.io/v1alpha1",
        "kind": "PostgreSQLInstance",
        "metadata": {"namespace": namespace, "name": name, "annotations": dict(annotations)},
        "spec": {"writeConnectionSecretToRef": {"name": name}, **spec},
    }


class Site:
    """Objects are passed around as the manifests that made them."""

    def __init__(self, cluster, server):
        self.cluster = cluster
        self.client = cluster.client
        self.server = server

    def add(self, obj):
        self.client.create(self.kind(obj), obj, strict=True)
        return obj

    def get(self, obj):
        return self.client.find(self.kind(obj), Key.of(obj))

    def patch(self, obj, **patch):
        self.client.patch(self.kind(obj), Key.of(obj), patch)

    def annotate(self, obj, annotations):
        self.patch(obj, metadata={"annotations": annotations})

    def kind(self, obj):
        controller = CONTROLLERS.get((obj["apiVersion"], obj["kind"]))
        return controller.query.kind if controller else self.cluster.kind_of(obj)

    def run(self, *objects):
        """One pass over each, and over the resource behind a claim."""
        for obj in objects:
            behind = self.instance(obj)
            controller = CONTROLLERS[obj["apiVersion"], obj["kind"]]
            events = Recorder(self.client, controller.name)
            controller.reconcile(
                ReconcileContext(Key.of(obj), self.client, events, lambda: math.inf)
            )
            if behind:
                self.run(behind)

    def instance(self, obj):
        found = obj["kind"] == "PostgreSQLInstance" and self.get(obj)
        reference = found and found["spec"].get("resourceRef")
        return reference and {**reference, "metadata": {"name": reference["name"]}}

    def until(self, is_done, *objects):
        for _ in range(8):
            self.run(*objects)
            if not (objects := [obj for obj in objects if not is_done(obj)]):
                return
        raise AssertionError([self.get(obj).get("status") for obj in objects])

    def is_ready(self, obj):
        found = self.get(obj)
        is_behind = conditions.find(found, "UpToDate").get("status") == "False"
        return not is_behind and all(conditions.is_true(found, c) for c in ("Ready", "Synced"))

    def settle(self, *objects):
        self.until(self.is_ready, *objects)

    def make(self, obj):
        self.settle(self.add(obj))
        return obj

    def failure(self, obj):
        """Why it fails, after enough passes to have done harm."""
        self.run(obj, obj)
        synced = conditions.find(self.get(obj), "Synced")
        assert synced["status"] == "False", self.get(obj)["status"]
        return synced["message"]

    def reason(self, obj):
        return conditions.find(self.get(obj), "Ready").get("reason")

    def delete(self, *objects):
        for obj in objects:
            self.client.delete(self.kind(obj), Key.of(obj))
        self.until(lambda obj: self.get(obj) is None, *objects)

    def config(self, secret="postgres-admin", **spec):
        """Another ClusterProviderConfig. Returns the part of a spec that names it."""
        reference = {"namespace": "xplane-system", "name": secret}
        source = {"source": "PostgreSQLConnectionSecret", "connectionSecretRef": reference}
        named = {"kind": "ClusterProviderConfig", "name": unique("config")}
        head = {"apiVersion": NAMESPACED, "kind": named["kind"]}
        metadata = {"name": named["name"]}
        self.add(head | {"metadata": metadata, "spec": {"credentials": source, **spec}})
        return {"providerConfigRef": named}

    def secret(self, obj):
        return secrets.decode(self.client.get(SECRET, secrets.key_of(self.get(obj))))

    def sql(self, statement, *names, database="postgres"):
        """As the superuser. Returns the rows."""
        with psycopg.connect(self.server.url(SUPERUSER, database), autocommit=True) as session:
            answer = session.execute(SQL(statement).format(*map(Identifier, names)))
            return answer.fetchall() if answer.description else None

    @contextmanager
    def signed_in(self, obj, database):
        """With the Secret of a Role or a claim."""
        url = "postgresql://{username}:{password}@{endpoint}:{port}".format(**self.secret(obj))
        with psycopg.connect(url, dbname=database, autocommit=True) as session:
            yield session

    def fill(self, obj, database):
        with self.signed_in(obj, database) as session:
            session.execute("CREATE TABLE notes AS SELECT 'precious' AS note")

    def has_data(self, obj, database):
        with self.signed_in(obj, database) as session:
            return session.execute("TABLE notes").fetchall() == [("precious",)]

    def databases(self):
        return {name for [name] in self.sql("SELECT datname FROM pg_database")}

    def roles(self):
        return {name for [name] in self.sql("SELECT rolname FROM pg_roles")}

    def facts(self, roles=(), databases=()):
        """All that the catalogs say of these roles and databases, and of who may use them."""
        with self.server.connect() as session:
            found = session.execute(_SERVER, {"r": [*roles], "d": [*databases]}).fetchall()
        for database in sorted(self.databases() & {*databases} - {"template0"}):
            found += [(database, *row) for row in self.sql(_DATABASE, database=database)]
        return set(found)


class Team:
    """A namespace with a table in a claim's database, and one in a Database that a Role owns."""

    def __init__(self, site):
        self.site = site
        self.namespace = site.cluster.namespace()
        self.claim = site.make(claim(self.namespace))
        self.instance = site.secret(self.claim)["database"]
        self.role, self.database = unique("owner"), unique("data")
        self.role_resource = self.make("Role", self.role, privileges=LOGIN)
        self.database_resource = self.make("Database", self.database, owner=self.role)
        site.fill(self.claim, self.instance)
        site.fill(self.role_resource, self.database)

    def add(self, *arguments, **options):
        return self.site.add(manifest(self.namespace, *arguments, **options))

    def make(self, *arguments, **options):
        return self.site.make(manifest(self.namespace, *arguments, **options))

    def facts(self):
        return self.site.facts([self.instance, self.role], [self.instance, self.database])


# The provider's user joins a role when it first acts for it, which gives no tenant anything.
_SERVER = """
    SELECT (role, shobj_description(oid, 'pg_authid'))::text FROM pg_authid AS role
    WHERE rolname = ANY(%(r)s)
    UNION SELECT (roleid::regrole, member::regrole, admin_option)::text FROM pg_auth_members
    WHERE ARRAY[pg_get_userbyid(roleid), pg_get_userbyid(member)] && %(r)s
      AND pg_get_userbyid(member) <> 'xplane_provider'
    UNION SELECT setting::text FROM pg_db_role_setting AS setting
    WHERE pg_get_userbyid(setrole) = ANY(%(r)s)
    UNION SELECT (dbid, classid, objid, refobjid::regrole, deptype)::text FROM pg_shdepend
    WHERE pg_get_userbyid(refobjid) = ANY(%(r)s)
    UNION SELECT (oid, datname, datdba::regrole, datacl, datallowconn, datconnlimit, datistemplate,
                  shobj_description(oid, 'pg_database'))::text
    FROM pg_database WHERE datname = ANY(%(d)s)
"""
_DATABASE = """
    SELECT (nspname, nspowner::regrole, nspacl)::text FROM pg_namespace
    UNION SELECT (oid, relname, relowner::regrole, relacl)::text FROM pg_class WHERE oid > 16383
    UNION SELECT (extname, extversion, extnamespace)::text FROM pg_extension
    UNION SELECT defaults::text FROM pg_default_acl AS defaults
"""
