from typing import Any

from django.db import migrations, models


def mask_unless_turned_off(apps: Any, schema_editor: Any) -> None:
    """Saving a retention period stored the old default with it. Without a period, a row only says "do not mask"."""
    apps.get_model("privacy", "Policy").objects.exclude(retention_days=None).update(mask_personal_data=True)


class Migration(migrations.Migration):
    dependencies = [("privacy", "0002_time_of_the_next_erasure")]

    operations = [
        migrations.AlterField("policy", "mask_personal_data", models.BooleanField(default=True)),
        migrations.RunPython(mask_unless_turned_off, migrations.RunPython.noop),
    ]
