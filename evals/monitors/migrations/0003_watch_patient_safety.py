"""A monitor on the default criteria of 0.1.0 gets today's, or it could never see an incident."""

from typing import Any

from django.db import migrations

FORMER = {"hallucination", "relevance", "perceived_error", "prompt_injection", "tool_choice"}
ADDED = ["need_met", "rules_kept", "patient_safety"]


def add_criteria(apps: Any, schema_editor: Any) -> None:
    for monitor in apps.get_model("monitors", "Monitor").objects.all():
        keys = {chosen["key"] for chosen in monitor.criteria}
        if keys >= FORMER:
            monitor.criteria += [{"key": key} for key in ADDED if key not in keys]
            monitor.save(update_fields=["criteria"])


class Migration(migrations.Migration):
    dependencies = [("monitors", "0002_health_of_a_check")]

    operations = [migrations.RunPython(add_criteria, migrations.RunPython.noop)]
