import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("access", "0003_mark_provider_groups")]

    operations = [
        migrations.AddField(
            model_name="token",
            name="parent",
            field=models.ForeignKey(
                help_text="The token that made it.",
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="access.token",
            ),
        ),
    ]
