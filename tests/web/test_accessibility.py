"""axe on one example of every page that links lead to, in both themes."""

from urllib.parse import urlsplit

import pytest
from django.urls import resolve

from tests.api.factories import client_of
from tests.web import axe
from tests.web.sample_clusters import Scene
from xplane_admin.access import credentials
from xplane_admin.access.models import User
from xplane_admin.audit import trail

# live.js does not refresh a hidden tab. A refresh could change the page while axe reads it.
HIDE_TAB = "Object.defineProperty(document, 'hidden', {value: true})"


@pytest.mark.slow
def test_axe_finds_nothing_serious_on_any_page(live_server, page, transactional_db, settings):
    settings.XPLANE_ALLOW_ACTIONS = True
    scene, admin = Scene(), User.objects.create_superuser("admin")
    trail.begin(admin, "edit", trail.AuditSubject("App", "orders"), diff="@@ -1 +1 @@\n-a\n+b")
    axe.preload(page)
    page.add_init_script(HIDE_TAB)
    page.goto(f"{live_server.url}/sign-in/")
    found = axe.serious_violations(page)

    # Or a check that can find nothing would pass. Black on the canvas is unreadable only if dark.
    page.evaluate("document.querySelector('h1').style.color = 'black'")
    page.evaluate("document.body.append(document.createElement('button'))")
    planted = [line.partition(" at ")[0] for line in axe.serious_violations(page)]
    assert {"/sign-in/ (light): button-name", "/sign-in/ (dark): color-contrast"} <= set(planted)

    page.goto(live_server.url + credentials.create_link(admin))

    starts = [f"/resources/{scene.prod.id(obj)}/" for obj in (scene.database, scene.paused)]
    client_of(admin).generic("POST", f"/api/v1{starts[0]}pause/")
    waiting, seen = ["/", "/interrupted/", *starts], set()
    while waiting:
        page.goto(live_server.url + waiting.pop())
        found += axe.serious_violations(page)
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
