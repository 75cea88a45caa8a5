from django.db import migrations, models
from django.db.models.functions import Coalesce


class Migration(migrations.Migration):
    dependencies = [("conversations", "0001_initial")]

    operations = [
        migrations.AddField("conversation", "waiting_since", models.DateTimeField(null=True)),
        migrations.AddField("conversation", "remind_at", models.DateTimeField(null=True)),
        migrations.AddField("message", "author", models.CharField(max_length=200, null=True)),
        migrations.AddField("message", "undelivered", models.BooleanField(default=False)),
        migrations.AddIndex(
            "conversation",
            models.Index("agent", "origin", Coalesce("last_message_at", "created_at"), "id", name="conversation_inbox"),
        ),
        migrations.AddIndex(
            "conversation",
            models.Index(
                "agent",
                "origin",
                "status",
                Coalesce("last_message_at", "created_at"),
                "id",
                name="conversation_inbox_by_status",
            ),
        ),
        migrations.AddIndex(
            "conversation",
            models.Index(
                fields=["workspace", "waiting_since"],
                condition=models.Q(waiting_since__isnull=False),
                name="conversation_waiting",
            ),
        ),
        migrations.AddIndex(
            "conversation",
            models.Index(fields=["remind_at"], condition=models.Q(remind_at__isnull=False), name="conversation_remind"),
        ),
    ]
