"""`xplane-admin bundle`: writes an OLM bundle."""

from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from reconcilers.operators.watches import setting as watches_setting
from reconcilers.runtime import plugins
from xplane_admin.bundle import generating, reading, strategy, validation, writing
from xplane_admin.deploy import output
from xplane_admin.deploy.installation import Standalone
from xplane_admin.management import arguments, local

_CHANNEL = r"[A-Za-z0-9][A-Za-z0-9_.-]*"
_SAMPLES = (Path("samples"), Path("config", "samples"))


class Command(BaseCommand):
    help = (
        "Writes the bundle from which Operator Lifecycle Manager installs a plug-in, and keeps"
        " what you wrote in it by hand. It needs no cluster."
    )
    requires_system_checks = []
    suppressed_base_arguments = local.LocalCommand.suppressed_base_arguments - {"--version"}

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        # Django gives every command a --version of its own.
        return super().create_parser(prog_name, subcommand, conflict_handler="resolve", **kwargs)

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        image = arguments.matching(r"[\w][\w.:/@-]*", "an image such as example.org/notes:0.1.0")
        channels = arguments.matching(f"{_CHANNEL}(,{_CHANNEL})*", "a list such as alpha,stable")
        channel = arguments.matching(_CHANNEL, "a channel such as stable")
        add("plugin", metavar="PLUGIN", help="an installed plug-in's name")
        add("--version", required=True, type=_version, help="the release, such as 0.1.0")
        add("--image", required=True, type=image, help="the image that has the plug-in")
        add("--name", help="names the package and its objects (default: PLUGIN)")
        add("--dir", metavar="D", type=local.path, default=Path("bundle"), help="default: bundle")
        add("--samples", metavar="PATH", type=local.path, help="default: samples, config/samples")
        add("--channels", metavar="LIST", type=channels, help="default: as before, or alpha")
        add("--default-channel", metavar="CHANNEL", type=channel, help="default: as before")
        add("--replaces", metavar="VERSION", type=_replaced, help="or none (default: the last)")
        add("--redis-image", type=image, default=Standalone.redis_image, help="(%(default)s)")
        add("--override", metavar="MODULE:FUNCTION", help="is given each object, and returns it")

    def handle(self, *args: Any, **options: Any) -> None:
        folder = options["dir"]
        try:
            generator = _generator(options)
            inner = folder / "manifests"
            before = reading.read_manifests(inner) if inner.exists() else []
            bundle = generator.bundle(folder, before)
            changes = writing.changes(bundle, before)
            writing.write(changes)
        except (plugins.PluginError, output.OverrideError, ValueError, OSError) as error:
            raise CommandError(error) from error
        for file, text in sorted(changes.items()):
            self.stdout.write(f"{'wrote' if text else 'removed'} {file}")
        if not changes:
            self.stdout.write(f"{folder} is up to date")
        for note in generator.notes:
            self.stderr.write(f"note: {note}", style_func=str)


def _generator(options: dict[str, Any]) -> generating.Generator:
    plugin = options["plugin"]
    if plugin == watches_setting.CONTROLLER and not options["name"]:
        raise CommandError("a Helm or Ansible operator's package needs a name: give --name")
    loaded = arguments.plugins_to_ship([plugin])
    name = arguments.installation_name(options["name"] or plugin)
    installation = Standalone(
        name,
        loaded,
        controllers=[plugin],
        namespace=strategy.OWN_NAMESPACE,
        watched=[strategy.TARGET_NAMESPACE],
        image=options["image"],
        redis_image=options["redis_image"],
    )
    objects = output.finish(installation.objects(), {}, arguments.override(options["override"]))
    release = generating.Release(
        name,
        options["version"],
        options["replaces"] or "",
        options["channels"] or "",
        options["default_channel"] or "",
    )
    samples = options["samples"] or next(filter(Path.is_dir, _SAMPLES), None)
    return generating.Generator(
        release, loaded, objects, generating.read_samples(samples) if samples else None
    )


def _version(text: str) -> str:
    version = text.removeprefix("v")
    if not validation.SEMANTIC_VERSION.fullmatch(version):
        raise ArgumentTypeError(f"{text!r} is not a semantic version such as 1.2.3 or 1.2.3-rc.1")
    if "+" in version or version != version.lower():
        raise ArgumentTypeError(f"{text!r} becomes part of a name, so cannot have + or capitals")
    return version


def _replaced(text: str) -> str:
    return text if text == generating.NOTHING else _version(text)
