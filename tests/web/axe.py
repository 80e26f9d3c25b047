"""Runs axe, the accessibility checker, on a page."""

from urllib.parse import urlsplit

from axe_playwright_python.sync_playwright import Axe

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
