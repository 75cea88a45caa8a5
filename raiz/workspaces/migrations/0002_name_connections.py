from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def move_models_to_choices(apps: Any, schema_editor: Any) -> None:
    """The one connection of each workspace is now named "default". The key is not read, so none can be lost."""
    workspaces = apps.get_model("workspaces", "Workspace").objects
    saved = apps.get_model("workspaces", "ModelConnection").objects
    for workspace_id, judge, customer in saved.values_list("workspace_id", "judge_model", "customer_model"):
        choices = {role: f"default::{model}" for role, model in [("judge", judge), ("customer", customer)] if model}
        workspaces.filter(pk=workspace_id).update(model_choices=choices)
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.execute("SET CONSTRAINTS ALL IMMEDIATE")


class Migration(migrations.Migration):
    dependencies = [("workspaces", "0001_initial")]

    operations = [
        migrations.AddField("workspace", "model_choices", models.JSONField(default=dict)),
        migrations.AddField("modelconnection", "name", models.CharField(default="default", max_length=40)),
        migrations.AddField("modelconnection", "kind", models.CharField(blank=True, max_length=20)),
        migrations.AlterField(
            "modelconnection",
            "workspace",
            models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="connections", to="workspaces.workspace"
            ),
        ),
        migrations.AddConstraint(
            "modelconnection", models.UniqueConstraint(fields=("workspace", "name"), name="one_connection_per_name")
        ),
        migrations.RunPython(move_models_to_choices),
        migrations.RemoveField("modelconnection", "judge_model"),
        migrations.RemoveField("modelconnection", "customer_model"),
    ]
