"""The reference pages against the code, and the links between all pages."""

import argparse
import re

import click
import pytest
from django.core.management import BaseCommand, get_commands, load_command_class

from tests.support.wheel import CHECKOUT
from xplane_admin.analysis.diagnosis.causes import Code
from xplane_admin.client import commands

DOCS = CHECKOUT / "docs"
PAGES = sorted([*DOCS.rglob("*.md"), *CHECKOUT.glob("*.md")])
COMMANDS = sorted(name for name, app in get_commands().items() if app == "xplane_admin")


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def local_links(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-") for text in headings}


def words_of(parser):
    """Its long options and subcommands, and those of its subcommands."""
    for action in parser._actions:  # argparse has no public way to list them
        yield from (option for option in action.option_strings if option.startswith("--"))
        if isinstance(action, argparse._SubParsersAction):
            for name, subparser in action.choices.items():
                yield from (name, *words_of(subparser))


def client_commands():
    """Each command that is a client of the REST API, or each subcommand of one, by name."""
    for name in commands.COMMANDS:
        command = commands.group.get_command(None, name)
        if isinstance(command, click.Group):
            yield from ((f"{name} {word}", each) for word, each in command.commands.items())
        else:
            yield name, command


def documented_options(start):
    """The long options of the usage that begins with `start`, and of the groups that it names."""
    page = (DOCS / "reference/cli.md").read_text()
    [usage] = re.findall(rf"^{start} (.*(?:\n    .*)*)", page, re.MULTILINE)
    groups = re.findall(r"\b(?:CONSOLE|WHERE|LIST|FILTERS|ACTION)\b", usage)
    return set(re.findall(r"--[a-z-]+", usage)).union(*map(documented_options, groups))


def test_the_command_page_has_exactly_the_options_of_each_client_command():
    for name, command in client_commands():
        options = {word for one in command.params for word in one.opts if word.startswith("--")}
        assert documented_options(f"xplane-admin {name}") == options, name


def test_the_cause_page_lists_every_code_once():
    listed = re.findall(r"^\| `(\w+)` \|", prose(DOCS / "reference/causes.md"), re.MULTILINE)
    assert sorted(listed) == sorted(Code)


@pytest.mark.parametrize("command", COMMANDS)
def test_the_command_page_has_exactly_the_options_of_each_command(command):
    djangos = set(words_of(BaseCommand().create_parser("xplane-admin", "any")))
    if command == "bundle":
        djangos.remove("--version")  # this command has its own
    parser = load_command_class("xplane_admin", command).create_parser("xplane-admin", command)
    page = (DOCS / "reference/cli.md").read_text()
    usages = re.findall(rf"^xplane-admin {command}\b(.*(?:\n    .*)*)", page, re.MULTILINE)
    options = set(re.findall(r"--[a-z-]+", " ".join(usages)))
    subcommands = {name for one in usages for name in re.findall(r"^ ([a-z][a-z-]*)", one)}

    assert usages
    assert options | subcommands == set(words_of(parser)) - djangos


def test_every_link_leads_to_a_file_and_a_heading():
    broken = [
        (page.name, target.name, anchor)
        for page in PAGES
        for target, anchor in local_links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_the_index_lists_every_page():
    listed = {target for target, _ in local_links(DOCS / "index.md")}
    assert set(DOCS.rglob("*.md")) - listed == {DOCS / "index.md"}


def test_the_map_of_the_code_names_real_paths_and_every_package():
    text = prose(DOCS / "internals/architecture.md")
    named = set(re.findall(r"`((?:xplane_admin|reconcilers|templates|tests)/[\w/.]*)`", text))
    packages = (path.parent for path in CHECKOUT.glob("[rx]*/*/__init__.py"))

    assert [path for path in named if not (CHECKOUT / path).exists()] == []
    assert {f"{path.relative_to(CHECKOUT)}/" for path in packages} <= named
