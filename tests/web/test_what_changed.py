"""What changed before a failure: on a problem's page, a resource's, a team's timeline and REST."""

from unittest import mock

import pytest

from reconcilers.resource import meta
from tests.access import teams
from tests.access.teams import CANARY, OURS, THEIRS
from tests.analysis import schemas
from tests.analysis.schemas import EXTENSIONS, PACKAGES
from tests.mirror import rows
from tests.mirror.writes import edit, fail, moment, old, own
from tests.web.reading import Part, text, url
from xplane_admin.mirror.models import Change
from xplane_admin.mirror.queries import dependencies

SIZE = "spec.forProvider.size"
STORES = rows.crd("Store", "spec.forProvider", "spec.providerConfigRef", categories=["managed"])


class Platform:
    """Two teams' claims, each with a Store, on a provider and a Composition for each team."""

    def __init__(self):
        crds = [*teams.CRDS, schemas.owned(STORES, (PACKAGES, "Provider", "cloud"))]
        self.mirror = rows.Mirror(crds=crds)
        self.secret = own(old(rows.secret("cloud-keys")), "helm", -86400, "data.key")
        source = {"source": "Secret", "secretRef": {"namespace": "system", "name": "cloud-keys"}}
        self.config = old(rows.make("ProviderConfig", "default", credentials=source))
        self.provider = old(rows.make("Provider", "cloud", "", rows.READY, group=PACKAGES))
        self.function = old(rows.make("Function", "patcher", "", rows.READY, group=PACKAGES))
        self.mirror.put(self.secret, self.config, self.provider, self.function)
        self.composition, self.other_composition = map(self._composition, ("app", CANARY))
        self.claim, self.composite, self.store = self.add("orders", OURS)
        *_, self.their_store = self.add(CANARY, THEIRS, CANARY)

    def _composition(self, name):
        steps = [{"step": "patch", "functionRef": {"name": "patcher"}, "input": {"tier": "low"}}]
        composition = old(rows.make("Composition", name, group=EXTENSIONS, pipeline=steps))
        self.mirror.put(composition, old(self.revision(composition, 1)))
        return composition

    def revision(self, composition, number, at=0):
        name, spec = f"{composition['metadata']['name']}-{number}", composition["spec"]
        revision = rows.make("CompositionRevision", name, group=EXTENSIONS, revision=number, **spec)
        revision["metadata"]["creationTimestamp"] = moment(at)
        meta.set_controller(revision, composition)
        return revision

    def add(self, name, namespace, composition="app"):
        store = rows.make("Store", f"{name}-store", "", rows.READY, forProvider={"size": 1})
        tree = claim, composite, _ = [*map(old, teams.app(name, namespace, store))]
        claim["spec"]["compositionRef"] = composite["spec"]["compositionRef"] = {
            "name": composition
        }
        composite["spec"]["compositionRevisionRef"] = {"name": f"{composition}-1"}
        self.mirror.put(*tree)
        return tree

    def edit(self, obj, at, values, manager="kubectl-edit"):
        self.mirror.put(edit(obj, manager, at, values))

    def fail(self, store, at):
        self.mirror.put(fail(store, at))
        return f"/problems/{self.mirror.row(store).problem}/"


@pytest.fixture
def platform(db):
    return Platform()


def waves(client, path):
    found = client.get(f"/api/v1{path}changes/").json()["waves"]
    return [(w["count"], [(c["name"], c["type"], c["at"]) for c in w["changes"]]) for w in found]


def test_a_secrets_edit_is_listed_and_an_unrelated_composition_is_not(client, platform):
    platform.edit(platform.secret, 0, {"data.key": "aHVudGVyMg=="}, "vault")
    platform.edit(platform.other_composition, 20, {"spec.pipeline[0].input.tier": "high"})
    platform.edit(platform.their_store, 25, {SIZE: 9})
    problem = platform.fail(platform.store, 30)

    for path in (problem, url(platform.mirror, platform.claim)):
        assert waves(client, path) == [(1, [("cloud-keys", "secret", moment(0))])]
        listed = text(client.get(path), "rollouts")
        assert "system/cloud-keys 30s before Secret. Edited at" in listed
        assert ("by vault" in listed, CANARY in listed) == (True, False)


