from typing import Any

from django.db import migrations


def make_runs(apps: Any, schema_editor: Any) -> None:
    """A grouping that had not finished has no batches to go on with, so it fails, and can be asked for again."""
    for grouping in apps.get_model("insights", "Grouping").objects.select_related("evaluation"):
        evaluation, is_complete = grouping.evaluation, grouping.stage == "completed"
        apps.get_model("insights", "ThemeRun").objects.create(
            id=grouping.id,
            created_at=grouping.created_at,
            completed_at=grouping.created_at,
            workspace_id=evaluation.workspace_id,
            agent_id=evaluation.agent_id,
            stored_id=evaluation.stored_id,
            source=evaluation,
            kind="themes",
            weak=grouping.weak,
            total=0,
            final_summary={"done": 0},
            model_names={"judge": grouping.model},
            prices={grouping.model: None},
            usage_by_model={grouping.model: grouping.usage} if grouping.usage else {},
            status="completed" if is_complete else "failed",
            error_code=None if is_complete else grouping.failure or "INTERRUPTED",
        )
        apps.get_model("insights", "Theme").objects.filter(grouping=grouping).update(run_id=grouping.id)


class Migration(migrations.Migration):
    dependencies = [("insights", "0002_theme_runs")]

    operations = [migrations.RunPython(make_runs)]
