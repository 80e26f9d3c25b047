"""Fixtures that drive the machine's own Chromium."""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

_NAMES = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)


def find_chromium():
    names = [os.environ["XPLANE_CHROMIUM"]] if os.environ.get("XPLANE_CHROMIUM") else _NAMES
    return next(filter(None, map(shutil.which, names)), None)


@pytest.fixture(scope="module")
def browser():
    """Not for the whole run: while Playwright's event loop is up, `asyncio.run` is refused."""
    chromium = find_chromium()
    if not chromium:
        pytest.skip("needs Chromium on PATH, or its path in XPLANE_CHROMIUM")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    """A tab with no cookies. A script error on any page that it shows fails the test."""
    errors = []
    with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
        page = context.new_page()
        page.set_default_timeout(20_000)
        page.on("pageerror", lambda error: errors.append(error))
        yield page
    assert not errors
