"""An attempt's record names its content by hash, so that it outlives a content that is erased."""

from typing import Any

from django.db import migrations, models


def copy_hashes(apps: Any, schema_editor: Any) -> None:
    stored = apps.get_model("agents", "StoredContent").objects.filter(pk=models.OuterRef("stored_id"))
    apps.get_model("replays", "AttemptRecord").objects.update(
        agent_id=models.Subquery(stored.values("agent_id")), content_sha256=models.Subquery(stored.values("sha256"))
    )


class Migration(migrations.Migration):
    dependencies = [("replays", "0006_conversation_of_a_scenario")]

    operations = [
        migrations.AddField(
            "attemptrecord",
            "agent",
            models.ForeignKey("agents.agent", models.CASCADE, null=True, related_name="+", db_index=False),
        ),
        migrations.AddField("attemptrecord", "content_sha256", models.CharField(max_length=64, null=True)),
        migrations.RunPython(copy_hashes, migrations.RunPython.noop),
    ]
