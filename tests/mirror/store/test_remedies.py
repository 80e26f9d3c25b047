"""Causes whose remedy a person acts on, where the wrong one would waste time or lose data."""

import pytest

from reconcilers.resource import meta
from tests.mirror import rows
from tests.mirror.rows import READY, SYNCED, bind, compose, condition, failing

EARLY, FAILED, LATE = (f"2026-01-0{day}T00:00:00Z" for day in (1, 2, 3))


@pytest.fixture
def mirror(db):
    mirror = rows.Mirror()
    mirror.put(rows.make("ProviderConfig", "default"))
    return mirror


def tree(*leaves):
    claim, composite = bind(rows.app_claim("shop"), rows.composite("shop-1"))
    return claim, *compose(composite, *leaves)


def test_lost_data_is_to_be_restored_or_confirmed(mirror):
    gone = [
        condition(type, "False", "ExternalResourceMissing", "x") for type in ("Ready", "Synced")
    ]
    claim, *below = tree(rows.bucket("b", gone))
    mirror.put(claim, *below)
    row = mirror.row(claim)
    assert (row.tree_health, row.cause["code"]) == ("failing", "external_missing")
    assert row.cause["remedy"].startswith("Restore it")
    assert meta.RECREATE in row.cause["remedy"]
    assert '"Create it again"' in row.cause["remedy"]


def test_a_resource_that_only_observes_is_not_offered_a_new_create(mirror):
    bucket = rows.bucket("b", failing("observe failed: external resource does not exist"))
    mirror.put(bucket)
    cause = mirror.row(bucket).cause
    assert cause["code"] == "external_missing"
    assert meta.EXTERNAL_NAME in cause["remedy"]
    assert meta.RECREATE not in cause["remedy"]


def test_an_adoption_that_finds_nothing_points_at_the_external_name(mirror):
    bucket = rows.bucket("b", [condition("Synced", "False", "NothingToAdopt", "no such bucket")])
    mirror.put(bucket)
    cause = mirror.row(bucket).cause
    assert cause["code"] == "nothing_to_adopt"
    assert meta.EXTERNAL_NAME in cause["remedy"]


def synced(status, message, at):
    return condition("Synced", status, "ReconcileError" if message else "", message, at)


@pytest.mark.parametrize(
    ("said", "health", "code"),
    [
        (synced("True", "", EARLY), "progressing", "nothing_to_adopt"),
        (synced("False", "cannot determine creation result", LATE), "failing", "nothing_to_adopt"),
        (synced("False", "connect failed: refused", LATE), "failing", "cannot_connect"),
        (synced("True", "", LATE), "healthy", None),
    ],
)
def test_an_adoption_is_not_healthy_until_its_provider_finds_something(mirror, said, health, code):
    bucket = rows.bucket("b", [READY[0], said])
    bucket["metadata"]["labels"] = {"xplane-admin.dev/adopting": "true"}
    bucket["metadata"]["annotations"] = {"xplane-admin.dev/interrupted-create": FAILED}
    mirror.put(bucket)
    row = mirror.row(bucket)
    assert (row.health, row.cause and row.cause["code"]) == (health, code)


def test_a_claim_whose_edit_has_no_effect_stays_healthy(mirror):
    ignored = condition("UpToDate", "False", "ChangeHasNoEffect", "It keeps the policy Delete.")
    claim, server = bind(rows.claim("orders", conditions=[*READY, ignored]), rows.managed("a"))
    mirror.put(claim, server)
    assert (mirror.row(claim).tree_health, mirror.row(claim).cause) == ("healthy", None)


@pytest.mark.parametrize(
    ("detail", "keeps_data"),
    [("owner of database shop", True), ("3 objects in database shop", True), ("", False)],
)
def test_a_role_that_a_kept_database_holds_is_to_be_orphaned(mirror, detail, keeps_data):
    refusal = f'role "shop" cannot be dropped because some objects depend on it\nDETAIL:  {detail}'
    said = failing(f"delete failed: {refusal if detail else 'timeout'}")
    role = rows.make("Role", "shop", "", said, forProvider={})
    role["metadata"]["deletionTimestamp"] = EARLY
    mirror.put(rows.crd("Role", categories=["managed"]), role)
    cause = mirror.row(role).cause
    assert cause["code"] == "delete_failed"
    assert ("orphan this Role" in cause["remedy"]) == keeps_data
    assert ("in the way" in cause["remedy"]) != keeps_data


def test_a_claim_that_is_paused_with_its_tree_is_its_own_cause(mirror):
    claim, composite, leaf = tree(rows.bucket("b"))
    for obj in (claim, composite, leaf):
        obj["metadata"]["annotations"] = {meta.PAUSED: "true"}
    mirror.put(claim, composite, leaf)
    assert mirror.row(claim).cause["resource"] == str(mirror.id(claim))

    claim["metadata"]["annotations"] = {}
    mirror.put(claim)
    assert mirror.row(claim).cause["resource"] == str(mirror.id(composite))


