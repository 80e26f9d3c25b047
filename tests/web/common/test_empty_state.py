"""What an empty page offers to a team."""

import pytest

from tests.access import teams
from tests.api.factories import actions_on  # noqa: F401
from tests.web.reading import Part, text
from xplane_admin.mirror.models import ResourceKind

pytestmark = pytest.mark.usefixtures("actions_on", "mirror")


@pytest.mark.parametrize("path", ["/", "/claims/", "/composites/"])
def test_an_operator_is_sent_to_the_new_page(path):
    browser = teams.browser_of(teams.member("ann", "operator"))

    page = browser.get(path)

    assert "/new/" in Part(page, "main").links
    assert "kubectl" not in text(page, "main")
    assert browser.get("/new/").status_code == 200


def test_a_viewer_gets_a_command_for_their_own_namespace():
    ResourceKind.objects.filter(kind="Database").update(kind="PostgreSQLInstance", ours=True)

    page = teams.browser_of(teams.member("ann")).get("/")

    assert "kubectl apply -n shop -f -" in text(page, "main")
    assert "/new/" not in Part(page, "main").links
