import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import raiz.common.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("agents", "0001_initial"),
        ("workspaces", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Conversation",
            fields=[
                ("id", models.CharField(editable=False, max_length=30, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "origin",
                    models.CharField(
                        choices=[("live", "Live"), ("simulated", "Simulated"), ("playground", "Playground")],
                        default="live",
                        max_length=10,
                    ),
                ),
                ("external_id", models.CharField(max_length=200, null=True)),
                ("channel", models.CharField(default="whatsapp", max_length=50)),
                ("contact", models.JSONField(default=dict)),
                ("metadata", raiz.common.models.OrderedJSONField(default=dict)),
                (
                    "status",
                    models.CharField(choices=[("open", "Open"), ("closed", "Closed")], default="open", max_length=6),
                ),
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
                ("closed_at", models.DateTimeField(null=True)),
                ("escalated", models.BooleanField(default=False)),
                ("handed_off", models.BooleanField(default=False)),
                ("updated_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("message_count", models.PositiveIntegerField(default=0)),
                ("last_message_at", models.DateTimeField(null=True)),
                ("preview", models.CharField(blank=True, max_length=140)),
                ("has_reply", models.BooleanField(default=False)),
                ("next_position", models.PositiveIntegerField(default=0)),
                ("turn_position", models.PositiveIntegerField(null=True)),
                ("turn_deadline", models.DateTimeField(null=True)),
                (
                    "agent",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="conversations",
                        to="agents.agent",
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="conversations",
                        to="workspaces.workspace",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Message",
            fields=[
                ("id", models.CharField(editable=False, max_length=30, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("position", models.PositiveIntegerField()),
                ("external_id", models.CharField(max_length=200, null=True)),
                (
                    "role",
                    models.CharField(
                        choices=[("contact", "Contact"), ("agent", "Agent"), ("team", "Team")], max_length=7
                    ),
                ),
                ("text", models.TextField(blank=True)),
                ("sent_at", models.DateTimeField(null=True)),
                (
                    "status",
                    models.CharField(
                        choices=[("completed", "Completed"), ("failed", "Failed")], default="completed", max_length=9
                    ),
                ),
                ("error_code", models.CharField(max_length=30, null=True)),
                ("tool_calls", raiz.common.models.OrderedJSONField(default=list)),
                ("latency_ms", models.PositiveIntegerField(null=True)),
                ("node_id", models.CharField(max_length=64, null=True)),
                ("end_node_id", models.CharField(max_length=64, null=True)),
                (
                    "agent_version",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="agents.agentversion",
                    ),
                ),
                (
                    "conversation",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="messages",
                        to="conversations.conversation",
                    ),
                ),
            ],
            options={
                "ordering": ["position"],
            },
        ),
        migrations.CreateModel(
            name="SearchEntry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("words", models.TextField()),
                (
                    "conversation",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="conversations.conversation"
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="conversation",
            index=models.Index(fields=["workspace", "origin", "id"], name="conversatio_workspa_b813ef_idx"),
        ),
        migrations.AddIndex(
            model_name="conversation",
            index=models.Index(fields=["workspace", "origin", "status", "id"], name="conversatio_workspa_3a1d38_idx"),
        ),
        migrations.AddIndex(
            model_name="conversation",
            index=models.Index(
                fields=["workspace", "origin", "close_reason", "id"], name="conversatio_workspa_0b94eb_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="conversation",
            index=models.Index(fields=["agent", "origin", "id"], name="conversatio_agent_i_ed1aad_idx"),
        ),
        migrations.AddIndex(
            model_name="conversation",
            index=models.Index(fields=["agent", "origin", "status", "id"], name="conversatio_agent_i_ee59ee_idx"),
        ),
        migrations.AddIndex(
            model_name="conversation",
            index=models.Index(fields=["agent", "origin", "close_reason", "id"], name="conversatio_agent_i_cc3b18_idx"),
        ),
        migrations.AddIndex(
            model_name="conversation",
            index=models.Index(
                fields=["agent", "origin", "status", "closed_at", "has_reply", "id"], name="conversation_draw"
            ),
        ),
        migrations.AddIndex(
            model_name="conversation",
            index=models.Index(fields=["status", "updated_at"], name="conversatio_status_b6d90e_idx"),
        ),
        migrations.AddIndex(
            model_name="conversation",
            index=models.Index(fields=["turn_deadline"], name="conversatio_turn_de_9f5dc3_idx"),
        ),
        migrations.AddConstraint(
            model_name="conversation",
            constraint=models.UniqueConstraint(
                fields=("external_id", "agent"), name="one_conversation_per_external_id"
            ),
        ),
        migrations.AddConstraint(
            model_name="message",
            constraint=models.UniqueConstraint(fields=("conversation", "position"), name="one_message_per_position"),
        ),
        migrations.AddConstraint(
            model_name="message",
            constraint=models.UniqueConstraint(
                condition=models.Q(("external_id__isnull", False)),
                fields=("external_id", "conversation"),
                name="one_message_per_external_id",
            ),
        ),
    ]
