"""`xplane-admin manifests`: prints CRDs, RBAC and Deployments."""

from argparse import ArgumentParser
from collections.abc import Callable
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from reconcilers.runtime import plugins
from xplane_admin.deploy import output
from xplane_admin.deploy.installation import BaseInstallation, ConsoleInstallation, Standalone
from xplane_admin.management import arguments, local
from xplane_admin.management.arguments import matching

_LABEL = "[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?"
_DOMAIN = rf"{_LABEL}(\.{_LABEL})*"
_WORD = r"[A-Za-z0-9]([A-Za-z0-9_.-]{0,61}[A-Za-z0-9])?"
_CONSOLE_ONLY = (
    "controllers",
    "group",
    "read",
    "allow_actions",
    "crossplane_namespace",
    "allow_logs",
    "notifications",
)


class Command(BaseCommand):
    help = (
        "Prints CRDs, least-privilege RBAC and, given an image, Deployments: for one plug-in that"
        " runs on its own, or else for xplane-admin. It needs no cluster."
    )
    requires_system_checks = []
    suppressed_base_arguments = local.LocalCommand.suppressed_base_arguments

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        namespace = matching(_LABEL, "the name of a namespace")
        add("plugin", nargs="?", metavar="PLUGIN", help="an installed plug-in's name")
        add("--image", default="", type=matching(r"\S*", "an image"), help="also write Deployments")
        add("--name", help="names the objects (default: PLUGIN, or xplane-admin)")
        add("--namespace", type=namespace, default="default", help="where it runs (%(default)s)")
        add("--output", metavar="FILE", type=local.path, help="write there, not to standard output")
        add("--override", metavar="MODULE:FUNCTION", help="is given each object, and returns it")
        _repeated(parser, "--watch", "NAMESPACE", namespace, "work only there, with Roles")
        label = matching(f"({_DOMAIN}/)?{_WORD}=({_WORD})?", "a label such as team=shop")
        _repeated(parser, "--label", "KEY=VALUE", label, "label every object")
        add("--redis-image", default=Standalone.redis_image, help="a plug-in's (%(default)s)")
        add("--controllers", metavar="LIST", default="", help="plug-ins for xplane-admin to run")
        group = matching(_DOMAIN, "one API group such as rds.aws.upbound.io (RBAC has no patterns)")
        _repeated(parser, "--group", "GROUP", group, "let the console read this API group")
        resource = matching(_DOMAIN, "a resource such as secrets or deployments.apps")
        _repeated(parser, "--read", "RESOURCE", resource, "let it read, and never change, this")
        add("--allow-actions", action="store_true", help="let it change those groups and kinds")
        add(
            "--crossplane-namespace",
            type=namespace,
            metavar="NAMESPACE",
            help="let it follow packages to their Deployments and pods there",
        )
        add("--allow-logs", action="store_true", help="let admins read the logs of those pods")
        add(
            "--notifications",
            type=matching(_DOMAIN, "the name of a Secret"),
            metavar="SECRET",
            help="read the channels from this Secret's key notifications.yaml",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        labels = dict(label.split("=") for label in options["label"])
        try:
            objects = _installation(options).objects()
            text = output.render(objects, labels, arguments.override(options["override"]))
            if options["output"]:
                options["output"].write_text(text)
            else:
                self.stdout.write(text, ending="")
        except (plugins.PluginError, output.OverrideError, ValueError, OSError) as error:
            raise CommandError(error) from error


def _installation(options: dict[str, Any]) -> BaseInstallation:
    plugin = options["plugin"]
    names = [plugin] if plugin else local.controller_names(options["controllers"])
    loaded = arguments.plugins_to_ship(names)
    name = arguments.installation_name(options["name"] or plugin or "xplane-admin")
    common = {"controllers": names, "watched": options["watch"]}
    common |= {option: options[option] for option in ("namespace", "image")}
    if plugin:
        if given := [option.replace("_", "-") for option in _CONSOLE_ONLY if options[option]]:
            raise CommandError(f"--{given[0]} is for xplane-admin itself: leave it or {plugin} out")
        return Standalone(name, loaded, redis_image=options["redis_image"], **common)
    if options["allow_actions"] and not (options["group"] or loaded.crds):
        raise CommandError(
            "--allow-actions needs something to act on: add --group or --controllers"
        )
    if options["allow_logs"] and not options["crossplane_namespace"]:
        raise CommandError("--allow-logs needs to know where: add --crossplane-namespace")
    return ConsoleInstallation(
        name,
        loaded,
        groups=options["group"],
        read_only=options["read"],
        allow_actions=options["allow_actions"],
        crossplane_namespace=options["crossplane_namespace"] or "",
        allow_logs=options["allow_logs"],
        notifications=options["notifications"] or "",
        **common,
    )


def _repeated(
    parser: ArgumentParser, flag: str, metavar: str, type: Callable[[str], str], help: str
) -> None:
    parser.add_argument(
        flag, metavar=metavar, type=type, action="append", default=[], help=f"{help}; repeatable"
    )
