"""`xplane-admin render`: runs a Composition offline and prints the result."""

from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path
from typing import Any

import orjson
from django.core.management.base import BaseCommand, CommandError

from reconcilers.composition.rendering import offline
from reconcilers.composition.rendering.messages import FunctionError
from reconcilers.composition.rendering.render import RenderError
from reconcilers.resource import dumping, parsing
from reconcilers.resource.keys import Object
from xplane_admin.management import local


class Command(BaseCommand):
    help = (
        "Prints what a Composition makes of a composite or a claim. It needs no cluster, database"
        " or Docker. A folder can stand for any file of objects."
    )
    requires_system_checks = []
    suppressed_base_arguments = local.LocalCommand.suppressed_base_arguments

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("composite", metavar="XR", type=local.path, help="a composite or, with --xrd, a claim")
        add("composition", metavar="COMPOSITION", type=local.path, help="its Composition")
        functions = "the Functions that it names; built-in ones are recognised without this"
        add("functions", metavar="FUNCTIONS", type=local.path, nargs="?", help=functions)
        add("--xrd", metavar="FILE", type=local.path, help="fill in this XRD's defaults")
        files: dict[str, Any] = {"metavar": "FILE", "type": local.path, "action": "append"}
        add("-o", "--observed-resources", **files, help="children that exist; repeatable")
        required = "objects that steps may require, such as EnvironmentConfigs; repeatable"
        add("-e", "--required-resources", "--extra-resources", **files, help=required)
        add("--function-credentials", **files, help="Secrets that steps name; repeatable")
        pairs: dict[str, Any] = {"type": _pair, "action": "append"}
        add("--context-files", metavar="KEY=FILE", **pairs, help="JSON or YAML for the context")
        add("--context-values", metavar="KEY=JSON", **pairs, help="the same inline, which wins")
        switch: dict[str, Any] = {"action": "store_true"}
        add("-r", "--include-function-results", **switch, help="also print what the steps said")
        add("-x", "--include-full-xr", **switch, help="also print the XR's metadata and spec")
        add("-c", "--include-context", **switch, help="also print the last step's context")

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            output = offline.run(_inputs(options))
        except (parsing.ReadError, RenderError, FunctionError) as error:
            raise CommandError(error) from None
        for warning in output.warnings():
            self.stderr.write(f"Warning: {warning}")
        for document in output.documents(
            full=options["include_full_xr"],
            results=options["include_function_results"],
            context=options["include_context"],
        ):
            self.stdout.write(f"---\n{dumping.dump(document)}")


def _inputs(options: dict[str, Any]) -> offline.Inputs:
    return offline.Inputs(
        options["composite"],
        options["composition"],
        options["functions"],
        options["xrd"],
        options["observed_resources"] or [],
        [*(options["required_resources"] or []), *(options["function_credentials"] or [])],
        _context(options["context_files"] or [], options["context_values"] or []),
    )


def _context(files: list[tuple[str, str]], values: list[tuple[str, str]]) -> Object:
    context = {}
    for key, name in files:
        with parsing.reading(name), Path(name).expanduser().open("rb") as file:
            context[key] = _value(file.read(parsing.LIMITS.size + 1))
    for key, text in values:
        with parsing.reading(f"--context-values {key}"):
            context[key] = _value(text.encode(errors="surrogateescape"))
    return context


def _value(data: bytes) -> Any:
    found = [value for _, value in parsing.documents(parsing.decode(data)) if value is not None]
    if len(found) != 1:
        raise parsing.ReadError(0, f"expected one value, and found {len(found)}.")
    return orjson.loads(orjson.dumps(found[0]))


def _pair(text: str) -> tuple[str, str]:
    key, _, value = text.partition("=")
    if not (key and value):
        raise ArgumentTypeError(f"{text!r} needs a key, =, and a value")
    return key, value
