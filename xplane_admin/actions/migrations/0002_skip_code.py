from django.apps.registry import Apps
from django.db import migrations, models


def code_earlier_pauses(apps: Apps, schema_editor: object) -> None:
    """Undo reads this one code from stored rows, which had only the sentence."""
    targets = apps.get_model("actions", "ActionTarget").objects
    found = targets.filter(outcome="skipped", detail="It was already paused.")
    found.update(skip_code="already_paused")


class Migration(migrations.Migration):
    dependencies = [
        ("actions", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="actiontarget",
            name="skip_code",
            field=models.TextField(
                blank=True,
                choices=[
                    ("already_paused", "Already Paused"),
                    ("paused_before", "Paused Before"),
                    ("not_paused", "Not Paused"),
                    ("paused", "Paused"),
                    ("gone", "Gone"),
                ],
                default="",
            ),
        ),
        migrations.AddField(
            model_name="actiontarget",
            name="waiting",
            field=models.JSONField(
                help_text="What a confirmed resume may let go ahead.", null=True
            ),
        ),
        migrations.AlterField(
            model_name="actiontarget",
            name="recovery",
            field=models.TextField(
                choices=[
                    ("none", "None"),
                    ("pending", "Pending"),
                    ("recovered", "Recovered"),
                    ("healthy", "Healthy"),
                    ("paused_below", "Paused Below"),
                    ("not_recovered", "Not Recovered"),
                    ("deleted", "Deleted"),
                    ("unknown", "Unknown"),
                ],
                default="none",
            ),
        ),
        migrations.RunPython(code_earlier_pauses, migrations.RunPython.noop),
    ]
