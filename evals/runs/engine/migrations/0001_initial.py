import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("agents", "0001_initial"),
        ("workspaces", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Run",
            fields=[
                ("id", models.CharField(editable=False, max_length=30, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("kind", models.CharField(max_length=20)),
                ("name", models.CharField(max_length=200, null=True)),
                ("model_names", models.JSONField()),
                ("trial_model", models.BooleanField(default=False)),
                ("prompt_version", models.TextField()),
                ("total", models.PositiveIntegerField()),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("completed", "Completed"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="queued",
                        max_length=9,
                    ),
                ),
                ("error_code", models.CharField(max_length=30, null=True)),
                ("error_detail", models.TextField(blank=True)),
                ("usage_by_model", models.JSONField(default=dict)),
                ("prices", models.JSONField(default=dict)),
                ("max_cost_usd", models.FloatField(null=True)),
                ("max_tokens", models.PositiveIntegerField(null=True)),
                ("final_summary", models.JSONField(null=True)),
                ("completed_at", models.DateTimeField(null=True)),
                ("lease", models.UUIDField(null=True)),
                ("lease_ends_at", models.DateTimeField(db_index=True, null=True)),
                ("cluster", models.CharField(blank=True, max_length=300)),
                ("crashes", models.PositiveIntegerField(default=0)),
                (
                    "agent",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="runs",
                        to="agents.agent",
                    ),
                ),
                (
                    "created_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "stored",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="agents.storedcontent",
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="runs", to="workspaces.workspace"
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["agent", "created_at"], name="engine_run_agent_i_1a6c2b_idx")],
            },
        ),
    ]
