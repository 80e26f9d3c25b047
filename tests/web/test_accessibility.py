"""axe on one example of every page that links lead to, in both themes."""

from urllib.parse import urlsplit

import pytest
from django.urls import resolve

from tests.api.factories import client_of
from tests.web.axe import serious_violations
from tests.web.sample_clusters import Scene
from xplane_admin.access import credentials
from xplane_admin.access.models import User
from xplane_admin.audit import trail


@pytest.mark.slow
def test_axe_finds_nothing_serious_on_any_page(live_server, page, transactional_db, settings):
    settings.XPLANE_ALLOW_ACTIONS = True
    scene, admin = Scene(), User.objects.create_superuser("admin")
    trail.begin(admin, "edit", trail.AuditSubject("App", "orders"), diff="@@ -1 +1 @@\n-a\n+b")
    page.goto(f"{live_server.url}/sign-in/")
    found = serious_violations(page)
    page.goto(live_server.url + credentials.create_link(admin))

    starts = [f"/resources/{scene.prod.id(obj)}/" for obj in (scene.database, scene.paused)]
    client_of(admin).generic("POST", f"/api/v1{starts[0]}pause/")
    waiting, seen = ["/", "/interrupted/", *starts], set()
    while waiting:
        page.goto(live_server.url + waiting.pop())
        found += serious_violations(page)
        for link in page.eval_on_selector_all(
            "a[href]", "all => all.map(a => a.getAttribute('href'))"
        ):
            path = urlsplit(link).path
            if path.endswith("/") and path.startswith("/") and not path.startswith("/api/"):
                view = resolve(path)
                if view.func not in seen:
                    seen.add(view.func)
                    waiting.append(link)

    assert len(seen) > 25
    assert not found, "\n".join(found)
