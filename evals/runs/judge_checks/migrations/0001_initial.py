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
            name="JudgeCheck",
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
            ],
            options={
                "abstract": False,
            },
            bases=("engine.run",),
        ),
        migrations.CreateModel(
            name="JudgeCheckResult",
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
                (
                    "outcome",
                    models.CharField(
                        choices=[
                            ("reversed", "Reversed"),
                            ("original_passed", "Original Passed"),
                            ("preferred_failed", "Preferred Failed"),
                            ("good_reply_failed", "Good Reply Failed"),
                            ("not_judged", "Not Judged"),
                            ("as_expected", "As Expected"),
                        ],
                        default="not_judged",
                        max_length=20,
                    ),
                ),
                ("original", models.JSONField(null=True)),
                ("preferred", models.JSONField(null=True)),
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
                        to="judging.judgecheck",
                    ),
                ),
            ],
            options={
                "abstract": False,
                "constraints": [
                    models.UniqueConstraint(fields=("run", "position"), name="judgecheckresult_once_per_run")
                ],
            },
        ),
        migrations.CreateModel(
            name="Opinion",
            fields=[
                ("id", models.CharField(editable=False, max_length=30, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("result_id", models.CharField(max_length=30)),
                ("criterion", models.CharField(blank=True, max_length=60)),
                ("criterion_name", models.CharField(blank=True, max_length=50)),
                ("judge", models.TextField()),
                ("agrees", models.BooleanField()),
                ("author", models.CharField(max_length=250)),
                ("author_name", models.CharField(max_length=200)),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="opinions", to="engine.run"
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("result_id", "criterion", "author"), name="one_opinion_each")
                ],
            },
        ),
    ]
