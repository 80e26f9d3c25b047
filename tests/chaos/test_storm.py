"""A slice of `make chaos`, and proof that its checks can fail."""

import psycopg
import pytest

from benchmarks.chaos import checks, installation, schedule, storm, workload
from benchmarks.chaos.schedule import DISPATCHERS, WORKERS, FaultSpec
from reconcilers import POSTGRESQL_INSTANCE
from reconcilers.resource.keys import CONFIG_MAP, Key
from tests.support import eventually

pytestmark = [pytest.mark.launches, pytest.mark.timeout(900)]

SEED = 1
TIMEOUT = 300  # how soon it settles is for the full run to judge, on an idle machine
FAULT_SPECS = [
    FaultSpec("kill", "worker-1"),
    FaultSpec("freeze", "worker-2", (16, 16)),
    FaultSpec("kill", "mirror"),
    FaultSpec("wipe", "redis", (0, 0)),
    FaultSpec("kill", "postgres", (1, 1)),
    FaultSpec("cut", "kube-apiserver", (1, 2)),
    FaultSpec("stall", "managed-postgres", (1, 2)),
    FaultSpec("throttle", "redis"),
]


@pytest.fixture(scope="module")
def site():
    with installation.running() as site:
        site.open(without=None)
        yield site


@pytest.fixture(scope="module")
def baseline(site):
    return storm.run_baseline(site, TIMEOUT)


@pytest.fixture(scope="module")
def outcome(site, baseline):
    planned = workload.generate(SEED, len(workload.LIFECYCLES), seconds=4)
    return storm.run_with_faults(
        site, baseline, planned, schedule.generate(SEED, 5, FAULT_SPECS), TIMEOUT
    )


def test_claims_end_as_they_do_undisturbed(outcome, baseline):
    assert {name: found for name, found in outcome.violations.items() if found} == {}
    assert outcome.exits == []
    assert {each.verb for each in outcome.users.writes} == {
        *("reconcile", "pause", "resume", "delete")
    }
    for lifecycle in workload.LIFECYCLES:
        databases = [
            fact for fact in baseline.facts(lifecycle) if fact.startswith("database open=t")
        ]
        assert len(databases) == (lifecycle.steps[-1] != "gone")


def test_each_kind_of_damage_is_found(site, baseline, outcome):
    repairing_roles = (*WORKERS, "mirror")
    site.supervisor.stop(*repairing_roles)
    kept = site.read().credentials[Key("storm", "classic-kept-0")]["username"]
    with site.servers.managed.connect() as server:
        server.execute("CREATE ROLE stray")
        server.execute(f'DROP DATABASE "{kept}" WITH (FORCE)')
    site.client.delete(CONFIG_MAP, Key("storm", "composed-kept-6"))
    site.client.delete(POSTGRESQL_INSTANCE.kind, Key("storm", "classic-paused-1"))
    with psycopg.connect(site.database_url) as console:
        console.execute("DELETE FROM audit_record WHERE verb = 'pause'")
    outcome.users.oids[f"role {kept}"].add(0)

    found = storm.violations(site, baseline, outcome.users)
    site.start(*repairing_roles)

    for name, text in [
        ("Leaked or doubled", "role stray is left over"),
        ("Differences from an undisturbed claim", "storm/classic-kept-0 lacks: database"),
        ("Differences from an undisturbed claim", "storm/composed-kept-6 lacks: ConfigMap"),
        ("Secrets that do not sign in", "storm/classic-kept-0"),
        ("Stuck finalizers", "storm/classic-paused-1"),
        ("Differences in the mirror", "storm/classic-paused-1 is out of date"),
        ("Audit records lost or doubled", "has 0 records"),
        ("Wrongly dropped", f"role {kept} was dropped and made again"),
    ]:
        assert text in "\n".join(found[name])


@pytest.mark.usefixtures("outcome")
def test_without_the_queues_guard_a_key_is_seen_to_run_twice_at_once(site):
    roles = (*WORKERS, *DISPATCHERS)
    site.supervisor.stop(*roles)
    site.start(WORKERS[0], DISPATCHERS[0], without="exclusion")
    planned = iter(workload.generate(SEED, TIMEOUT, seconds=0, namespace="default"))

    def is_caught():
        claim = next(planned)
        site.client.create(claim.lifecycle.kind, claim.manifest())
        return any("/default/" in line for line in checks.exclusion(site.journal.reconciles()))

    try:
        eventually(is_caught, TIMEOUT / 2, interval=1)
    finally:
        site.supervisor.stop(WORKERS[0], DISPATCHERS[0])
        site.start(*roles)
