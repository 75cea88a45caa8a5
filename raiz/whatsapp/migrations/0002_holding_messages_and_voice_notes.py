import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("whatsapp", "0001_initial"), ("conversations", "0002_waiting_contacts")]

    operations = [
        migrations.RenameField("thread", "waiting_since", "asked_at"),
        migrations.AddField(
            "thread",
            "held_by",
            models.CharField(blank=True, choices=[("fault", "Fault"), ("switch", "Switch")], max_length=6),
        ),
        migrations.AddField("channel", "holding_message", models.TextField(blank=True)),
        migrations.AddField("channel", "turn_problem", models.CharField(blank=True, max_length=30)),
        migrations.AddField("delivery", "is_answer", models.BooleanField(default=True)),
        migrations.CreateModel(
            "VoiceNote",
            [
                (
                    "message",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="conversations.message",
                    ),
                ),
                ("media_id", models.CharField(max_length=200)),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                (
                    "thread",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="voice_notes", to="whatsapp.thread"
                    ),
                ),
            ],
        ),
    ]
