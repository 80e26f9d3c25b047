"""The demo's own Composition, on the running control plane."""

import copy
from importlib import resources

import psycopg
import pytest
import yaml

from reconcilers import Key
from reconcilers.managed import secrets
from reconcilers.resource import meta
from reconcilers.resource.keys import SECRET
from tests.support import eventually
from tests.support.cluster import unique
from xplane_admin.control import samples
from xplane_admin.sandbox.ports import HOST
from xplane_admin.sandbox.postgres import ADMIN

TEXT = resources.files(samples.__package__).joinpath("manifests/application.yaml").read_text()
XRD, FUNCTION, CONFIG, COMPOSITION = yaml.safe_load_all(TEXT)
ENTRY = "crossplane.io/composition-resource-name"


def settings(composition):
    return composition["spec"]["pipeline"][0]["input"]


def first_release():
    """The definition and the Composition, without the names in the status."""
    xrd, composition = copy.deepcopy([XRD, COMPOSITION])
    status = xrd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["status"]
    del status["properties"]["resourceNames"], settings(composition)["environment"]
    for entry in settings(composition)["resources"]:
        entry["patches"] = [p for p in entry["patches"] if "resourceNames" not in str(p)]
    return xrd, composition


@pytest.fixture
def set_up(plane, managed_postgres):
    """What the demo does at each start."""
    login = {"username": ADMIN, "password": managed_postgres.password(ADMIN)}
    address = {"host": HOST, "port": managed_postgres.port}
    return lambda: samples.set_up(plane.client, samples.APPLICATION_NEEDS, **login, **address)


def test_an_application_keeps_its_data_through_an_upgrade_and_renamed_entries(plane, set_up):
    set_up()
    xrd, composition = first_release()
    plane.define(xrd)
    for obj in (FUNCTION, CONFIG, composition):
        plane.apply(obj)
    key = Key(plane.cluster.namespace(), unique("app"))
    claim = {
        "apiVersion": "demo.xplane-admin.dev/v1alpha1",
        "kind": "Application",
        "metadata": key._asdict(),
        "spec": {"writeConnectionSecretToRef": {"name": key.name}},
    }
    plane.apply(claim)
    reference = plane.until(claim, "Ready")["spec"]["resourceRef"]

    def run(statement):
        found = secrets.decode(plane.client.get(SECRET, key))
        url = "postgresql://{username}:{password}@{endpoint}:{port}/{database}".format(**found)
        with psycopg.connect(url) as session:
            return session.execute(statement).rowcount

    def as_object(reference):
        return reference | {"metadata": {"name": reference["name"]}}

    def children():
        references = plane.find(as_object(reference))["spec"]["resourceRefs"]
        found = filter(None, (plane.find(as_object(each)) for each in references))
        return {meta.annotations(obj)[ENTRY]: obj["metadata"]["uid"] for obj in found}

    run("CREATE TABLE notes AS SELECT 'precious'")
    before = children()
    set_up()
    eventually(lambda: len(plane.find(claim)["status"].get("resourceNames", ())) == len(before))

    for suffix in ("-renamed", ""):
        edited = copy.deepcopy(COMPOSITION)
        for entry in settings(edited)["resources"]:
            entry["name"] += suffix
        plane.patch(COMPOSITION, {"spec": edited["spec"]})
        wanted = {name + suffix: uid for name, uid in before.items()}
        eventually(lambda wanted=wanted: children().keys() == wanted.keys())
        assert children() == wanted
        plane.until(as_object(reference), "Ready")
        plane.until(claim, "Ready")
        assert run("TABLE notes") == 1

    # Its namespace may use what the claim made.
    schema = {
        "apiVersion": "postgresql.sql.m.crossplane.io/v1alpha1",
        "kind": "Schema",
        "metadata": {"namespace": key.namespace, "name": "reports"},
        "spec": {"forProvider": {"database": plane.find(claim)["status"]["database"]}},
    }
    plane.until(plane.apply(schema), "Ready")
