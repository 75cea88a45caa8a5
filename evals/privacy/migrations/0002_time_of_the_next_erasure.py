from typing import Any

import django.utils.timezone
from django.db import migrations, models


def take_over_the_schedule(apps: Any, schema_editor: Any) -> None:
    schedules = apps.get_model("django_q", "Schedule").objects.filter(func="evals.privacy.retention.erase_expired")
    for next_run in schedules.exclude(next_run=None).values_list("next_run", flat=True):
        apps.get_model("privacy", "Policy").objects.update(next_erasure_at=next_run)
    schedules.delete()


class Migration(migrations.Migration):
    dependencies = [
        ("privacy", "0001_initial"),
        ("django_q", "0019_alter_task_options_alter_ormq_key_alter_ormq_lock_and_more"),
    ]

    operations = [
        migrations.AddField("policy", "next_erasure_at", models.DateTimeField(default=django.utils.timezone.now)),
        migrations.RunPython(take_over_the_schedule),
    ]
