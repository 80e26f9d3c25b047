"""axe on one example of every page that links lead to, in both themes."""

from urllib.parse import urlsplit

from axe_playwright_python.sync_playwright import Axe
from django.urls import resolve

from tests.api.cast import client_of
from tests.web.scene import Scene
from xplane_admin.access import credentials
from xplane_admin.access.models import User
from xplane_admin.audit import trail

RUN = "options => axe.run({resultTypes: ['violations'], ...options}).then(all => all.violations)"


def serious_violations(page):
    found = []
    page.evaluate(Axe().axe_script)
    for scheme, options in (("light", {}), ("dark", {"runOnly": ["color-contrast"]})):
        page.emulate_media(color_scheme=scheme)
        found += [
            f"{urlsplit(page.url).path} ({scheme}): {one['id']} at {one['nodes'][0]['html'][:200]}"
            for one in page.evaluate(RUN, options)
            if one["impact"] in ("serious", "critical")
        ]
    return found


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
