import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import raiz.common.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("agents", "0001_initial"),
        ("evaluations", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Monitor",
            fields=[
                ("id", models.CharField(editable=False, max_length=30, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("name", models.CharField(max_length=200)),
                ("every", models.CharField(choices=[("day", "Every day"), ("week", "Every week")], max_length=4)),
                ("count", models.PositiveIntegerField()),
                ("criteria", raiz.common.models.OrderedJSONField()),
                ("email", models.BooleanField(default=True)),
                ("paused", models.BooleanField(default=False)),
                ("due_at", models.DateTimeField(db_index=True)),
                (
                    "agent",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="monitors", to="agents.agent"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Check",
            fields=[
                ("id", models.CharField(editable=False, max_length=30, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("ends_at", models.DateTimeField()),
                (
                    "outcome",
                    models.CharField(
                        choices=[
                            ("running", "Evaluating"),
                            ("empty", "No conversations"),
                            ("baseline", "Starting point"),
                            ("too_few", "Too few to tell"),
                            ("steady", "No drop seen"),
                            ("drop", "Real drop"),
                            ("failed", "Could not check"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="running",
                        max_length=9,
                    ),
                ),
                ("error_code", models.CharField(max_length=30, null=True)),
                ("error_detail", models.TextField(blank=True)),
                ("judge", models.CharField(blank=True, max_length=300)),
                ("samples", models.JSONField(default=dict)),
                ("readings", models.JSONField(default=dict)),
                ("drops", models.JSONField(default=list)),
                ("email_failed", models.BooleanField(default=False)),
                (
                    "evaluation",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="monitor_check",
                        to="evaluations.evaluation",
                    ),
                ),
                (
                    "monitor",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="checks",
                        to="monitors.monitor",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("monitor", "ends_at"), name="one_check_per_period")],
            },
        ),
    ]
