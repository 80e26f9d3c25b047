"""A slice of `make chaos`, and proof that its checks can fail."""

import psycopg
import pytest

from benchmarks.chaos import checks, installation, schedule, stories, storm
from benchmarks.chaos.schedule import DISPATCHES, WORKERS, Card
from reconcilers import POSTGRESQL_INSTANCE
from reconcilers.resource.keys import CONFIG_MAP, Key
from tests.support import eventually

pytestmark = [pytest.mark.launches, pytest.mark.timeout(900)]

SEED = 1
PATIENCE = 300  # how soon it settles is for the full run to judge, on an idle machine
DECK = [
    Card("kill", "worker-1"),
    Card("freeze", "worker-2", (16, 16)),
    Card("kill", "mirror"),
    Card("wipe", "redis", (0, 0)),
    Card("kill", "postgres", (1, 1)),
    Card("cut", "kube-apiserver", (1, 2)),
    Card("stall", "managed-postgres", (1, 2)),
    Card("throttle", "redis"),
]


@pytest.fixture(scope="module")
def site():
    with installation.running() as site:
        site.open(without=None)
        yield site


@pytest.fixture(scope="module")
def calm(site):
    return storm.rehearse(site, PATIENCE)


@pytest.fixture(scope="module")
def outcome(site, calm):
    cast = stories.write(SEED, len(stories.PLOTS), seconds=4)
    return storm.weather(site, calm, cast, schedule.deal(SEED, 5, DECK), PATIENCE)


def test_claims_end_as_they_do_undisturbed(outcome, calm):
    assert {name: found for name, found in outcome.violations.items() if found} == {}
    assert outcome.deaths == []
    assert {each.verb for each in outcome.users.receipts} == {
        *("reconcile", "pause", "resume", "delete")
    }
    for plot in stories.PLOTS:
        databases = [fact for fact in calm.facts(plot) if fact.startswith("database open=t")]
        assert len(databases) == (plot.steps[-1] != "gone")


def test_each_kind_of_damage_is_found(site, calm, outcome):
    menders = (*WORKERS, "mirror")
    site.supervisor.stop(*menders)
    kept = site.read().credentials[Key("storm", "classic-kept-0")]["username"]
    with site.servers.managed.connect() as server:
        server.execute("CREATE ROLE stray")
        server.execute(f'DROP DATABASE "{kept}" WITH (FORCE)')
    site.client.delete(CONFIG_MAP, Key("storm", "composed-kept-6"))
    site.client.delete(POSTGRESQL_INSTANCE.kind, Key("storm", "classic-paused-1"))
    with psycopg.connect(site.database_url) as console:
        console.execute("DELETE FROM audit_record WHERE verb = 'pause'")
    outcome.users.oids[f"role {kept}"].add(0)

    found = storm.violations(site, calm, outcome.users)
    site.start(*menders)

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
    roles = (*WORKERS, *DISPATCHES)
    site.supervisor.stop(*roles)
    site.start(WORKERS[0], DISPATCHES[0], without="exclusion")
    cast = iter(stories.write(SEED, PATIENCE, seconds=0, namespace="default"))

    def is_caught():
        story = next(cast)
        site.client.create(story.plot.kind, story.manifest())
        return any("/default/" in line for line in checks.exclusion(site.journal.passes()))

    try:
        eventually(is_caught, PATIENCE / 2, interval=1)
    finally:
        site.supervisor.stop(WORKERS[0], DISPATCHES[0])
        site.start(*roles)
