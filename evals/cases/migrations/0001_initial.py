import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import raiz.common.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("agents", "0001_initial"),
        ("conversations", "0001_initial"),
        ("workspaces", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Case",
            fields=[
                ("id", models.CharField(editable=False, max_length=30, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("reply_message_id", models.CharField(max_length=30, unique=True)),
                ("agent_version_id", models.CharField(max_length=30, null=True)),
                (
                    "source",
                    models.CharField(
                        choices=[("authored", "Feedback"), ("correction", "Correction"), ("sample", "Sample")],
                        max_length=10,
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[("open", "Open"), ("kept", "Kept"), ("dismissed", "Dismissed")],
                        default="open",
                        max_length=9,
                    ),
                ),
                (
                    "feedback_kind",
                    models.CharField(
                        choices=[("incorrect", "Incorrect"), ("incomplete", "Incomplete"), ("simpler", "Simpler")],
                        max_length=10,
                        null=True,
                    ),
                ),
                ("expectation", models.TextField(null=True)),
                ("preferred_response", models.TextField(null=True)),
                ("tool_results", raiz.common.models.OrderedJSONField(default=list)),
                ("after_handover", models.BooleanField(default=False)),
                ("version", models.PositiveIntegerField(default=1)),
                ("updated_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "agent",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="cases",
                        to="agents.agent",
                    ),
                ),
                (
                    "conversation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="cases",
                        to="conversations.conversation",
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="cases", to="workspaces.workspace"
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["agent", "status", "id"], name="cases_case_agent_i_5b7a13_idx")],
            },
        ),
    ]
