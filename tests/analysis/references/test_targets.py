"""Which kind a reference between managed resources is given."""

import pytest

from tests.analysis.schemas import listed, managed, mapping, reference
from tests.mirror import rows
from xplane_admin.analysis.kinds import kind_info, overrides
from xplane_admin.analysis.kinds.classify import classify
from xplane_admin.analysis.references import edges

CLOUD = "cloud.example.org"
NET, SQL, IAM = (f"{service}.{CLOUD}" for service in ("net", "sql", "iam"))
OTHERS = [
    rows.crd("ProviderConfig", "status.users", group=CLOUD),
    *(managed(kind, group=NET) for kind in ("Subnet", "SecurityGroup", "NATGateway", "VPNGateway")),
    *(managed(kind, group=IAM) for kind in ("Group", "IAMRole", "Policy", "Cluster")),
    *(managed(kind, group=SQL) for kind in ("Cluster", "Replica")),
    managed("Vault", group="keys.elsewhere.example.org"),
]


def info_of(crd, *entries):
    catalog = kind_info.catalog(map(classify, [crd, *OTHERS]), overrides.parse(entries))
    return catalog[crd["spec"]["group"], crd["spec"]["names"]["kind"]]


def read(info, namespace="", **spec):
    found = edges.references(rows.make("Thing", "t", namespace, **spec), info)
    return [one for one in found if one.type != "provider_config"]


@pytest.mark.parametrize(
    ("stem", "description", "method", "targets"),
    [
        ("x", "Reference to a Subnet in net\nto populate x.", "description", [(NET, "Subnet")]),
        ("x", "References to Key in kms to populate x.", "description", [(f"kms.{CLOUD}", "Key")]),
        ("x", "Reference to a Folder in cloud to populate x.", "description", [(CLOUD, "Folder")]),
        ("x", "Reference to a User to populate x.", "description", [(SQL, "User")]),
        ("x", "Reference to a Subnet to populate x.", "description", [(NET, "Subnet")]),
        ("x", "XRef lists the Policies to attach.", "prose", [(IAM, "Policy")]),
        ("x", "XRef is a Security Group.", "prose", [(NET, "SecurityGroup")]),
        ("x", "XRef puts this Replica in a Subnet.", "prose", [(NET, "Subnet")]),
        ("x", "XRef sets the Group field from a Cluster.", "prose", [(SQL, "Cluster")]),
        ("subnetIds", "", "stem", [(NET, "Subnet")]),
        ("roleArn", "", "stem", [(IAM, "IAMRole")]),
        ("vpcSecurityGroupId", "", "stem", [(NET, "SecurityGroup")]),
        ("gatewayId", "", "stem", [(NET, "NATGateway"), (NET, "VPNGateway")]),
        ("net", "", "name", []),
        ("vault", "VaultRef is another provider's Vault.", "name", []),
    ],
)
def test_a_reference_gets_its_kind_from_the_best_sign(stem, description, method, targets):
    [field, _] = info_of(managed("Thing", group=SQL, **{stem: description})).reference_fields
    assert (field.inferred, list(field.kinds)) == (method, targets)


def test_references_are_found_in_lists_and_under_stems_that_differ():
    described = "References to Subnet in net to populate subnetIds."
    rule = mapping(
        "subnetIds",
        subnetIdRefs=listed(mapping("name", description=described)),
        subnetIdSelector=mapping("matchControllerRef"),
    )
    info = info_of(managed("Thing", {"rules": listed(rule)}, group=SQL))
    selector = {"subnetIdSelector": {"matchLabels": {"tier": "db"}}}
    rules = [
        {"subnetIdRefs": [{"name": "a"}, {"name": "b"}], **selector},
        {"subnetIds": ["given"], **selector},
        selector,
    ]
    found = read(info, forProvider={"rules": rules}, initProvider={"rules": rules[:1]})
    assert [(one.type, str(one.target), one.field) for one in found] == [
        ("reference", "Subnet a", "spec.forProvider.rules[0].subnetIdRefs[0]"),
        ("reference", "Subnet b", "spec.forProvider.rules[0].subnetIdRefs[1]"),
        ("selects", "Subnet tier=db", "spec.forProvider.rules[2].subnetIdSelector"),
    ]


def test_a_providers_own_data_is_no_reference_and_a_secret_is_a_secret():
    properties = {
        "imageRef": mapping("name"),
        "imageSelector": mapping("matchLabels"),
        "configMapRef": mapping("name", "namespace", "key"),
        "passwordSecretRef": mapping("name", "namespace", "key"),
        **reference("vaultSecret", "Reference to a Secret in vault to populate vaultSecret."),
    }
    values = {name: {"name": name, "namespace": "a"} for name in properties if "Ref" in name}
    found = read(info_of(managed("Thing", properties, group=SQL)), forProvider=values)
    assert [(one.type, one.target[:4]) for one in found] == [
        ("reference", (f"vault.{CLOUD}", "Secret", "", "vaultSecretRef")),
        ("secret", ("", "Secret", "a", "passwordSecretRef")),
    ]


@pytest.mark.parametrize(("ref", "namespace"), [({}, "own"), ({"namespace": "other"}, "other")])
def test_a_namespaced_reference_stays_at_home_unless_it_says_otherwise(ref, namespace):
    described = "Reference to a Subnet in net to populate x."
    info = info_of(managed("Thing", group="sql.cloud.m.example.org", namespaced=True, x=described))
    [found] = read(info, "own", forProvider={"xRef": {"name": "a", **ref}})
    assert found.target[:4] == ("net.cloud.m.example.org", "Subnet", namespace, "a")


@pytest.mark.parametrize("odd", [None, 7, "x", [[]], [None], {"name": 7}, {"name": ""}])
def test_a_reference_of_the_wrong_type_reads_as_unset(odd):
    info = info_of(managed("Thing", group=SQL, subnet=""))
    assert read(info, forProvider={"subnetRef": odd}, initProvider=odd) == []


def test_an_operator_can_correct_a_kind_and_add_a_field():
    info = info_of(
        managed("Thing", group=SQL, subnet=""),
        f" Thing.{SQL}:spec.forProvider.subnetRef=Group.{IAM}",
        f"Thing.{SQL}:spec.forProvider.hops[0].nextRef=NATGateway.{NET}",
        f"Absent.{SQL}:spec.forProvider.xRef=Group.{IAM}",
    )
    parameters = {"subnetRef": {"name": "a"}, "hops": [{}, {"nextRef": {"name": "b"}}]}
    assert [(str(one.target), one.inferred) for one in read(info, forProvider=parameters)] == [
        ("Group a", "override"),
        ("NATGateway b", "override"),
    ]


def test_a_malformed_override_is_named():
    with pytest.raises(ValueError, match="'Route:gatewayId=Gateway' is not KIND"):
        overrides.parse(["Route:gatewayId=Gateway"])


def test_a_new_kind_makes_only_those_that_may_refer_to_it_be_read_again():
    described = classify(managed("A", group=SQL, x="Reference to a Disk in sql to populate x."))
    guessed, disk = classify(managed("B", group=SQL, disk="")), classify(managed("Disk", group=SQL))
    before, after = (
        kind_info.catalog([described, guessed]),
        kind_info.catalog([described, guessed, disk]),
    )
    assert before[described.key].digest == after[described.key].digest
    assert before[guessed.key].digest != after[guessed.key].digest