def test_every_sort_of_dependency_is_listed_with_its_values(client, platform):
    platform.edit(platform.function, 1, {"spec.package": "patcher:v2"})
    platform.edit(platform.provider, 2, {"spec.package": "cloud:v2"})
    platform.edit(platform.config, 3, {"spec.region": "north"})
    platform.edit(platform.composition, 4, {"spec.pipeline[0].input.tier": "high"})
    platform.mirror.put(platform.revision(platform.composition, 2, at=5))
    platform.edit(
        platform.composite, 6, {"spec.compositionRevisionRef.name": "app-2"}, "crossplane"
    )
    platform.edit(platform.claim, 7, {"spec.size": 2})
    platform.edit(platform.store, 8, {"spec.forProvider.zone": "a"}, "provider")
    problem = platform.fail(platform.store, 9)
    platform.edit(platform.config, 300, {"spec.region": "south"})

    [(_, changes)] = waves(client, problem)
    names = ["orders", "orders-x", "app-2", "app", "default", "cloud", "patcher"]
    assert [name for name, *_ in changes] == names
    page = client.get(problem)
    assert 'spec.pipeline[0].input.tier "low" → "high"' in text(page, "wave-1")
    assert 'spec.region "north" → "south"' in text(page, "changed-since")


def test_a_composite_on_an_older_revision_is_not_reached_by_the_composition(client, platform):
    platform.edit(platform.composition, 0, {"spec.pipeline[0].input.tier": "high"})
    platform.mirror.put(platform.revision(platform.composition, 2))

    assert waves(client, platform.fail(platform.store, 9)) == [(1, [])]


def test_a_second_bad_edit_that_joins_the_problem_has_its_own_wave(client, platform):
    for store, at in ((platform.store, 0), (platform.their_store, 200)):
        platform.edit(store, at, {SIZE: -at - 1})
        problem = platform.fail(store, at + 2)

    assert waves(client, problem) == [
        (1, [(f"{CANARY}-store", "spec", moment(200))]),
        (1, [("orders-store", "spec", moment(0))]),
    ]
    assert "2s before" in text(client.get(problem), "wave-2")
    assert "size 1 → -201" in text(client.get(problem), "wave-2")


def test_a_waves_dependencies_are_followed_again_only_when_they_may_differ(
    client, platform, monkeypatch
):
    monkeypatch.setattr("xplane_admin.mirror.queries.waves.MAX_FOLLOWED", 1)
    monkeypatch.setattr(dependencies, "of", followed := mock.Mock(wraps=dependencies.of))
    other = old(rows.make("ProviderConfig", "other"))
    platform.mirror.put(other)
    platform.edit(other, 0, {"spec.region": "west"})
    problem = platform.fail(platform.store, 2)
    assert waves(client, problem) == [(1, [])]

    platform.fail(platform.their_store, 7200)
    assert waves(client, problem) == [(1, []), (1, [])]
    assert [len(call.args[0]) for call in followed.call_args_list] == [1, 1]

    platform.edit(platform.store, 1, {"spec.providerConfigRef.name": "other"})
    assert ("other", "spec", moment(0)) in waves(client, problem)[1][1]


def test_resources_that_notice_one_change_at_their_polls_are_one_wave(client, platform):
    platform.mirror.delete(platform.secret)
    Change.objects.filter(type="deleted").update(at=moment(0))
    platform.fail(platform.store, 40)

    assert waves(client, platform.fail(platform.their_store, 400)) == [
        (2, [("cloud-keys", "deleted", moment(0))])
    ]


def test_a_rollout_is_one_edit_at_its_own_time_and_never_a_controllers_write(client, platform):
    stores = [platform.add(f"app-{n}", OURS)[-1] for n in range(4)]
    platform.edit(platform.store, 0, {SIZE: 2})
    for n, store in enumerate(stores):
        platform.edit(store, 200 + n, {SIZE: 3 + n})
        platform.edit(store, 300 + n, {"spec.forProvider.zone": "a"}, "provider")

    page = client.get("/timeline/")

    listed = [(one.number, one.at.strftime("%FT%TZ")) for one in page.context["rollouts"]]
    assert listed == [(4, moment(200)), (1, moment(0))]
    assert "For example, in app-0-store: spec.forProvider.size 1 → 3" in text(page, "rollouts")
    assert text(page, "entries").count("Written by its controller") == 4


