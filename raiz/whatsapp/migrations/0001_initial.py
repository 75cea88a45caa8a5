import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import raiz.workspaces.encryption


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("agents", "0001_initial"),
        ("conversations", "0001_initial"),
        ("workspaces", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Receipt",
            fields=[
                ("digest", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Channel",
            fields=[
                ("id", models.CharField(editable=False, max_length=30, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("phone_number_id", models.CharField(max_length=30)),
                ("business_account_id", models.CharField(max_length=30)),
                ("display_number", models.CharField(max_length=50)),
                ("display_name", models.CharField(max_length=200)),
                ("access_token", raiz.workspaces.encryption.EncryptedField()),
                ("app_secret", raiz.workspaces.encryption.EncryptedField()),
                ("verify_token", raiz.workspaces.encryption.EncryptedField()),
                ("is_connected", models.BooleanField(default=True)),
                ("agent_answers", models.BooleanField(default=True)),
                ("verified_at", models.DateTimeField(null=True)),
                ("last_webhook_at", models.DateTimeField(null=True)),
                ("bad_signature_at", models.DateTimeField(null=True)),
                ("problem", models.CharField(blank=True, max_length=30)),
                ("history_progress", models.PositiveSmallIntegerField(null=True)),
                (
                    "agent",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="channels", to="agents.agent"
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="channels", to="workspaces.workspace"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("message", "Message"),
                            ("edit", "Edit"),
                            ("revoke", "Revoke"),
                            ("identity", "Identity"),
                            ("status", "Status"),
                            ("problem", "Problem"),
                            ("history", "History"),
                            ("history_media", "History Media"),
                            ("history_progress", "History Progress"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "role",
                    models.CharField(
                        choices=[("contact", "Contact"), ("agent", "Agent"), ("team", "Team")],
                        default="contact",
                        max_length=7,
                    ),
                ),
                ("phone", models.CharField(blank=True, max_length=40)),
                ("user_id", models.CharField(blank=True, max_length=200)),
                ("name", models.CharField(blank=True, max_length=200)),
                ("wamid", models.CharField(blank=True, max_length=200)),
                ("about", models.CharField(blank=True, max_length=200)),
                ("text", models.TextField(blank=True)),
                ("wants_answer", models.BooleanField(default=False)),
                ("facts", models.JSONField(default=dict)),
                ("sent_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("failures", models.PositiveIntegerField(default=0)),
                (
                    "channel",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="events", to="whatsapp.channel"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Thread",
            fields=[
                (
                    "conversation",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="whatsapp",
                        serialize=False,
                        to="conversations.conversation",
                    ),
                ),
                ("phone", models.CharField(blank=True, db_index=True, max_length=40)),
                ("user_id", models.CharField(blank=True, db_index=True, max_length=200)),
                ("is_history", models.BooleanField(default=False)),
                ("contact_wrote_at", models.DateTimeField(null=True)),
                ("waiting_since", models.DateTimeField(null=True)),
                ("answer_at", models.DateTimeField(db_index=True, null=True)),
                (
                    "channel",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="threads", to="whatsapp.channel"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                ("id", models.CharField(editable=False, max_length=30, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("part", models.PositiveSmallIntegerField()),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("sending", "Sending"),
                            ("sent", "Sent"),
                            ("delivered", "Delivered"),
                            ("read", "Read"),
                            ("failed", "Failed"),
                            ("unconfirmed", "Unconfirmed"),
                            ("withheld", "Withheld"),
                        ],
                        default="queued",
                        max_length=11,
                    ),
                ),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("attempts", models.PositiveIntegerField(default=0)),
                ("retries", models.PositiveSmallIntegerField(default=0)),
                ("wamid", models.CharField(blank=True, db_index=True, max_length=200)),
                ("error_code", models.CharField(blank=True, max_length=30)),
                (
                    "message",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="conversations.message",
                    ),
                ),
                (
                    "thread",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="deliveries", to="whatsapp.thread"
                    ),
                ),
            ],
            options={
                "ordering": ["message__position", "part"],
            },
        ),
        migrations.AddConstraint(
            model_name="channel",
            constraint=models.UniqueConstraint(
                condition=models.Q(("is_connected", True)), fields=("phone_number_id",), name="one_channel_per_number"
            ),
        ),
        migrations.AddIndex(
            model_name="event",
            index=models.Index(fields=["kind", "due_at"], name="whatsapp_ev_kind_745cdc_idx"),
        ),
        migrations.AddIndex(
            model_name="event",
            index=models.Index(fields=["phone", "user_id"], name="whatsapp_ev_phone_8b05c2_idx"),
        ),
        migrations.AddIndex(
            model_name="delivery",
            index=models.Index(fields=["state", "due_at"], name="whatsapp_de_state_39c874_idx"),
        ),
        migrations.AddConstraint(
            model_name="delivery",
            constraint=models.UniqueConstraint(fields=("message", "part"), name="one_delivery_per_part"),
        ),
    ]
