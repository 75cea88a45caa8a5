"""A contact's audio becomes text before the agent answers it. The audio is only ever held in memory."""

import asyncio
import io
import logging
from datetime import timedelta

from asgiref.sync import async_to_sync
from django.db import connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext as _
from tinytag import TinyTag, TinyTagException

from raiz.conversations import store
from raiz.jobs.provider_watch import models_for_reply
from raiz.llm.calls import Allowance, Speech
from raiz.llm.errors import Failed, ProviderDown
from raiz.llm.lineup import Lineup
from raiz.llm.provider import TRANSCRIPTION
from raiz.whatsapp import graph
from raiz.whatsapp.inbound.texts import labelled
from raiz.whatsapp.models import Channel, VoiceNote
from raiz.whatsapp.threads import lock_thread
from raiz.workspaces.providers import lineup_of

logger = logging.getLogger(__name__)

MAX_BYTES = 5 * 2**20
MAX_SECONDS = 5 * 60
MAX_CHARACTERS = 10_000  # Twice what anybody says in that time. A model that writes more is repeating itself.
TIME_TO_TRANSCRIBE = 45
TRY_AGAIN_AFTER = timedelta(minutes=2)  # Longer than a download and a transcription, so only a dead process needs it.
MAX_ATTEMPTS = 2


def notes_to_transcribe() -> list[str]:
    return list(_due().order_by("due_at").values_list("pk", flat=True))


def transcribe(message_id: str) -> None:
    if not _due().filter(pk=message_id).update(due_at=timezone.now() + TRY_AGAIN_AFTER, attempts=F("attempts") + 1):
        return
    notes = VoiceNote.objects.filter(pk=message_id)
    if not (note := notes.select_related("thread__channel").first()):
        return
    language = note.thread.conversation.agent.content.language
    words = _words(note.thread.channel, note.media_id, language) if note.attempts <= MAX_ATTEMPTS else ""
    with transaction.atomic(), translation.override(language):
        thread = lock_thread(note.thread_id)
        if thread and notes.delete()[0]:  # The contact may have deleted it meanwhile.
            mark = labelled(_("Transcribed automatically"), words) if words else labelled(_("Could not be heard"))
            store.rewrite(thread.conversation, note.message, f"{note.message.text} {mark}")


def _due() -> QuerySet[VoiceNote]:
    return VoiceNote.objects.filter(due_at__lte=timezone.now())


def _words(channel: Channel, media_id: str, language: str) -> str:
    """Empty if it cannot be heard, whatever the cause: the contact is answered all the same."""
    try:
        lineup = lineup_of(channel.workspace_id)
        if not (model := lineup.model_for(TRANSCRIPTION)):
            return ""
        if not connection.in_atomic_block:
            connection.close()  # PostgreSQL has few connections, and this may take a while.
        audio, media_type = graph.download_media(channel, media_id, MAX_BYTES)
        if _seconds(audio) > MAX_SECONDS:
            return ""
        words = async_to_sync(_listen)(lineup, Speech(model, audio, media_type, language))
        return words if len(words) <= MAX_CHARACTERS else ""
    except (graph.GraphError, Failed, ProviderDown, TimeoutError) as fault:
        logger.warning("A voice note was not transcribed.", extra={"code": getattr(fault, "code", "TIMEOUT")})
    except Exception:
        logger.exception("A voice note was not transcribed.")
    return ""


def _seconds(audio: bytes) -> float:
    """Zero for a format that does not say, which only the limit of size then bounds."""
    try:
        return TinyTag.get(file_obj=io.BytesIO(audio), tags=False).duration or 0
    except TinyTagException:
        return 0


async def _listen(lineup: Lineup, speech: Speech) -> str:
    async with models_for_reply(lineup) as models, asyncio.timeout(TIME_TO_TRANSCRIBE):
        return await models.transcribe(speech, Allowance(TIME_TO_TRANSCRIBE))
