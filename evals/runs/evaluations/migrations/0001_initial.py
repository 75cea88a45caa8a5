import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import raiz.common.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("conversations", "0001_initial"),
        ("engine", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Evaluation",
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
                ("folded_name", models.TextField()),
                ("config", raiz.common.models.OrderedJSONField()),
                ("clock", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "repeat_of",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="repeats",
                        to="evaluations.evaluation",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
            bases=("engine.run",),
        ),
        migrations.CreateModel(
            name="EvaluationResult",
            fields=[
                ("id", models.CharField(editable=False, max_length=30, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("position", models.PositiveIntegerField()),
                ("finished_at", models.DateTimeField(null=True)),
                ("error_code", models.CharField(max_length=30, null=True)),
                ("error_detail", models.TextField(blank=True)),
                ("erased", models.BooleanField(default=False)),
                ("personality", models.CharField(max_length=60, null=True)),
                ("scenario", models.JSONField(null=True)),
                ("progress", raiz.common.models.OrderedJSONField(default=dict)),
                (
                    "close_reason",
                    models.CharField(
                        choices=[
                            ("resolved", "Resolved"),
                            ("abandoned", "Abandoned"),
                            ("handoff", "Handed over"),
                            ("error", "Error"),
                            ("unknown", "Unknown"),
                        ],
                        max_length=10,
                        null=True,
                    ),
                ),
                ("close_label", models.CharField(max_length=200, null=True)),
                ("agent_version_ids", models.JSONField(default=list)),
                ("latencies", models.JSONField(default=list)),
                ("findings", models.JSONField(default=list)),
                ("rank", models.FloatField(default=-1)),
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
                        to="evaluations.evaluation",
                    ),
                ),
            ],
            options={
                "abstract": False,
                "indexes": [models.Index(fields=["run", "rank", "id"], name="evaluations_run_id_16b8a1_idx")],
                "constraints": [
                    models.UniqueConstraint(fields=("run", "position"), name="evaluationresult_once_per_run")
                ],
            },
        ),
    ]