def test_a_connection_secret_is_a_suspect_only_for_what_reads_it(client, platform):
    output = own(old(rows.secret("output", OURS)), "provider", -86400, "data.password")
    meta.set_controller(output, platform.store)
    platform.store["spec"]["writeConnectionSecretToRef"] = {"namespace": OURS, "name": "output"}
    platform.mirror.put(platform.store, output)
    platform.edit(output, 0, {"data.password": "eA=="}, "provider")

    assert waves(client, platform.fail(platform.store, 5)) == [(1, [])]
    assert "Written by its controller Secret shop/output" in text(client.get("/timeline/"))
    assert "output" not in text(client.get("/timeline/?type=notable"))

    platform.config["spec"]["credentials"]["secretRef"] = {"namespace": OURS, "name": "output"}
    platform.mirror.put(platform.config)
    failing = url(platform.mirror, platform.store)
    assert waves(client, failing) == [(1, [("output", "secret", moment(0))])]


def test_a_team_is_told_of_the_platforms_changes_without_their_details(client, platform):
    platform.edit(platform.secret, 0, {"data.key": "eA=="}, f"{CANARY}-manager")
    platform.edit(platform.config, 1, {"spec.region": CANARY})
    platform.edit(platform.other_composition, 2, {"spec.pipeline[0].input.tier": "high"})
    platform.edit(platform.their_store, 3, {SIZE: 9})
    problem = platform.fail(platform.store, 9)
    team = teams.browser_of(teams.member("viewer"))

    def edits(reader, **filters):
        found = reader.get("/api/v1/timeline/", {"since": moment(0), **filters}).json()["results"]
        return [(e["kind"], e["name"], e["withheld"]) for e in found if e["type"] != "condition"]

    assert edits(team) == [("ProviderConfig", "default", True), ("Secret", "", True)]
    assert edits(team, namespace=OURS) == edits(team)
    assert edits(team, namespace=THEIRS) == edits(team, namespace="system") == []
    assert edits(client, namespace=OURS) == [
        ("ProviderConfig", "default", False),
        ("Secret", "cloud-keys", False),
    ]
    assert waves(team, problem) == [
        (1, [("default", "spec", moment(1)), ("", "secret", moment(0))])
    ]
    assert "Secret" not in text(team.get("/timeline/?name=cloud-k"), "entries")
    pages = ["/", "/timeline/", problem, url(platform.mirror, platform.claim)]
    for path in (*pages, "/api/v1/timeline/", f"/api/v1{problem}changes/"):
        answer = team.get(path)
        hidden = CANARY, str(platform.mirror.id(platform.secret))
        assert [word for word in hidden if word in answer.text] == [], path
    for path in pages:
        listed = Part(team.get(path), "rollouts")
        assert ("ProviderConfig. Edited" in listed.text, "cloud-k" in listed.text) == (True, False)
        assert all(team.get(link).status_code == 200 for link in listed.links)


def test_pointing_at_another_teams_objects_shows_none_of_their_changes(platform):
    their_secret = own(old(rows.secret("keys", THEIRS)), "helm", -86400, "data.key")
    source = {"secretRef": {"namespace": THEIRS, "name": "keys"}}
    config = old(rows.make("ProviderConfig", "private", credentials=source))
    target = old(teams.link("target"))
    nosy = teams.link("nosy", nextIdRef={"name": "target"})
    nosy["spec"]["providerConfigRef"] = {"name": "private"}
    platform.mirror.put(their_secret, *teams.app("theirs", THEIRS, config, target))
    platform.mirror.put(*map(old, teams.app("nosy", OURS, nosy)))
    platform.edit(their_secret, 0, {"data.key": "eA=="})
    platform.edit(config, 1, {"spec.region": "north"})
    platform.edit(target, 2, {SIZE: 2})
    problem = platform.fail(nosy, 9)
    team = teams.browser_of(teams.member("viewer"))

    assert waves(team, problem) == [(1, [])]
    assert not any(e["withheld"] for e in team.get("/api/v1/timeline/").json()["results"])
    on_call = teams.browser_of(teams.member("on-call", namespace=""))
    assert [name for name, *_ in waves(on_call, problem)[0][1]] == ["target", "private", "keys"]


def test_an_entry_from_version_1_is_shown_by_its_message(client, platform):
    platform.edit(platform.store, 0, {SIZE: 2})
    Change.objects.update(changed_fields=None, manager="")
    problem = platform.fail(platform.store, 2)

    for path, part in ((problem, "rollouts"), ("/timeline/", "entries")):
        assert "Generation 2: spec.forProvider.size: 1 → 2" in text(client.get(path), part)
