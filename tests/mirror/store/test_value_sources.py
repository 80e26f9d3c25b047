"""The ConfigMaps and Secrets that a managed resource, such as a Helm Release, takes values from."""

from tests.analysis import schemas
from tests.mirror import rows
from xplane_admin.analysis.references.absence import KindCoverage, why_absent
from xplane_admin.mirror.models import Edge


def edges(mirror, obj):
    found = Edge.objects.filter(source_id=mirror.id(obj), target_group="")
    return set(found.values_list("type", "target_kind", "target_namespace", "target_name"))


def test_a_release_has_an_edge_to_each_source_of_its_values(db):
    key = schemas.mapping("name", "namespace", "key", "optional")
    source = schemas.mapping(configMapKeyRef=key, secretKeyRef=key)
    properties = {
        "patchesFrom": schemas.listed(source),
        "valuesFrom": schemas.listed(source),
        "set": schemas.listed(schemas.mapping("name", valueFrom=source)),
    }
    mirror = rows.Mirror(crds=[schemas.managed("Release", properties, namespaced=True)])
    wanted = {
        "patchesFrom": [{"configMapKeyRef": {"name": "patches", "namespace": "shared"}}],
        "valuesFrom": [{"configMapKeyRef": {"name": "values"}}, {"secretKeyRef": {"name": "tls"}}],
        "set": [{"name": "db", "valueFrom": {"secretKeyRef": {"name": "db", "key": "url"}}}],
    }
    release = rows.make("Release", "web", "shop", rows.READY, forProvider=wanted)
    mirror.put(release)
    assert edges(mirror, release) == {
        ("config_map", "ConfigMap", "shared", "patches"),
        ("config_map", "ConfigMap", "shop", "values"),
        ("secret", "Secret", "shop", "tls"),
        ("secret", "Secret", "shop", "db"),
    }
    assert {key.name for key in mirror.ingest.wanted["", "ConfigMap"]} == {"patches", "values"}


def test_a_reference_to_a_clouds_own_secret_store_is_no_edge(db):
    properties = {"env": schemas.mapping(secretKeyRef=schemas.mapping("name", "key"))}
    mirror = rows.Mirror(crds=[schemas.managed("Service", properties, namespaced=True)])
    wanted = {"env": {"secretKeyRef": {"name": "api", "key": "latest"}}}
    service = rows.make("Service", "web", "shop", rows.READY, forProvider=wanted)
    mirror.put(service)
    assert edges(mirror, service) == set()


def test_a_config_map_that_is_never_fetched_is_not_checked_and_not_missing():
    fetched_on_demand = KindCoverage(complete=True, foreign=True)
    assert why_absent("config_map", fetched_on_demand, source_deleting=False) == "missing"
    assert why_absent("reference", fetched_on_demand, source_deleting=False) == "not_checked"
