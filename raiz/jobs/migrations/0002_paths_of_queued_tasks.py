"""Tasks and schedules name functions by their paths, and some of those have changed."""

from typing import Any

from django.core.signing import BadSignature
from django.db import migrations
from django_q.signing import SignedPackage

MOVED = {"evals.engine.runner.work_on": "evals.runs.engine.runner.work_on"}
# Sweeps find what the first two would have done. The third's request is marked as interrupted.
GONE = {
    "evals.monitors.schedule.start_check",
    "evals.privacy.retention.erase_expired",
    "evals.insights.grouping.find_themes",
}


def follow_moves(apps: Any, schema_editor: Any) -> None:
    # A monitor's own `due_at` already says when its next check is.
    apps.get_model("django_q", "Schedule").objects.filter(func="evals.monitors.schedule.start_check").delete()
    for queued in apps.get_model("django_q", "OrmQ").objects.all():
        try:
            task = SignedPackage.loads(queued.payload)
        except BadSignature:  # No worker would take it either.
            continue
        if task["func"] in GONE:
            queued.delete()
        elif task["func"] in MOVED:
            queued.payload = SignedPackage.dumps(task | {"func": MOVED[task["func"]]})
            queued.save()


class Migration(migrations.Migration):
    dependencies = [
        ("server", "0001_initial"),
        ("django_q", "0019_alter_task_options_alter_ormq_key_alter_ormq_lock_and_more"),
    ]

    operations = [migrations.RunPython(follow_moves)]
