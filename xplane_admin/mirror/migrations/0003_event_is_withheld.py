from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("mirror", "0002_owners_and_config_maps"),
    ]

    operations = [
        migrations.AddField(
            model_name="event",
            name="is_withheld",
            field=models.BooleanField(
                db_default=False, help_text="Its message is masked until its object has been read."
            ),
        ),
    ]
