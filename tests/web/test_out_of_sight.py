"""A page does not give good news about what its reader, or the mirror, cannot see."""

import pytest

from tests.access import teams
from tests.mirror import rows
from tests.web.reading import Part, text, url


@pytest.mark.parametrize("grant", [{"namespace": "shop"}, {"namespace": "", "cluster": "other"}])
def test_a_problem_outside_the_readers_access_is_not_called_solved(mirror, grant):
    server = rows.managed("theirs", rows.failing("canary"))
    mirror.put(server)
    rows.Mirror("other")
    reader = teams.browser_of(teams.member("ann", **grant))

    def answers(id):
        return reader.get(f"/problems/{id}/"), reader.get(f"/api/v1/problems/{id}/")

    (page, rest), (no_page, no_rest) = answers(mirror.row(server).problem), answers("0" * 16)

    for said in (text(page), rest.json()["detail"], text(reader.get(url(mirror, server)))):
        assert "outside your access" in said
    assert Part(page).having("healthy") == []
    assert (text(page), rest.json()) == (text(no_page), no_rest.json())


def test_rest_calls_a_problem_solved_only_while_the_mirror_is_in_sync(client, mirror):
    path = f"/api/v1/problems/{'0' * 16}/"
    assert client.get(path).json()["detail"] == "Nothing has that problem now."
    mirror.fail("Bucket", "the conversion webhook is down")
    assert "may still have it" in client.get(path).json()["detail"]


def test_no_tile_is_green_beside_the_stale_badge(client, mirror):
    mirror.put(rows.claim("orders"), rows.composite("app"), rows.managed("server"))
    assert Part(client.get("/"), "tiles").having("healthy")

    mirror.fail("Bucket", "cannot reach the cluster")

    overview = client.get("/")
    assert "Stale" in text(overview, "pulse")
    assert Part(overview, "app").having("healthy") == []


@pytest.mark.parametrize(
    ("phase", "shown"), [("Unbindable", ""), ("Unbound", ""), ("Released", "None (released) ")]
)
def test_a_binding_phase_is_not_given_as_an_owner(client, mirror, phase, shown):
    server = rows.managed("alone")
    server["status"]["bindingPhase"] = phase
    mirror.put(server)

    listed = text(client.get("/resources/"), f"row-{mirror.id(server)}")

    assert phase not in listed
    assert f"Server {shown}" in f"{listed} "
