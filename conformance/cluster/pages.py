"""Using the pages by what they say."""

import re


def follow(tab, words):
    """Opens the first link whose text starts with this pattern."""
    tab.locator("main").get_by_role("link", name=re.compile(f"^{words}")).first.click()


def press(tab, words):
    tab.locator("main").get_by_role("button", name=re.compile(f"^{words}")).first.click()


def fill(tab, label, text):
    boxes = tab.locator("main").locator("input, textarea")
    tab.get_by_label(re.compile(rf"^\s*{label}")).and_(boxes).fill(text)


def search(tab, console, text):
    """Searches as a user does, from the overview."""
    tab.goto(console.url)
    tab.keyboard.press("/")
    tab.keyboard.type(text)
    tab.keyboard.press("Enter")
    tab.wait_for_url(re.compile(r"/resources/\?"))


def shown_action(tab):
    """The action whose page the tab is about to show."""
    tab.wait_for_url(address := re.compile(r"/actions/([0-9a-f-]{36})/$"))
    return {"id": address.search(tab.url)[1]}
