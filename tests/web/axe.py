"""Runs axe, the accessibility checker, on a page."""

from urllib.parse import urlsplit

from axe_playwright_python.sync_playwright import Axe

_SCRIPT = Axe().axe_script

# Each rule has one impact, so the minor and moderate rules need not run. The themes differ only
# in their colours, so the dark theme needs only the contrast rule.
_RUN = """async () => {
  const lesser = axe._audit.rules.filter(rule => ["minor", "moderate"].includes(rule.impact));
  const rules = Object.fromEntries(lesser.map(rule => [rule.id, {enabled: false}]));
  const themes = {light: {rules}, dark: {runOnly: ["color-contrast"]}};
  const found = [];
  for (const [theme, options] of Object.entries(themes)) {
    document.documentElement.dataset.theme = theme;
    const results = await axe.run({resultTypes: ["violations"], selectors: false, ...options});
    for (const {id, nodes} of results.violations) found.push([theme, id, nodes[0].html]);
  }
  delete document.documentElement.dataset.theme;
  return found;
}"""


def preload(page):
    """Has the browser load axe into every later page, which is cheaper than sending it to each."""
    page.add_init_script(_SCRIPT)


def serious_violations(page):
    if not page.evaluate("'axe' in window"):
        page.evaluate(_SCRIPT)
    return [
        f"{urlsplit(page.url).path} ({theme}): {rule} at {html[:200]}"
        for theme, rule, html in page.evaluate(_RUN)
    ]
