"""`access diff`, `apply` and `export`."""

import hashlib
import io

import pytest
from django.contrib.auth.models import Group
from django.core.management import CommandError, call_command
from django.utils import timezone

from reconcilers.resource.parsing import ReadError
from tests.access.teams import browser_of
from xplane_admin.access import queries, rights, services
from xplane_admin.access.file import exporting, reading
from xplane_admin.access.models import Grant, Identity, Level, User
from xplane_admin.access.services import COMMAND
from xplane_admin.audit.models import Record
from xplane_admin.management import database
from xplane_admin.mirror.models import Cluster

FILE = """\
groups:
  - name: team-a
    members: [ann]
    signOn: true
grants:
  - group: team-a
    role: operator
    clusters: [prod-*]
    namespaces: [team-a-*, shared]
  - user: bob
    role: viewer
    clusters: all
    namespaces: ["*"]
...
"""
NOTHING = "groups: []\ngrants: []\n...\n"


@pytest.fixture
def access(db, tmp_path, monkeypatch):
    """Runs a verb on a text. Returns the exit status and all that was printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(database, "require_migrated", lambda: None)  # it is slow
    for name in ("ann", "bob", "cy"):
        User.objects.create_user(name)

    def run(verb, text, *flags):
        (tmp_path / "access.yaml").write_bytes(text.encode())
        out = io.StringIO()
        try:
            call_command("access", verb, "-f", "access.yaml", *flags, stdout=out, stderr=out)
        except CommandError as error:
            return error.returncode, str(error)
        except SystemExit as exit:
            return exit.code, out.getvalue()
        return 0, out.getvalue()

    return run


def members(name):
    return {user.username for user in User.objects.filter(groups__name=name)}


def grants():
    return {f"{one.holder}: {one}" for one in Grant.objects.all()}


def test_diff_shows_what_apply_then_does_once_and_audits(access):
    changes = """\
