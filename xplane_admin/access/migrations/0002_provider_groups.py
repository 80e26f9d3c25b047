import django.contrib.auth.validators
import django.db.models.deletion
from django.db import migrations, models

import xplane_admin.access.models.users


class Migration(migrations.Migration):
    dependencies = [
        ("access", "0001_initial"),
        ("auth", "0012_alter_user_first_name_max_length"),
    ]

    operations = [
        migrations.CreateModel(
            name="ProviderGroup",
            fields=[
                (
                    "group",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="provider",
                        serialize=False,
                        to="auth.group",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="identity",
            name="groups_problem",
            field=models.TextField(
                blank=True,
                db_default="",
                help_text="Why the last sign-in could not set all the groups.",
            ),
        ),
        migrations.AlterField(
            model_name="user",
            name="username",
            field=models.CharField(
                error_messages={"unique": "A user with that username already exists."},
                max_length=150,
                unique=True,
                validators=[
                    django.contrib.auth.validators.UnicodeUsernameValidator(),
                    xplane_admin.access.models.users.validate_distinct,
                ],
            ),
        ),
    ]
