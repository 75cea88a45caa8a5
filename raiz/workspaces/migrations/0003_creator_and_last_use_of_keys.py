from typing import Any

from django.db import migrations, models


def name_creators(apps: Any, schema_editor: Any) -> None:
    keys = apps.get_model("workspaces", "ApiKey").objects
    for key_id, name in keys.exclude(created_by=None).values_list("id", "created_by__name"):
        keys.filter(pk=key_id).update(creator_name=name)


class Migration(migrations.Migration):
    dependencies = [("workspaces", "0002_name_connections")]

    operations = [
        migrations.AddField("apikey", "creator_name", models.CharField(blank=True, default="", max_length=200)),
        migrations.AddField("apikey", "last_used_at", models.DateTimeField(null=True)),
        migrations.RunPython(name_creators, migrations.RunPython.noop),
    ]