+ group team-a: Created. Opened to the sign-on provider's group of the same name. Added ann.
+ grant to group team-a: Now operator in shared of prod-*.
+ grant to group team-a: Now operator in team-a-* of prod-*.
+ grant to user bob: Now viewer in * of every cluster.
"""
    assert access("diff", FILE) == (1, f"{changes}4 changes to apply.\n")
    assert not any(model.objects.exists() for model in (Group, Grant, Record))
    assert access("apply", FILE) == (0, f"{changes}Applied 4 changes.\n")
    assert rights.of(User.objects.get(username="ann")).allows(Level.OPERATOR, "prod-1", "team-a-x")
    assert access("apply", FILE) == access("diff", FILE) == (0, "No changes.\n")
    digest = f"sha256:{hashlib.sha256(FILE.encode()).hexdigest()}"
    assert list(Record.objects.values_list("username", "reason")) == [("(access file)", digest)] * 4


def test_what_the_file_drops_goes_and_what_people_made_stays_until_pruned(access):
    access("apply", FILE)
    services.change_group(COMMAND, queries.group_named("team-a"), add_members=["cy"])
    services.grant(COMMAND, "viewer", group="team-a", namespace="extra")
    services.add_group(COMMAND, "by-hand")
    services.add_group(COMMAND, "from-sign-in", from_provider=True)
    assert access("diff", FILE)[0] == 0
    less = FILE.replace("[ann]", "[]").replace(", shared", "")
    access("apply", less)
    assert (members("team-a"), len(grants())) == ({"cy"}, 3)
    access("apply", NOTHING, "--allow-empty")
    assert members("team-a") == {"cy"}
    assert grants() == {"group team-a: viewer in extra of every cluster"}
    assert not queries.is_from_provider(queries.group_named("team-a"))
    access("apply", less, "--prune")
    assert (members("team-a"), len(grants())) == (set(), 2)
    assert {group.name for group in Group.objects.all()} == {"team-a", "from-sign-in"}
    access("apply", NOTHING, "--allow-empty")
    assert ([group.name for group in Group.objects.all()], grants()) == (["from-sign-in"], set())


def test_the_providers_members_stay_only_in_a_group_that_the_file_opens(access):
    group = services.add_group(COMMAND, "team-a", from_provider=True)
    cy = User.objects.get(username="cy")
    cy.groups.add(group)
    Identity.objects.create(user=cy, confirmed_at=timezone.now()).groups.add(group)
    access("apply", FILE, "--prune")
    assert members("team-a") == {"ann", "cy"}
    assert "cy" not in exporting.export()
    access("apply", FILE.replace("    signOn: true\n", ""))
    assert members("team-a") == {"ann"}


def test_the_last_admin_can_be_replaced_but_not_removed(access):
    admin = FILE.replace("viewer", "admin").replace('["*"]', "all")
    access("apply", admin)
    before = exporting.export()
    for verb in ("diff", "apply"):
        status, said = access(verb, admin.replace("bob", "absent").replace("ann", "cy"))
        assert (status, "no active admin" in said, exporting.export()) == (2, True, before)
    assert Record.objects.filter(outcome="refused").count() == 1
    assert access("apply", admin.replace("bob", "cy"))[0] == 0
    assert [user.username for user in queries.global_admins()] == ["cy"]


def test_an_empty_or_truncated_file_removes_nothing(access):
    access("apply", FILE)
    for length in range(len(FILE) - 1):
        with pytest.raises(ReadError):
            reading.read(FILE[:length].encode())
    assert access("apply", "# nothing\n") == (2, "access.yaml: it is empty.")
    assert "--allow-empty" in access("apply", NOTHING)[1]
    assert len(grants()) == 3


def test_an_unknown_user_is_a_warning_until_they_exist(access):
    text = FILE.replace("[ann]", "[dee]")
    assert "Warning: access.yaml:2: there is no user named 'dee'" in access("apply", text)[1]
    User.objects.create_user("dee")
    assert access("apply", text) == (0, "~ group team-a: Added dee.\nApplied 1 change.\n")


def test_a_place_that_looks_mistyped_is_a_warning(access):
    Cluster.objects.create(name="prod-1")
    text = FILE.replace("[prod-*]", "[prod-*, stagin]").replace('["*"]', "[all]")
    status, said = access("apply", text)
    assert (status, [line for line in said.splitlines() if line.startswith("Warning")]) == (
        0,
        [
            "Warning: access.yaml:6: no cluster matches 'stagin' yet. Check the spelling.",
            "Warning: access.yaml:10: in a list, all is one name."
            " To mean all, leave out the brackets.",
        ],
    )


def test_an_export_restores_the_state_that_it_came_from(access):
    for name in ("no", "1e3", "a: b"):
        services.add_group(COMMAND, name, members=["ann"])
    for cluster, namespace in (("all", "all"), ("arn:aws:eks:*", ""), ("", "*"), ("a\\*", "010")):
        services.grant(COMMAND, "viewer", group="no", cluster=cluster, namespace=namespace)
    text, before = call_command("access", "export", stdout=io.StringIO()), grants()
    said = access("apply", text, "--prune")[1]
    assert {line[0] for line in said.splitlines()[1:-1]} == {"~"}  # after a warning of [all]
    Group.objects.all().delete()
    access("apply", text)
    assert (exporting.export(), grants()) == (text, before)


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        ("members", "member", "3: unknown key 'member'"),
        ("[ann]", "[007]", "3: `members` takes names. Quote"),
        ("true", "team-a", "4: `signOn` must be true or false"),
        ("group: team-a", "group: team-b", "6: the group 'team-b' is not under `groups`"),
        ("operator", "owner", "7: `role` must be one of"),
        ("[prod-*]", "[a*b]", "8: 'a*b' is not one cluster's name"),
        ("[prod-*]", "['']", "8: '' is empty"),
        ("[prod-*]", "", "8: `clusters` must be a list"),
        ("    clusters: all\n", "", "10: `clusters` is missing"),
        ('["*"]', "[*]", "13: "),
        ("...\n", "", "13: the file may be cut short"),
        ("team-a", "TEAM-B", "2: the group 'team-b' exists"),
    ],
)
def test_an_error_gives_the_file_the_line_and_the_cause(access, old, new, error):
    Group.objects.create(name="team-b")
    status, said = access("apply", FILE.replace(old, new, 2 if old == "team-a" else 1))
    assert (status, said[: len(error) + 12]) == (2, f"access.yaml:{error}")


def test_a_file_as_an_editor_saves_it_reads_the_same(access):
    access("apply", FILE)
    assert access("diff", f"\ufeff---\n{FILE}\n# end\n".replace("\n", "\r\n"))[0] == 0


def test_pages_and_rest_mark_what_the_file_manages(access):
    access("apply", FILE)
    by_hand = services.grant(COMMAND, "viewer", user="cy")
    browser = browser_of(User.objects.create_superuser("root"))
    assert browser.get("/access/grants/").text.count(">Access file<") == 3
    group = queries.group_named("team-a")
    assert "this group and its member ann." in browser.get(f"/access/groups/{group.id}/").text
    rows = browser.get("/api/v1/grants/").json()["results"]
    assert [row["id"] for row in rows if not row["declared"]] == [by_hand.id]
    assert browser.get(f"/api/v1/groups/{group.id}/").json()["declared"]
