import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

CASCADE = django.db.models.deletion.CASCADE


class Migration(migrations.Migration):
    dependencies = [
        ("conversations", "0001_initial"),
        ("engine", "0003_waiting_on_the_provider"),
        ("insights", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="ThemeRun",
            fields=[
                (
                    "run_ptr",
                    models.OneToOneField(
                        auto_created=True,
                        on_delete=CASCADE,
                        parent_link=True,
                        primary_key=True,
                        serialize=False,
                        to="engine.run",
                    ),
                ),
                ("weak", models.PositiveIntegerField()),
                ("ideas", models.JSONField(default=list)),
                (
                    "source",
                    models.ForeignKey(on_delete=CASCADE, related_name="theme_runs", to="evaluations.evaluation"),
                ),
            ],
            options={"abstract": False},
            bases=("engine.run",),
        ),
        migrations.CreateModel(
            name="ThemeBatch",
            fields=[
                ("id", models.CharField(editable=False, max_length=30, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("position", models.PositiveIntegerField()),
                ("finished_at", models.DateTimeField(null=True)),
                ("error_code", models.CharField(max_length=30, null=True)),
                ("error_detail", models.TextField(blank=True)),
                ("erased", models.BooleanField(default=False)),
                ("result_ids", models.JSONField()),
                ("chosen", models.JSONField(default=dict)),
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
                        db_index=False, on_delete=CASCADE, related_name="batches", to="insights.themerun"
                    ),
                ),
            ],
            options={
                "abstract": False,
                "constraints": [models.UniqueConstraint(fields=("run", "position"), name="themebatch_once_per_run")],
            },
        ),
        migrations.AddField(
            model_name="theme",
            name="run",
            field=models.ForeignKey(null=True, on_delete=CASCADE, related_name="themes", to="insights.themerun"),
        ),
    ]
