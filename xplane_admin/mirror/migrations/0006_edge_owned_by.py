from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("mirror", "0005_resource_is_transient"),
    ]

    operations = [
        migrations.AlterField(
            model_name="edge",
            name="type",
            field=models.TextField(
                choices=[
                    ("binds", "binds"),
                    ("composes", "composes"),
                    ("class", "class"),
                    ("provider_config", "provider_config"),
                    ("credentials", "credentials"),
                    ("connection_secret", "connection_secret"),
                    ("reference", "reference"),
                    ("selects", "selects"),
                    ("secret", "secret"),
                    ("config_map", "config_map"),
                    ("provider", "provider"),
                    ("definition", "definition"),
                    ("composition", "composition"),
                    ("revision", "revision"),
                    ("revision_of", "revision_of"),
                    ("function", "function"),
                    ("requires", "requires"),
                    ("environment", "environment"),
                    ("usage_of", "usage_of"),
                    ("usage_by", "usage_by"),
                    ("uses", "uses"),
                    ("held_by", "held_by"),
                    ("owned_by", "owned_by"),
                    ("installs", "installs"),
                    ("depends_on", "depends_on"),
                    ("runtime_config", "runtime_config"),
                    ("applies", "applies"),
                    ("created_by", "created_by"),
                    ("wraps", "wraps"),
                ]
            ),
        ),
    ]
