"""Apart from the one before, since PostgreSQL alters no table whose keys were updated in the same transaction."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("replays", "0007_attempts_by_hash")]

    operations = [
        migrations.RemoveIndex("attemptrecord", "replays_att_stored__961cd6_idx"),
        migrations.RemoveField("attemptrecord", "stored"),
        migrations.AlterField(
            "attemptrecord",
            "agent",
            models.ForeignKey("agents.agent", models.CASCADE, related_name="attempt_records", db_index=False),
        ),
        migrations.AlterField("attemptrecord", "content_sha256", models.CharField(max_length=64)),
        migrations.AddIndex(
            "attemptrecord", models.Index(fields=["agent", "content_sha256", "wording"], name="attempts_at_a_content")
        ),
    ]