def default_class():
    found = rows.resource_class("standard")
    found["metadata"]["annotations"] = {meta.DEFAULT_CLASS: "true"}
    found["metadata"]["labels"] = {"tier": "gold"}
    return found


@pytest.mark.parametrize("spec", [{}, {"classSelector": {"matchLabels": {"tier": "gold"}}}])
def test_a_claim_that_no_controller_has_seen_is_not_told_to_create_a_class_that_exists(
    mirror, spec
):
    claim = rows.claim("orders", conditions=None, **spec)
    mirror.put(claim)
    assert mirror.row(claim).cause["code"] == "no_class"

    mirror.put(default_class())
    cause = mirror.row(claim).cause
    assert cause["code"] == "no_status"
    assert cause["remedy"].startswith("Check that the controller")

    mirror.delete(default_class())
    assert mirror.row(claim).cause["code"] == "no_class"


@pytest.mark.parametrize(
    ("kind", "code"), [("ServerClass", "not_observed"), ("CacheClass", "no_class")]
)
def test_a_report_of_no_class_is_outdated_only_by_a_class_of_the_kind_it_names(mirror, kind, code):
    report = condition("Ready", "False", "NoDefaultClass", f"No {kind} is annotated as the default")
    claim = rows.claim("orders", conditions=[report, SYNCED])
    mirror.put(claim, default_class())
    assert mirror.row(claim).cause["code"] == code


def applied(*, wanted="small", synced=LATE, edited=None, extra=(), reason="ApplyFailure"):
    """As upjet's Terraform CLI client leaves a resource that was ready before an apply failed."""
    conditions = [
        READY[0],
        condition("Synced", "True", "ReconcileSuccess", at=synced),
        condition("AsyncOperation", "True", "Finished", at=FAILED),
        condition("LastAsyncOperation", "False", reason, "apply failed: bad size", FAILED),
        *extra,
    ]
    obj = rows.bucket("b", conditions, forProvider={"size": wanted, "region": "eu"})
    obj["status"]["atProvider"] = {"size": "small", "id": "b"}
    obj["metadata"]["creationTimestamp"] = EARLY
    if edited:
        obj["metadata"]["managedFields"] = [
            {"manager": "kubectl", "time": edited, "fieldsV1": {"f:spec": {}}},
            {"manager": "provider", "time": LATE, "fieldsV1": {"f:status": {}}},
        ]
    return obj


APPLIES = {
    "reverted": (applied(edited=LATE), "healthy"),
    "reverted, with no record of edits": (applied(), "healthy"),
    "reverted, and the provider never touched Synced": (
        applied(edited=LATE, synced=EARLY),
        "healthy",
    ),
    "edited, and still not what exists": (applied(wanted="huge", edited=LATE), "failing"),
    "being retried": (applied(wanted="huge"), "failing"),
    "being retried for a value that is not reported": (applied(edited=EARLY), "failing"),
    "a retry is running": (
        applied(edited=LATE, extra=[condition("AsyncOperation", "False", "Ongoing", at=LATE)]),
        "failing",
    ),
    "no pass since": (applied(synced=EARLY), "failing"),
    "from a client that clears the failure itself": (
        applied(edited=LATE, reason="AsyncUpdateFailure"),
        "failing",
    ),
}


def test_a_failed_terraform_apply_counts_until_its_edit_is_reverted(mirror):
    found = {}
    for case, (obj, _) in APPLIES.items():
        mirror.put(obj)
        found[case] = mirror.row(obj).health
    assert found == {case: health for case, (_, health) in APPLIES.items()}


def test_a_resumed_schedule_is_not_paused_by_its_old_condition(mirror):
    group = "ops.crossplane.io"
    said = [
        condition("Scheduling", "True", "ScheduleActive"),
        condition("Synced", "False", "ReconcilePaused"),
    ]
    cron = rows.make("CronOperation", "nightly", "", said, group=group)
    mirror.put(rows.crd("CronOperation", group=group), cron)
    assert mirror.row(cron).health == "healthy"
    cron["metadata"]["annotations"] = {meta.PAUSED: "true"}
    mirror.put(cron)
    assert mirror.row(cron).health == "paused"


def test_a_token_that_our_own_client_had_refused_is_a_refused_credential(mirror):
    said = "observe failed: Unauthorized: https://example.org rejected the token of user u."
    bucket = rows.bucket("b", failing(said))
    mirror.put(bucket)
    assert mirror.row(bucket).cause["code"] == "credentials_refused"


@pytest.mark.parametrize(
    ("error", "code"),
    [("observe failed: logs is not yours", "refused"), ("observe failed: 500", "external_error")],
)
def test_a_providers_own_refusal_is_not_blamed_on_the_external_system(mirror, error, code):
    """`Ready` stays as it was when a later pass fails before the provider can decide."""
    refused = condition("Ready", "False", "Refused", "logs is not yours")
    mirror.put(bucket := rows.bucket("b", [refused, synced("False", error, LATE)]))
    assert mirror.row(bucket).cause["code"] == code
