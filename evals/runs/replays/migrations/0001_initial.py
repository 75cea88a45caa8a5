import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import raiz.common.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("agents", "0001_initial"),
        ("conversations", "0001_initial"),
        ("engine", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Replay",
            fields=[
                (
                    "run_ptr",
                    models.OneToOneField(
                        auto_created=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        parent_link=True,
                        primary_key=True,
                        serialize=False,
                        to="engine.run",
                    ),
                ),
                ("candidate", raiz.common.models.OrderedJSONField(default=dict)),
                ("case_ids", models.JSONField()),
                ("feedback_case_id", models.CharField(max_length=30, null=True)),
                ("proposal", models.JSONField(null=True)),
                ("repeats", models.PositiveSmallIntegerField(default=1)),
                (
                    "base",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="agents.storedcontent"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
            bases=("engine.run",),
        ),
        migrations.CreateModel(
            name="ReplayResult",
            fields=[
                ("id", models.CharField(editable=False, max_length=30, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("position", models.PositiveIntegerField()),
                ("finished_at", models.DateTimeField(null=True)),
                ("error_code", models.CharField(max_length=30, null=True)),
                ("error_detail", models.TextField(blank=True)),
                ("erased", models.BooleanField(default=False)),
                ("case_id", models.CharField(db_index=True, max_length=30)),
                ("reply_message_id", models.CharField(max_length=30)),
                ("expectation", models.TextField(null=True)),
                ("preferred_response", models.TextField(null=True)),
                ("tool_results", raiz.common.models.OrderedJSONField(default=list)),
                ("attempts", raiz.common.models.OrderedJSONField(default=list)),
                ("unstable", models.BooleanField(default=False)),
                (
                    "verdict",
                    models.CharField(
                        choices=[("passed", "Passed"), ("failed", "Failed"), ("error", "Error")],
                        default="error",
                        max_length=6,
                    ),
                ),
                ("reply", models.TextField(null=True)),
                ("escalated", models.BooleanField(default=False)),
                ("handed_off", models.BooleanField(default=False)),
                ("tool_calls", raiz.common.models.OrderedJSONField(default=list)),
                ("reasons", models.JSONField(default=list)),
                (
                    "conversation",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="conversations.conversation",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="results",
                        to="replays.replay",
                    ),
                ),
            ],
            options={
                "abstract": False,
                "constraints": [models.UniqueConstraint(fields=("run", "position"), name="replayresult_once_per_run")],
            },
        ),
    ]
