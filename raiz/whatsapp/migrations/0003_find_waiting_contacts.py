"""Marks the messages that never arrived, and starts the wait of each open conversation whose contact has no answer."""

from itertools import dropwhile, takewhile
from typing import Any

from django.db import migrations
from django.utils import timezone


def find_waiting_contacts(apps: Any, schema_editor: Any) -> None:
    Conversation, Message = (apps.get_model("conversations", name) for name in ("Conversation", "Message"))
    Delivery, Thread = (apps.get_model("whatsapp", name) for name in ("Delivery", "Thread"))
    stopped = Delivery.objects.filter(state__in=["failed", "unconfirmed", "withheld"])
    Message.objects.filter(pk__in=stopped.values("message")).update(undelivered=True)

    for key in list(Conversation.objects.filter(status="open", origin="live").values_list("pk", flat=True)):
        conversation = Conversation.objects.get(pk=key)
        thread = Thread.objects.filter(pk=key).first()
        latest_first = list(Message.objects.filter(conversation=key).order_by("-position"))
        heard = [message for message in latest_first if message.status == "completed" and not message.undelivered]
        reply = next((message for message in latest_first if message.role != "contact"), None)
        is_lost = reply is not None and reply not in heard
        if conversation.handed_off:
            is_waiting = is_lost or not heard or heard[0].role != "team"
        else:
            is_waiting = is_lost and conversation.turn_position is None and not (thread and thread.answer_at)
        if not is_waiting:
            continue

        before_reply = dropwhile(lambda message: message.role == "agent", heard)
        asked = takewhile(lambda message: message.role == "contact", before_reply)
        times = [message.sent_at for message in asked if message.sent_at]
        conversation.waiting_since = min(times, default=conversation.last_message_at or conversation.created_at)
        conversation.remind_at = timezone.now()
        if thread:
            calls = [call for message in latest_first for call in message.tool_calls]
            has_transferred = any(call["name"] == "transfer_to_human" for call in calls)
            if reply and reply.role == "agent" and (has_transferred or not is_lost):
                Delivery.objects.filter(message=reply).update(is_answer=False)  # It may be the hand-over line.
            is_in_doubt = any("result" not in call for call in calls) or (
                reply and (reply.error_code in ("INTERRUPTED", "INTERNAL") or _is_unsettled(Delivery, reply))
            )
            if not (has_transferred or is_in_doubt or any(message.role == "team" for message in latest_first)):
                thread.held_by = "fault" if is_lost else "" if thread.channel.agent_answers else "switch"
                thread.save()
            conversation.handed_off = True  # So that the team can hand it back.
        conversation.save()


def _is_unsettled(Delivery: Any, message: Any) -> bool:
    return bool(Delivery.objects.filter(message=message, state__in=["unconfirmed", "withheld"]).exists())


class Migration(migrations.Migration):
    dependencies = [("whatsapp", "0002_holding_messages_and_voice_notes")]

    operations = [migrations.RunPython(find_waiting_contacts, migrations.RunPython.noop)]
