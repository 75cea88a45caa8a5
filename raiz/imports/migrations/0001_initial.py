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
            name="Import",
            fields=[
                ("id", models.CharField(editable=False, max_length=30, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("file_name", models.CharField(max_length=200)),
                ("format", models.CharField(max_length=10)),
                ("created_by", models.CharField(max_length=200)),
                ("language", models.CharField(max_length=10)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("reading", "Reading"),
                            ("waiting", "Waiting for you"),
                            ("importing", "Importing"),
                            ("completed", "Imported"),
                            ("failed", "Error"),
                            ("undoing", "Undoing"),
                            ("undone", "Undone"),
                        ],
                        db_index=True,
                        max_length=9,
                    ),
                ),
                ("error_message", models.TextField(null=True)),
                ("updated_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("at", models.DateTimeField(null=True)),
                ("answers", models.JSONField(default=dict)),
                ("questions", raiz.common.models.OrderedJSONField(default=list)),
                ("sample", raiz.common.models.OrderedJSONField(default=list)),
                ("added", models.PositiveIntegerField(default=0)),
                ("grown", models.PositiveIntegerField(default=0)),
                ("known", models.PositiveIntegerField(default=0)),
                ("ignored", models.PositiveIntegerField(default=0)),
                ("bad", models.PositiveIntegerField(default=0)),
                ("messages", models.PositiveIntegerField(default=0)),
                ("total", models.PositiveIntegerField(null=True)),
                ("not_undone", models.PositiveIntegerField(default=0)),
                ("lease", models.UUIDField(null=True)),
                ("lease_ends_at", models.DateTimeField(null=True)),
                (
                    "agent",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="imports", to="agents.agent"
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="imports", to="workspaces.workspace"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Chunk",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("data", models.BinaryField()),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="chunks", to="imports.import"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Line",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("line", models.PositiveIntegerField()),
                ("part", models.CharField(blank=True, max_length=200)),
                (
                    "outcome",
                    models.CharField(
                        choices=[
                            ("added", "Added"),
                            ("grown", "Extended"),
                            ("known", "Already there"),
                            ("ignored", "Not a message"),
                            ("bad", "Skipped"),
                        ],
                        max_length=7,
                    ),
                ),
                ("reason", models.TextField(null=True)),
                ("messages", models.PositiveIntegerField(default=0)),
                ("end_position", models.PositiveIntegerField(default=0)),
                ("before", models.JSONField(null=True)),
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
                    "owner",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="lines",
                        to="imports.import",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["owner", "part", "line", "id"], name="imports_lin_owner_i_3781c5_idx")
                ],
            },
        ),
    ]
