"""Reads from the audit trail which token made which, so that revoking reaches earlier tokens."""

from django.apps.registry import Apps
from django.db import migrations


def find_parents(apps: Apps, _: object) -> None:
    records = apps.get_model("audit", "Record").objects
    made = records.filter(verb="create_token", outcome="applied", token_id__isnull=False)
    makers = {uid: str(maker) for uid, maker in made.values_list("uid", "token_id")}
    tokens = apps.get_model("access", "Token").objects
    existing = {str(id) for id in tokens.values_list("id", flat=True)}
    for id in existing & makers.keys():
        parent: str | None = makers[id]
        while parent and parent not in existing:  # it was revoked, which then ended no other
            parent = makers.get(parent)
        tokens.filter(id=id).update(parent=parent)


class Migration(migrations.Migration):
    dependencies = [("access", "0004_token_parent"), ("audit", "0001_initial")]

    operations = [migrations.RunPython(find_parents, migrations.RunPython.noop)]
