"""Marks the groups that single sign-on fills, so that nobody loses access by the upgrade."""

from django.apps.registry import Apps
from django.conf import settings
from django.db import migrations


def mark(apps: Apps, _: object) -> None:
    records = apps.get_model("audit", "Record").objects.filter(outcome="applied")
    created = records.filter(verb="create", group="", kind="Group")
    by_admins = set(created.values_list("name", flat=True))
    memberships = apps.get_model("access", "Identity").groups.through.objects
    filled = set(memberships.values_list("group_id", flat=True))
    synced = set(records.filter(verb="sync_groups").values_list("detail", flat=True))

    def made_by_a_sign_in(name: str) -> bool:
        named = (f" {name}," in detail or f" {name}." in detail for detail in synced)
        return name not in by_admins and any(named)

    # The name of a mapped group is the admin's choice, and may be free at the provider.
    mapped = settings.XPLANE_OIDC_GROUP_MAP.values()
    for group in apps.get_model("auth", "Group").objects.exclude(name__in=mapped):
        if group.pk in filled or made_by_a_sign_in(group.name):
            apps.get_model("access", "ProviderGroup").objects.get_or_create(group=group)


class Migration(migrations.Migration):
    dependencies = [("access", "0002_provider_groups"), ("audit", "0001_initial")]

    operations = [migrations.RunPython(mark, migrations.RunPython.noop)]
